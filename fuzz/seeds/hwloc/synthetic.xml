<topology version="2.0">
<object type="Machine" cpuset="0x0000000f" nodeset="0x00000001"><info name="OSName" value="Linux"/><info name="HostName" value="synthetic"/>
<object type="NUMANode" os_index="0" cpuset="0x0000000f" local_memory="68719476736"/>
<object type="Bridge" bridge_pci="0000:[00-09]">
<object type="Bridge" pci_busid="0000:00:01.0" pci_type="0604 [8086:1234] [0000:0000] 00">
<object type="PCIDev" gp_index="1" pci_busid="0000:01:00.0" pci_type="0302 [10de:2330] [0000:0000] 00" pci_link_speed="31.507692">
 <object type="OSDev" gp_index="11" name="nvml0" osdev_type="1"><info name="GPUModel" value="H100"/><info name="NVIDIAUUID" value="GPU-11111111-2222-3333-4444-555555555555"/></object>
 <object type="OSDev" gp_index="12" name="cuda0" osdev_type="5"><info name="GPUModel" value="H100 MIG 1g.10gb"/><info name="CUDAMultiProcessors" value="16"/><info name="CUDAGlobalMemorySize" value="10000000"/></object>
</object>
<object type="PCIDev" gp_index="2" subtype="NVSwitch" pci_busid="0000:02:00.0" pci_type="0680 [10de:22a3] [0000:0000] 00" pci_link_speed="31.507692">
</object>
</object>
<object type="PCIDev" gp_index="3" pci_busid="0000:03:00.0" pci_type="0302 [1002:740c] [0000:0000] 00" pci_link_speed="31.507692">
 <object type="OSDev" gp_index="13" name="rsmi0" osdev_type="1"><info name="AMDUUID" value="a1"/><info name="RSMIVRAMSize" value="67092480"/></object>
 <object type="OSDev" gp_index="14" name="opencl0d0" osdev_type="5"><info name="GPUModel" value="gfx90a"/><info name="OpenCLComputeUnits" value="110"/></object>
</object>
<object type="PCIDev" gp_index="4" pci_busid="0000:04:00.0" pci_type="0302 [8086:0bd5] [0000:0000] 00" pci_link_speed="31.507692">
 <object type="OSDev" gp_index="15" name="ze0" osdev_type="5"><info name="LevelZeroNumSlices" value="2"/><info name="LevelZeroNumSubslicesPerSlice" value="56"/><info name="LevelZeroNumEUsPerSubslice" value="8"/><info name="LevelZeroNumThreadsPerEU" value="8"/>
 <object type="OSDev" gp_index="16" name="ze0.0" osdev_type="5"><info name="LevelZeroHBMSize" value="67108864KiB"/></object>
</object>
</object>
<object type="PCIDev" gp_index="5" pci_busid="0000:05:00.0" pci_type="0207 [15b3:1021] [0000:0000] 00" pci_link_speed="31.507692">
 <object type="OSDev" gp_index="17" name="mlx5_0" osdev_type="3"></object>
</object>
</object>
</object>
<distances2hetero nbobjs="2" name="NVLinkBandwidth"><indexes>OSDev:11 PCIDev:2</indexes><u64values>0 50000 50000 0</u64values></distances2hetero>
<distances2hetero nbobjs="2" name="XGMIBandwidth"><indexes>OSDev:13 OSDev:15</indexes><u64values>0 50000 50000 0</u64values></distances2hetero>
</topology>
