//! What we ask NVML. Several queries take milliseconds, so each is made only when needed.

use nvml_wrapper_sys::bindings as sys;

use super::{
    Common, Device, MigDevice, Nvml,
    bindings::{Handle, Library},
    collect_links,
    status::NOT_FOUND,
};
use crate::{Property as P, property::Needs, raw::Answer, sources::Job};

/// A count above this is garbage; the devices below it are still asked.
const MAX_DEVICES: u32 = 1024;

const MEMORY: &[P] =
    &[P::MEMORY_TOTAL, P::MEMORY_RESERVED, P::MEMORY_ALLOCATABLE, P::MEMORY_USED, P::MEMORY_FREE];

fn when<T>(needs: &Needs, properties: &[P], ask: impl FnOnce() -> Answer<T>) -> Answer<T> {
    Answer::when(needs.any(properties), ask)
}

/// For what is no property, and so is asked only when everything is.
fn when_all<T>(needs: &Needs, ask: impl FnOnce() -> Answer<T>) -> Answer<T> {
    Answer::when(needs.0.is_none(), ask)
}

pub(super) fn ask(library: &Library, job: &Job) -> Nvml {
    let init = library.init();
    if init.ok().is_none() {
        return Nvml { init, ..Nvml::default() };
    }
    let needs = &job.needs;
    let devices = library.count().map(|count| {
        let all: Vec<_> = (0..count.min(MAX_DEVICES)).map(|index| library.handle(index)).collect();
        let describe = |index, gpu| {
            let device = device(gpu, needs);
            Device { links: collect_links::ask(gpu, index, &all, &device, job), ..device }
        };
        (0..).zip(&all).map(|(index, gpu)| gpu.clone().map(|gpu| describe(index, gpu))).collect()
    });
    let answers = Nvml {
        init,
        driver_version: library.driver_version(),
        cuda_driver_version: when(needs, &[P::CUDA_DRIVER_VERSION], || {
            library.cuda_driver_version()
        }),
        confidential_compute: when(needs, &[P::NVIDIA_CONFIDENTIAL_COMPUTE], || {
            library.confidential_state()
        }),
        confidential_ready: when_all(needs, || library.confidential_ready()),
        devices,
    };
    if !job.in_worker {
        library.shut_down();
    }
    answers
}

