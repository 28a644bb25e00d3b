//! Synthetic adapters against a real H100's capture, and Mesa's real Vulkan drivers.

use std::{env, num::NonZero, process::Command};

use gpufacts::{
    Capture, Discovery, Kind, Machine, MemoryTier,
    capacity::{GpuProperties, GpuTopology},
};
use gpufacts_wgpu::AdapterExt;
use serde_json::{Value, json};
use wgpu::{AdapterInfo, Backend, Backends, DeviceType};

fn h100(backend: Backend, address: &str) -> AdapterInfo {
    AdapterInfo {
        name: "NVIDIA H100 80GB HBM3".into(),
        vendor: 0x10de,
        device: if backend == Backend::Gl { 0 } else { 0x2330 },
        device_pci_bus_id: address.into(),
        ..AdapterInfo::new(DeviceType::DiscreteGpu, backend)
    }
}

fn synthetic(source: &str, answers: Value) -> Machine {
    let capture = json!({
        "format": "gpufacts-capture", "version": 1, "written_by": "a test", "redacted": false,
        "needs": null, "host": {},
        "probes": [{"source": source, "outcome": {"answered": {source: answers}}}],
    });
    Capture::from_bytes(capture.to_string().as_bytes()).unwrap().machine()
}

#[test]
fn an_adapter_has_its_gpus_topology_by_address_or_by_ids() {
    let machine = Capture::sample("h100").unwrap().machine();
    for adapter in [
        h100(Backend::Vulkan, "0000:00:06.0"),
        h100(Backend::Vulkan, ""),
        h100(Backend::Dx12, ""),
        h100(Backend::Gl, ""),
    ] {
        assert_eq!(adapter.topology_in(&machine), Ok(GpuTopology::of(&machine.gpus()[0])));
    }
}

#[test]
fn the_same_name_is_no_evidence_against_another_address_or_id() {
    let machine = Capture::sample("h100").unwrap().machine();
    for adapter in [
        h100(Backend::Vulkan, "0000:01:00.0"),
        AdapterInfo { device: 0x2335, ..h100(Backend::Vulkan, "0000:00:06.0") },
        AdapterInfo { vendor: 0x1_10de, ..h100(Backend::Vulkan, "") },
        AdapterInfo { vendor: 0, device: 0, ..h100(Backend::Metal, "") },
    ] {
        let error = adapter.find_gpu(&machine).unwrap_err();
        assert!(!error.is_ambiguous() && error.to_string().contains("none of the"), "{error}");
    }
}

#[test]
fn twins_are_told_apart_only_by_a_true_address() {
    let files = json!({"vendor": "0x10de", "device": "0x2330", "class": "0x030200"});
    let twins = ["0000:01:00.0", "0000:0a:00.0"].map(|at| json!({"address": at, "files": files}));
    let machine = synthetic("files", json!({"devices": twins}));
    assert_eq!(h100(Backend::Vulkan, "0000:0a:00.0").find_gpu(&machine).unwrap().index(), Ok(1));
    for adapter in [h100(Backend::Vulkan, ""), h100(Backend::Dx12, "0000:01:00.0")] {
        let error = adapter.topology_in(&machine).unwrap_err();
        let text = error.to_string();
        assert!(error.is_ambiguous(), "{text}");
        assert!(["ambiguous", "GPU 0", "GPU 1"].iter().all(|part| text.contains(part)), "{text}");
    }
}

#[test]
fn a_metal_adapter_is_the_only_device_that_metal_lists() {
    let adapter = AdapterInfo::new(DeviceType::IntegratedGpu, Backend::Metal);
    let mac = |names: &[&str]| {
        let devices: Value = names.iter().map(|name| json!({"name": name})).collect();
        synthetic("metal", json!({"devices": devices}))
    };
    assert_eq!(adapter.find_gpu(&mac(&["Apple M3"])).unwrap().name().unwrap(), "Apple M3");
    assert!(adapter.find_gpu(&mac(&["Intel UHD 630", "AMD Radeon"])).unwrap_err().is_ambiguous());
}

