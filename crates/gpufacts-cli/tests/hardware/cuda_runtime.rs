//! The facts in `cudaGetDeviceProperties`.

use std::collections::BTreeMap;

use gpufacts::Property;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::{
    fact::{Device, Expected},
    nvidia_smi::Report,
    support::{CudaProgram, stdout_of},
};

#[derive(Deserialize)]
pub struct CudaDevice {
    pub uuid: String,
    properties: BTreeMap<Property, Json>,
    pub attributes: BTreeMap<String, i64>,
}

pub fn devices() -> Vec<CudaDevice> {
    let program = CudaProgram::build("main.cpp", include_str!("device_properties.cpp"));
    let whole_gpus = Report::now().gpus;
    let read = |line| {
        let mut device: CudaDevice = serde_json::from_str(line).unwrap();
        if whole_gpus.iter().any(|gpu| gpu.uuid.ends_with(&device.uuid)) {
            device.uuid.insert_str(0, "GPU-");
        } else {
            device.uuid.insert_str(0, "MIG-");
            // CUDA appends the profile to the name, which we give as a property of its own.
            device.properties.remove(&Property::NAME);
        }
        device
    };
    let devices: Vec<_> = stdout_of(&mut program.command()).lines().map(read).collect();
    assert!(!devices.is_empty(), "CUDA lists no device");
    devices
}

impl From<CudaDevice> for Device {
    fn from(device: CudaDevice) -> Self {
        let fact = |(property, value): (Property, Json)| match (property, value.as_f64()) {
            // NVML gives the memory clock in whole megahertz, and CUDA in kilohertz.
            (Property::MEMORY_BANDWIDTH, Some(rate)) => {
                (property, Expected::Between(rate * 0.999, rate * 1.001))
            }
            _ => (property, Expected::Exactly(value)),
        };
        Self { uuid: device.uuid, facts: device.properties.into_iter().map(fact).collect() }
    }
}