fn device(gpu: Handle, needs: &Needs) -> Device {
    let api = &gpu.library.0;
    let number = |properties: &[P], query| when(needs, properties, || gpu.get::<u32>(query));
    let number_of =
        |properties: &[P], query, which| when(needs, properties, || gpu.get_of(query, which));
    let (sm, memory) =
        (sys::nvmlClockType_enum_NVML_CLOCK_SM, sys::nvmlClockType_enum_NVML_CLOCK_MEM);
    let chip = sys::nvmlTemperatureSensors_enum_NVML_TEMPERATURE_GPU;
    let partitions =
        [P::PARTITION_COUNT, P::PARTITION_ENABLED, P::PARTITION_PROFILE, P::CUDA_ORDINAL];
    let mig_mode = when(needs, &partitions, || gpu.current_mode(&api.nvmlDeviceGetMigMode));
    let mut mig_slot_error = None;
    let mig_devices =
        Answer::when(mig_mode == Answer::Ok(1), || mig_devices(gpu, needs, &mut mig_slot_error));
    Device {
        common: common(gpu, needs),
        serial: when(needs, &[P::SERIAL], || gpu.text(&api.nvmlDeviceGetSerial)),
        pci: gpu.pci(),
        minor: number(&[P::DEVICE_MINOR], &api.nvmlDeviceGetMinorNumber),
        capability: gpu.capability(),
        virtualization_mode: number(&[P::KIND], &api.nvmlDeviceGetVirtualizationMode),
        cores: number(&[P::COMPUTE_UNITS], &api.nvmlDeviceGetNumGpuCores),
        bus_width: number(
            &[P::MEMORY_BUS_WIDTH, P::MEMORY_BANDWIDTH],
            &api.nvmlDeviceGetMemoryBusWidth,
        ),
        ecc_mode: when(needs, &[P::MEMORY_ECC], || gpu.current_mode(&api.nvmlDeviceGetEccMode)),
        compute_mode: number(&[P::COMPUTE_MODE], &api.nvmlDeviceGetComputeMode),
        max_sm_mhz: number_of(&[P::CLOCK_CORE_MAX], &api.nvmlDeviceGetMaxClockInfo, sm),
        max_memory_mhz: number_of(
            &[P::CLOCK_MEMORY_MAX, P::MEMORY_BANDWIDTH],
            &api.nvmlDeviceGetMaxClockInfo,
            memory,
        ),
        sm_mhz: number_of(&[P::CLOCK_CORE_CURRENT], &api.nvmlDeviceGetClockInfo, sm),
        memory_mhz: number_of(&[P::CLOCK_MEMORY_CURRENT], &api.nvmlDeviceGetClockInfo, memory),
        utilization: when(needs, &[P::UTILIZATION_GPU, P::UTILIZATION_MEMORY], || {
            gpu.get(&api.nvmlDeviceGetUtilizationRates).map(|rates| (rates.gpu, rates.memory))
        }),
        celsius: number_of(&[P::TEMPERATURE], &api.nvmlDeviceGetTemperature, chip),
        milliwatts: number(&[P::POWER_DRAW], &api.nvmlDeviceGetPowerUsage),
        limit_milliwatts: number(&[P::POWER_LIMIT], &api.nvmlDeviceGetEnforcedPowerLimit),
        link_generation: number(
            &[P::PCI_LINK_GENERATION],
            &api.nvmlDeviceGetCurrPcieLinkGeneration,
        ),
        link_width: number(&[P::PCI_LINK_WIDTH], &api.nvmlDeviceGetCurrPcieLinkWidth),
        max_link_generation: number(
            &[P::PCI_LINK_MAX_GENERATION],
            &api.nvmlDeviceGetGpuMaxPcieLinkGeneration,
        ),
        max_link_width: number(&[P::PCI_LINK_MAX_WIDTH], &api.nvmlDeviceGetMaxPcieLinkWidth),
        fabric: when_all(needs, || {
            gpu.get(&api.nvmlDeviceGetGpuFabricInfo).map(|info| (info.state, info.status))
        }),
        mig_devices,
        mig_slot_error,
        mig_mode,
        links: Default::default(),
    }
}

fn common(device: Handle, needs: &Needs) -> Common {
    let api = &device.library.0;
    Common {
        name: device.text(&api.nvmlDeviceGetName),
        uuid: device.text(&api.nvmlDeviceGetUUID),
        memory: when(needs, MEMORY, || device.memory()),
        compute_processes: when(needs, &[P::PROCESSES], || {
            device.processes(
                &api.nvmlDeviceGetComputeRunningProcesses_v3,
                &api.nvmlDeviceGetComputeRunningProcesses_v2,
                &api.nvmlDeviceGetComputeRunningProcesses,
            )
        }),
        graphics_processes: when(needs, &[P::PROCESSES], || {
            device.processes(
                &api.nvmlDeviceGetGraphicsRunningProcesses_v3,
                &api.nvmlDeviceGetGraphicsRunningProcesses_v2,
                &api.nvmlDeviceGetGraphicsRunningProcesses,
            )
        }),
    }
}

fn mig_devices(gpu: Handle, needs: &Needs, error: &mut Option<i64>) -> Answer<Vec<MigDevice>> {
    let api = &gpu.library.0;
    let describe = |instance: Handle| MigDevice {
        common: common(instance, needs),
        multiprocessors: instance
            .get(&api.nvmlDeviceGetAttributes_v2)
            .map(|all| all.multiprocessorCount),
        gpu_instance: instance.get(&api.nvmlDeviceGetGpuInstanceId),
        compute_instance: instance.get(&api.nvmlDeviceGetComputeInstanceId),
    };
    gpu.get(&api.nvmlDeviceGetMaxMigDeviceCount).and_then(|slots| {
        let mut found = Vec::new();
        for slot in 0..slots.min(MAX_DEVICES) {
            match gpu.mig_device(slot) {
                Answer::Ok(instance) => found.push(describe(instance)),
                Answer::Error(NOT_FOUND) => {}
                Answer::Error(code) => *error = Some(code),
                _ => return Answer::NoSymbol,
            }
        }
        Answer::Ok(found)
    })
}