#[test]
fn an_adapter_alone_knows_only_a_single_subgroup_size() {
    let sized = |subgroup_min_size, subgroup_max_size| {
        AdapterInfo { subgroup_min_size, subgroup_max_size, ..h100(Backend::Vulkan, "") }.topology()
    };
    assert_eq!(sized(32, 32), GpuTopology::new(GpuProperties::new().warp_width(32)));
    assert_eq!(sized(32, 64), GpuTopology::new(GpuProperties::new()));
}

/// Runs the calling test again in a child that has only this Mesa driver, and there gives its one
/// adapter and the machine.
fn with_driver(driver: &str, variables: &[(&str, &str)]) -> Option<(wgpu::Adapter, Machine)> {
    if env::var_os("GPUFACTS_TEST_CHILD").is_some() {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: Backends::VULKAN,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapters = pollster::block_on(instance.enumerate_adapters(Backends::VULKAN));
        let [adapter] = adapters.try_into().expect("one adapter");
        return Some((adapter, Discovery::new().all_sources(true).runtimes_in_process(true).run()));
    }
    let manifest = format!("/usr/share/vulkan/icd.d/{driver}_icd.{}.json", env::consts::ARCH);
    let child = Command::new(env::current_exe().unwrap())
        .args(["--ignored", "--exact", std::thread::current().name().unwrap()])
        .env_clear()
        // Mesa's device selection layer would look for a display.
        .envs([("GPUFACTS_TEST_CHILD", "1"), ("NODEVICE_SELECT", "1")])
        .envs([("VK_ICD_FILENAMES", &*manifest), ("OCL_ICD_VENDORS", "/nonexistent")])
        .env("MESA_SHADER_CACHE_DISABLE", "true")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let [said, errors] = [&child.stdout, &child.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(child.status.success() && said.contains(" 1 passed"), "{said}{errors}");
    None
}

#[test]
#[ignore = "needs lavapipe"]
fn lavapipe_is_found_and_its_limits_are_not_capacities() {
    // Its subgroup is one vector of 32-bit lanes.
    let vector = [("LP_NATIVE_VECTOR_WIDTH", "128")];
    let Some((adapter, machine)) = with_driver("lvp", &vector) else { return };
    assert!(adapter.limits().max_compute_workgroup_storage_size > 0);
    let expected = GpuProperties::new().warp_width(4).memory_tier(MemoryTier::Dram);
    assert_eq!(adapter.topology(), GpuTopology::new(expected));

    assert_eq!(adapter.find_gpu(&machine).unwrap().kind(), Ok(Kind::Software));
    let topology = adapter.topology_in(&machine).unwrap();
    assert_eq!(topology.warp_width(), NonZero::new(4));
    assert_eq!(topology.shared_memory_bytes_per_unit(), None);
    assert_eq!((topology.max_resident_warps(), topology.memory_tier()), (None, MemoryTier::Dram));
}

#[test]
#[ignore = "needs RADV, and drm-shim in $GPUFACTS_LAB/shim"]
fn radvs_rx_6800_is_found_with_the_capacities_that_wgpu_lacks() {
    let lab = env::var("GPUFACTS_LAB").expect("GPUFACTS_LAB");
    let shim = format!("{lab}/shim/usr/lib/x86_64-linux-gnu/libamdgpu_noop_drm_shim.so");
    let variables = [("GPUFACTS_LAB", &*lab), ("LD_PRELOAD", &shim), ("AMDGPU_GPU_ID", "navi21")];
    let Some((adapter, machine)) = with_driver("radeon", &variables) else { return };
    assert_eq!(adapter.get_info().device_pci_bus_id, "0000:04:00.0");
    assert_eq!(adapter.topology(), GpuTopology::new(GpuProperties::new()));

    let topology = adapter.topology_in(&machine).unwrap();
    assert_eq!(
        (topology.warp_width(), topology.memory_tier()),
        (NonZero::new(32), MemoryTier::Gddr)
    );
    assert_eq!(topology.memory_bytes(), NonZero::new(16 << 30));
}
