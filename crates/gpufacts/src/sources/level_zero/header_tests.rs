//! Our structs and constants against Level Zero's own headers.

use std::{env, fs, mem::offset_of, path::Path, process::Command};

use super::{bindings, decode, layout::*};

macro_rules! layouts {
    ($($ours:ident = $theirs:literal $(, $stype:literal)? { $($field:ident = $name:literal),* })*) => {{
        let mut facts = Vec::new();
        $(
            facts.push((format!("sizeof({})", $theirs), size_of::<$ours>()));
            $(facts.push(($stype.to_owned(), $ours::default().stype as usize));)?
            $(facts.push((format!("offsetof({}, {})", $theirs, $name), offset_of!($ours, $field)));)*
        )*
        facts
    }};
}

#[test]
#[ignore = "needs gcc, and Level Zero's headers in $GPUFACTS_LAB/zehdr"]
fn layouts_and_constants_are_the_headers() {
    let mut facts = layouts! {
        DeviceProperties = "ze_device_properties_t", "ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES" {
            next = "pNext", device_type = "type", vendor_id = "vendorId", device_id = "deviceId",
            flags = "flags", sub_device_id = "subdeviceId", core_clock_rate = "coreClockRate",
            threads_per_eu = "numThreadsPerEU", simd_width = "physicalEUSimdWidth",
            eus_per_subslice = "numEUsPerSubslice", subslices_per_slice = "numSubslicesPerSlice",
            slices = "numSlices", uuid = "uuid", name = "name"
        }
        EuCount = "ze_eu_count_ext_t", "ZE_STRUCTURE_TYPE_EU_COUNT_EXT" { total = "numTotalEUs" }
        ComputeProperties = "ze_device_compute_properties_t",
        "ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES" {
            max_total_group_size = "maxTotalGroupSize",
            max_shared_local_memory = "maxSharedLocalMemory"
        }
        MemoryProperties = "ze_device_memory_properties_t",
        "ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES" {
            max_clock_rate = "maxClockRate", max_bus_width = "maxBusWidth", total_size = "totalSize"
        }
        PciProperties = "ze_pci_ext_properties_t", "ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES" {
            address = "address.domain"
        }
        SysmanProperties = "zes_device_properties_t", "ZES_STRUCTURE_TYPE_DEVICE_PROPERTIES" {
            core = "core", sub_devices = "numSubdevices"
        }
        SysmanExtProperties = "zes_device_ext_properties_t",
        "ZES_STRUCTURE_TYPE_DEVICE_EXT_PROPERTIES" { uuid = "uuid" }
        ModuleProperties = "zes_mem_properties_t", "ZES_STRUCTURE_TYPE_MEM_PROPERTIES" {
            on_sub_device = "onSubdevice", sub_device_id = "subdeviceId", bus_width = "busWidth"
        }
        ModuleState = "zes_mem_state_t", "ZES_STRUCTURE_TYPE_MEM_STATE" {
            free = "free", size = "size"
        }
        ModuleBandwidth = "zes_mem_bandwidth_t" { max = "maxBandwidth" }
    };
    let constants = [
        ("ZE_INIT_FLAG_GPU_ONLY", bindings::INIT_GPU_ONLY.into()),
        ("ZE_DEVICE_TYPE_GPU", decode::TYPE_GPU.into()),
        ("ZE_DEVICE_PROPERTY_FLAG_INTEGRATED", decode::FLAG_INTEGRATED.into()),
        ("ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE", decode::FLAG_SUB_DEVICE.into()),
        ("ZE_DEVICE_PROPERTY_FLAG_ECC", decode::FLAG_ECC.into()),
        ("ZE_RESULT_ERROR_DEVICE_LOST", decode::DEVICE_LOST),
        ("ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS", decode::INSUFFICIENT_PERMISSIONS),
        ("ZE_RESULT_ERROR_NOT_AVAILABLE", decode::NOT_AVAILABLE),
        ("ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE", decode::DEPENDENCY_UNAVAILABLE),
        ("ZE_RESULT_ERROR_UNINITIALIZED", decode::UNINITIALIZED),
        ("ZE_RESULT_ERROR_UNSUPPORTED_FEATURE", decode::UNSUPPORTED_FEATURE),
    ];
    facts.extend(constants.map(|(name, value)| (name.to_owned(), value as usize)));

    let checks =
        facts.iter().map(|(theirs, ours)| format!("_Static_assert({theirs} == {ours}, \"\");\n"));
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("check.c");
    fs::write(&file, "#include <zes_api.h>\n".to_owned() + &checks.collect::<String>()).unwrap();
    let lab = env::var_os("GPUFACTS_LAB").expect("GPUFACTS_LAB is not set");
    let headers = Path::new(&lab).join("zehdr/usr/include/level_zero");
    let gcc = Command::new("gcc").args(["-fsyntax-only", "-I"]).arg(headers).arg(file).output();
    let gcc = gcc.unwrap();
    assert!(gcc.status.success(), "{}", String::from_utf8_lossy(&gcc.stderr));
}
