//! libcuda.

use std::{cmp::Reverse, env, sync::OnceLock};

use super::{Out, SCENARIO, Status, failure};
use crate::{Gpu, Mig, gpu::attribute};

const INVALID_VALUE: u32 = 1;
const NOT_INITIALIZED: u32 = 3;
const NO_DEVICE: u32 = 100;
const INVALID_DEVICE: u32 = 101;

#[derive(Clone, Copy)]
pub(super) struct Device {
    gpu: &'static Gpu,
    mig: Option<&'static Mig>,
}

impl Device {
    pub fn memory(self) -> usize {
        let whole = self.gpu.memory.saturating_sub(self.gpu.reserved);
        self.mig.map_or(whole, |mig| mig.memory) as usize
    }
}

/// By ordinal. `cuInit` fixes them.
static DEVICES: OnceLock<Vec<Device>> = OnceLock::new();

/// Follows the driver for well-formed masks only: indexes and UUID prefixes, up to a bad entry.
fn visible() -> Vec<Device> {
    let mut gpus: Vec<&Gpu> = SCENARIO.gpus.iter().filter(|gpu| !gpu.lost).collect();
    if !env::var("CUDA_DEVICE_ORDER").is_ok_and(|order| order == "PCI_BUS_ID") {
        gpus.sort_by_key(|gpu| Reverse(gpu.figure(attribute::MULTIPROCESSORS)));
    }
    let whole = |gpu: &&'static Gpu| Device { gpu, mig: gpu.mig.first() };
    let named = |entry: &str| match entry.get(..4) {
        Some("GPU-") => gpus.iter().find(|gpu| gpu.uuid.starts_with(entry)).map(whole),
        Some("MIG-") => gpus.iter().find_map(|gpu| {
            let mig = gpu.mig.iter().find(|mig| mig.uuid.starts_with(entry))?;
            Some(Device { gpu, mig: Some(mig) })
        }),
        _ => gpus.get(entry.parse::<usize>().ok()?).map(whole),
    };
    let devices: Vec<Device> = match env::var("CUDA_VISIBLE_DEVICES") {
        Ok(mask) => mask.split(',').map_while(named).collect(),
        Err(_) => gpus.iter().map(whole).collect(),
    };
    // A process that sees a MIG instance sees nothing else.
    devices.iter().find(|device| device.mig.is_some()).map_or(devices.clone(), |mig| vec![*mig])
}

fn devices() -> Status<&'static Vec<Device>> {
    DEVICES.get().filter(|devices| !devices.is_empty()).ok_or(NOT_INITIALIZED)
}

pub(super) fn device(ordinal: i32, function: &str) -> Status<Device> {
    let device = *devices()?.get(ordinal as usize).ok_or(INVALID_DEVICE)?;
    if device.mig.is_none() {
        failure(device.gpu, function)?;
    }
    Ok(device)
}

/// Zeros where the scenario's UUID is malformed.
fn uuid_bytes(uuid: &str) -> [u8; 16] {
    let digits = uuid.get(4..).unwrap_or_default().replace('-', "");
    u128::from_str_radix(&digits, 16).unwrap_or_default().to_be_bytes()
}

exports! { function;
    fn cuInit(flags: u32) {
        if flags != 0 {
            return Err(INVALID_VALUE);
        }
        if DEVICES.get_or_init(visible).is_empty() { Err(NO_DEVICE) } else { Ok(()) }
    }
    fn cuDriverGetVersion(version: Out<i32>) { version.set(SCENARIO.cuda_version) }
    fn cuDeviceGetCount(count: Out<i32>) { count.set(devices()?.len() as i32) }
    fn cuDeviceGet(handle: Out<i32>, ordinal: i32) {
        device(ordinal, function)?;
        handle.set(ordinal)
    }
    fn cuDeviceGetName(name: Out<u8>, capacity: i32, handle: i32) {
        let Device { gpu, mig } = device(handle, function)?;
        name.text(gpu.name_of(mig).as_bytes(), capacity.try_into().or(Err(INVALID_VALUE))?)
    }
    fn cuDeviceGetUuid(uuid: Out<[u8; 16]>, handle: i32) {
        uuid.set(uuid_bytes(&device(handle, function)?.gpu.uuid))
    }
    fn cuDeviceGetUuid_v2(uuid: Out<[u8; 16]>, handle: i32) {
        let Device { gpu, mig } = device(handle, function)?;
        uuid.set(uuid_bytes(mig.map_or(&gpu.uuid, |mig| &mig.uuid)))
    }
    fn cuDeviceTotalMem_v2(bytes: Out<usize>, handle: i32) {
        bytes.set(device(handle, function)?.memory())
    }
    fn cuDeviceGetAttribute(value: Out<i32>, number: i32, handle: i32) {
        let Device { gpu, mig } = device(handle, function)?;
        value.set(match (number, mig) {
            (attribute::PCI_DOMAIN, _) => gpu.pci().domain as i32,
            (attribute::PCI_BUS, _) => gpu.pci().bus as i32,
            (attribute::PCI_DEVICE, _) => gpu.pci().device as i32,
            (attribute::MULTIPROCESSORS, Some(mig)) => mig.multiprocessors as i32,
            _ => *gpu.attributes.get(&number).ok_or(INVALID_VALUE)?,
        })
    }
}
