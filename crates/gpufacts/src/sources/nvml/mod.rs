//! NVIDIA's management library, which answers without initialising CUDA.

#[cfg(feature = "probe")]
mod bindings;
#[cfg(feature = "probe")]
mod collect;
#[cfg(feature = "probe")]
mod collect_links;
mod decode;
mod links;
mod status;

use super::prelude::*;
use crate::arch::{self, nvidia};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Nvml {
    init: Answer<()>,
    driver_version: Answer<String>,
    cuda_driver_version: Answer<i32>,
    confidential_compute: Answer<ConfidentialState>,
    confidential_ready: Answer<u32>,
    /// By NVML index. The inner answer is that of asking for the handle.
    devices: Answer<Vec<Answer<Device>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct ConfidentialState {
    feature: u32,
    devtools: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Device {
    #[serde(flatten)]
    common: Common,
    serial: Answer<String>,
    pci: Answer<Pci>,
    minor: Answer<u32>,
    capability: Answer<(i32, i32)>,
    virtualization_mode: Answer<u32>,
    cores: Answer<u32>,
    bus_width: Answer<u32>,
    ecc_mode: Answer<u32>,
    compute_mode: Answer<u32>,
    max_sm_mhz: Answer<u32>,
    max_memory_mhz: Answer<u32>,
    sm_mhz: Answer<u32>,
    memory_mhz: Answer<u32>,
    /// Of the GPU, and of its memory.
    utilization: Answer<(u32, u32)>,
    celsius: Answer<u32>,
    milliwatts: Answer<u32>,
    limit_milliwatts: Answer<u32>,
    link_generation: Answer<u32>,
    link_width: Answer<u32>,
    max_link_generation: Answer<u32>,
    max_link_width: Answer<u32>,
    /// How far it has come in joining an NVSwitch fabric, and with what status.
    fabric: Answer<(u8, u32)>,
    links: links::Links,
    mig_mode: Answer<u32>,
    mig_devices: Answer<Vec<MigDevice>>,
    /// The code of a slot that gave no handle though it is not empty, so that the list is short.
    #[serde(skip_serializing_if = "Option::is_none")]
    mig_slot_error: Option<i64>,
}

/// What both a GPU's handle and a MIG device's answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Common {
    name: Answer<String>,
    uuid: Answer<String>,
    memory: Answer<Memory>,
    compute_processes: Answer<Vec<RawProcess>>,
    graphics_processes: Answer<Vec<RawProcess>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct MigDevice {
    #[serde(flatten)]
    common: Common,
    multiprocessors: Answer<u32>,
    gpu_instance: Answer<u32>,
    compute_instance: Answer<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pci {
    bus_id: String,
    /// The device id in the high half, and the vendor's in the low.
    device_id: u32,
    subsystem_id: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Memory {
    total: u64,
    /// The first version of the query counts this as used.
    reserved: Option<u64>,
    used: u64,
    free: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RawProcess {
    pid: u32,
    /// All ones where the driver does not know.
    memory: u64,
    name: Option<String>,
}

const OFFERS: &[Property] = &[
    Property::NAME,
    Property::UUID,
    Property::SERIAL,
    Property::STATUS,
    Property::DRIVER_VERSION,
    Property::DEVICE_MINOR,
    Property::NVML_INDEX,
    Property::PCI_ADDRESS,
    Property::PCI_BUS_ID,
    Property::PCI_VENDOR_ID,
    Property::PCI_DEVICE_ID,
    Property::PCI_SUBSYSTEM_VENDOR_ID,
    Property::PCI_SUBSYSTEM_DEVICE_ID,
    Property::PCI_LINK_GENERATION,
    Property::PCI_LINK_MAX_GENERATION,
    Property::PCI_LINK_WIDTH,
    Property::PCI_LINK_MAX_WIDTH,
    Property::COMPUTE_UNITS,
    Property::COMPUTE_MODE,
    Property::MEMORY_TIER,
    Property::MEMORY_TOTAL,
    Property::MEMORY_RESERVED,
    Property::MEMORY_ALLOCATABLE,
    Property::MEMORY_USED,
    Property::MEMORY_FREE,
    Property::MEMORY_BUS_WIDTH,
    Property::MEMORY_BANDWIDTH,
    Property::MEMORY_ECC,
    Property::CLOCK_CORE_MAX,
    Property::CLOCK_CORE_CURRENT,
    Property::CLOCK_MEMORY_MAX,
    Property::CLOCK_MEMORY_CURRENT,
    Property::UTILIZATION_GPU,
    Property::UTILIZATION_MEMORY,
    Property::TEMPERATURE,
    Property::POWER_DRAW,
    Property::POWER_LIMIT,
    Property::PROCESSES,
    Property::NUMA_NODE,
    Property::NUMA_MEMORY_NODE,
    Property::CPUS,
    Property::CPUS_ALLOWED,
    Property::FABRIC_LINKS,
    Property::PARTITION_COUNT,
    Property::PARTITION_ENABLED,
    Property::PARTITION_PROFILE,
    Property::NVIDIA_DRIVER_VERSION,
    Property::NVIDIA_CONFIDENTIAL_COMPUTE,
    Property::CUDA_DRIVER_VERSION,
];

impl Source for Nvml {
    const INFO: Info = Info {
        vendor: Some(Vendor::Nvidia),

        offers: &[OFFERS, nvidia::OFFERS, arch::OFFERS],
        ..Info::PASSIVE
    };

    #[cfg(feature = "probe")]
    fn collect(job: &Job, loader: &mut Loader) -> Result<Self, NotInstalled> {
        Ok(collect::ask(&bindings::Library::open(loader)?, job))
    }

    fn decode(&self, host: &Host) -> Report {
        decode::report(self, host)
    }

    fn redact(&mut self, redactor: &Redactor) {
        for device in self.devices.items_mut().filter_map(Answer::ok_mut) {
            device.common.redact(redactor);
            if let Some(serial) = device.serial.ok_mut().filter(|serial| !is_blank(serial)) {
                redactor.name("serial", serial);
            }
            let instances = device.mig_devices.items_mut();
            instances.for_each(|instance| instance.common.redact(redactor));
        }
    }
}

/// Boards without a serial number give zeros or nothing.
fn is_blank(serial: &str) -> bool {
    serial.trim_matches(['0', ' ']).is_empty()
}

impl Common {
    fn redact(&mut self, redactor: &Redactor) {
        self.uuid.ok_mut().into_iter().for_each(|uuid| redactor.text(uuid));
        let lists = [self.compute_processes.ok_mut(), self.graphics_processes.ok_mut()];
        let names = lists.into_iter().flatten().flatten().filter_map(|found| found.name.as_mut());
        names.for_each(|name| redactor.name("process", name));
    }
}
