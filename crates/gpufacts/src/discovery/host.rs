//! Reading the facts of the machine around its GPUs.

use std::env;

use super::Sysroot;
use crate::{
    CpuList,
    capture::{Host, NumaNode},
};

/// The variables that change which drivers load, or which devices they show.
const VARIABLES: &[&str] = &[
    "CUDA_DEVICE_ORDER",
    "CUDA_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "GPU_ENABLE_WGP_MODE",
    "HIP_VISIBLE_DEVICES",
    "HSA_OVERRIDE_GFX_VERSION",
    "HSA_XNACK",
    "LD_LIBRARY_PATH",
    "NVIDIA_DRIVER_CAPABILITIES",
    "NVIDIA_VISIBLE_DEVICES",
    "OCL_ICD_FILENAMES",
    "OCL_ICD_VENDORS",
    "ONEAPI_DEVICE_SELECTOR",
    "OPENCL_VENDOR_PATH",
    "ROCR_VISIBLE_DEVICES",
    "VK_ADD_DRIVER_FILES",
    "VK_DRIVER_FILES",
    "VK_ICD_FILENAMES",
    "VK_LOADER_DRIVERS_DISABLE",
    "VK_LOADER_DRIVERS_SELECT",
    "ZES_ENABLE_SYSMAN",
    "ZE_AFFINITY_MASK",
    "ZE_ENABLE_PCI_ID_DEVICE_ORDER",
    "ZE_FLAT_DEVICE_HIERARCHY",
];

pub(super) fn read(root: &Sysroot) -> Host {
    let meminfo = root.read("proc/meminfo").unwrap_or_default();
    let bytes = |field: &str| {
        let kib = meminfo.lines().find_map(|line| line.strip_prefix(field))?;
        kib.trim_end_matches("kB").trim().parse::<u64>().ok()?.checked_mul(1024)
    };
    let node = |number: u32| {
        let read = |file| root.read(&format!("sys/devices/system/node/node{number}/{file}"));
        let cpulist = read("cpulist");
        let cpumap = if cpulist.is_none() { read("cpumap") } else { None };
        (number, NumaNode { cpulist, cpumap, distance: read("distance") })
    };
    let variable =
        |name: &&str| Some(((*name).to_owned(), env::var_os(name)?.to_string_lossy().into_owned()));
    let host = Host {
        os: env::consts::OS.to_owned(),
        arch: env::consts::ARCH.to_owned(),
        name: root.read("proc/sys/kernel/hostname"),
        memory_total: bytes("MemTotal:"),
        memory_available: bytes("MemAvailable:"),
        numa_nodes: root
            .numbered("sys/devices/system/node", "node")
            .into_iter()
            .map(node)
            .collect(),
        affinity: affinity(),
        environment: VARIABLES.iter().filter_map(variable).collect(),
    };
    #[cfg(not(target_os = "linux"))]
    let host = if root.is_moved() { host } else { without_procfs(host) };
    host
}

/// This process's own, whichever root the other files come from.
fn affinity() -> Option<String> {
    let read = |path| std::fs::read_to_string(path).ok();
    let status = read("/proc/self/status")?;
    let list = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"))?;
    let allowed: CpuList = list.parse().ok()?;
    // The list also has CPUs that could be plugged in.
    let online = read("/sys/devices/system/cpu/online").and_then(|list| list.parse().ok());
    Some(online.map(|online| allowed.intersection(&online)).unwrap_or(allowed).to_string())
}

#[cfg(not(target_os = "linux"))]
fn without_procfs(host: Host) -> Host {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    Host {
        name: sysinfo::System::host_name(),
        memory_total: Some(system.total_memory()),
        memory_available: Some(system.available_memory()).filter(|bytes| *bytes > 0),
        ..host
    }
}
