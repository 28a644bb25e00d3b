//! What NVML's answers mean.

use super::{Common, ConfidentialState, Device, Memory, MigDevice, Nvml, is_blank, status::*};
use crate::{
    Bytes, Celsius, ComputeMode, ConfidentialCompute, Hertz, Kind, PciId, Percent, Process, Reason,
    Status, Unknown, Vendor, Version, View, Watts,
    arch::nvidia::{self, Arch},
    claim::Claims,
    property::key,
    raw::{Answer, Host, plausible, sane_text, within},
    sources::Report,
};

const VIRTUALIZATION_VGPU: u32 = 2;
/// The most that Linux allows, and more than Windows hands out.
const MAX_PID: u32 = 1 << 22;

pub(super) fn report(answers: &Nvml, host: &Host) -> Report {
    let devices = match answers.init.get(explain).and_then(|()| answers.devices.get(explain)) {
        Ok(devices) => devices,
        Err(problem) => {
            let unusable = answers.init == Answer::Error(VERSION_MISMATCH);
            let verdict = unusable.then_some((Vendor::Nvidia, Status::NoDriver));
            return Report { verdict, ..Report::failed(problem) };
        }
    };
    let driver_version =
        answers.driver_version.text(explain).and_then(|text| plausible::parsed::<Version>(&text));
    let view = |(index, device): (u32, &Answer<Device>)| {
        let mut view = match device.get(explain) {
            Ok(device) => gpu(device, host),
            Err(why) => unreachable_gpu(&why),
        };
        view.ordinal = Some(index);
        if let Some(device) = device.ok() {
            super::links::describe(&mut view, device, devices, host);
        }
        let fabric = device.ok().and_then(|device| device.fabric.ok());
        for (name, value) in [
            ("fabric_state", fabric.map(|fabric| fabric.0.into())),
            ("fabric_status", fabric.map(|fabric| fabric.1)),
            ("conf_compute_gpus_ready_state", answers.confidential_ready.ok().copied()),
        ] {
            view.attributes.extend(value.map(|value| (name.to_owned(), i64::from(value))));
        }
        view.claims.report(key::NVML_INDEX, Ok(index));
        view.claims.report(key::DRIVER_VERSION, driver_version.clone());
        view
    };
    let views = (0..).zip(devices).map(view).collect();

    let mut machine = Claims::default();
    machine.report(key::NVIDIA_DRIVER_VERSION, driver_version);
    let cuda = answers.cuda_driver_version.get(explain);
    machine.report(
        key::CUDA_DRIVER_VERSION,
        cuda.and_then(|number| Version::from_cuda_number(*number)),
    );
    let confidential = answers.confidential_compute.get(explain).and_then(confidential_mode);
    machine.report(key::NVIDIA_CONFIDENTIAL_COMPUTE, confidential);
    let problem = (0..).zip(devices).find_map(|(index, device): (u32, _)| {
        let why = explain(device.ok()?.mig_slot_error?);
        let detail = format!("a MIG instance of nvml:{index} is left out: {why}");
        Some(Unknown::new(Reason::Failed, detail))
    });
    Report { views, machine, problem, ..Report::default() }
}

fn confidential_mode(state: &ConfidentialState) -> Result<ConfidentialCompute, Unknown> {
    match (state.feature, state.devtools) {
        (0, _) => Ok(ConfidentialCompute::Off),
        (1 | 2, 0) => Ok(ConfidentialCompute::On),
        (1 | 2, 1) => Ok(ConfidentialCompute::Devtools),
        other => Err(Unknown::implausible(other)),
    }
}

/// A GPU that NVML counts but gives no handle to.
fn unreachable_gpu(why: &Unknown) -> View {
    let mut view = View::of_vendor(Vendor::Nvidia);
    let status = if why.reason() == Reason::Denied { Status::Denied } else { Status::Lost };
    view.claims.derive(key::STATUS, Ok(status));
    view
}

fn gpu(device: &Device, host: &Host) -> View {
    let mut view = common(&device.common);
    identify(&mut view, device);
    let arch = nvidia::claim_capability(&mut view.claims, device.capability.get(explain).copied());
    let integrated = arch.is_some_and(|arch| arch.integrated);
    if integrated {
        // There is no framebuffer: whatever NVML says of memory, the host's figures hold.
        view.share_host_memory(host);
    } else {
        memory(&mut view.claims, &device.common.memory);
    }
    if device.virtualization_mode == Answer::Ok(VIRTUALIZATION_VGPU) {
        view.claims.report(key::KIND, Ok(Kind::Virtual));
    }
    let is_lost = [GPU_IS_LOST, RESET_REQUIRED].into_iter().any(|code| {
        device.common.name == Answer::Error(code)
            || device.common.uuid == Answer::Error(code)
            || device.common.memory == Answer::Error(code)
    });
    view.claims.derive(key::STATUS, Ok(if is_lost { Status::Lost } else { Status::Ready }));
    capacities(&mut view.claims, device, arch);
    readings(&mut view.claims, device);
    partitions(&mut view, device);
    view
}

fn common(answers: &Common) -> View {
    let mut view = View::of_vendor(Vendor::Nvidia);
    view.claims.report(key::NAME, answers.name.text(explain));
    view.set_uuid(answers.uuid.text(explain));
    view.claims.report(key::PROCESSES, processes(answers));
    view
}

fn identify(view: &mut View, device: &Device) {
    let pci = device.pci.get(explain);
    view.set_address(pci.clone().and_then(|pci| plausible::parsed(&pci.bus_id)));
    if let Ok(pci) = pci {
        view.set_pci_ids(pci.device_id & 0xffff, pci.device_id >> 16);
        if pci.subsystem_id != 0 {
            let half = |shift: u32| Ok(PciId::new((pci.subsystem_id >> shift) as u16));
            view.claims.report(key::PCI_SUBSYSTEM_VENDOR_ID, half(0));
            view.claims.report(key::PCI_SUBSYSTEM_DEVICE_ID, half(16));
        }
    }
    let serial = device.serial.text(explain).and_then(|serial| match is_blank(&serial) {
        true => Err(Unknown::implausible(serial)),
        false => Ok(serial),
    });
    view.claims.report(key::SERIAL, serial);
    view.claims.report(key::DEVICE_MINOR, device.minor.get(explain).copied());
}

fn memory(claims: &mut Claims, answer: &Answer<Memory>) {
    let memory = answer
        .get(explain)
        .and_then(|memory| within(memory.total, plausible::MEMORY).map(|_| *memory));
    let part = |pick: fn(Memory) -> Option<u64>| {
        let memory = memory.clone()?;
        let old = || Unknown::unsupported("this driver version counts reserved memory as used");
        within(pick(memory).ok_or_else(old)?, 0..=memory.total).map(Bytes::new)
    };
    claims.report(key::MEMORY_TOTAL, part(|memory| Some(memory.total)));
    claims.report(key::MEMORY_RESERVED, part(|memory| memory.reserved));
    claims.report(key::MEMORY_USED, part(|memory| Some(memory.used)));
    claims.report(key::MEMORY_FREE, part(|memory| Some(memory.free)));
    claims.derive(
        key::MEMORY_ALLOCATABLE,
        part(|memory| Some(memory.total.wrapping_sub(memory.reserved?))),
    );
}

fn capacities(claims: &mut Claims, device: &Device, arch: Option<&Arch>) {
    if let Some(per_unit) = arch.and_then(|arch| arch.cores) {
        let units = device.cores.get(explain).and_then(|cores| match cores % per_unit {
            0 => within(cores / per_unit, plausible::UNITS),
            _ => Err(Unknown::implausible(cores)),
        });
        claims.derive(key::COMPUTE_UNITS, units);
    }
    let mode = device.compute_mode.get(explain);
    claims.report(key::COMPUTE_MODE, mode.and_then(|code| ComputeMode::from_nvidia_code(*code)));
    claims.report(key::MEMORY_ECC, device.ecc_mode.within(0..=1, explain).map(|mode| mode == 1));
    let bus = device.bus_width.within(plausible::BUS_BITS, explain);
    let memory_clock = device.max_memory_mhz.within(plausible::MAX_MHZ, explain).map(megahertz);
    if arch.is_none_or(|arch| !arch.integrated) {
        let bandwidth =
            memory_clock.clone().and_then(|clock| Ok(nvidia::peak_bandwidth(clock, bus.clone()?)));
        claims.derive(key::MEMORY_BANDWIDTH, bandwidth);
    }
    claims.report(key::MEMORY_BUS_WIDTH, bus);
    claims.report(key::CLOCK_MEMORY_MAX, memory_clock);
    claims.report(
        key::CLOCK_CORE_MAX,
        device.max_sm_mhz.within(plausible::MAX_MHZ, explain).map(megahertz),
    );
    for (key, answer, range) in [
        (key::PCI_LINK_GENERATION, &device.link_generation, plausible::LINK_GENERATION),
        (key::PCI_LINK_MAX_GENERATION, &device.max_link_generation, plausible::LINK_GENERATION),
        (key::PCI_LINK_WIDTH, &device.link_width, plausible::LINK_WIDTH),
        (key::PCI_LINK_MAX_WIDTH, &device.max_link_width, plausible::LINK_WIDTH),
    ] {
        claims.report(key, answer.within(range, explain));
    }
}

fn megahertz(count: u32) -> Hertz {
    Hertz::mhz(count.into())
}

fn readings(claims: &mut Claims, device: &Device) {
    let clock =
        |answer: &Answer<u32>| answer.within(plausible::CURRENT_MHZ, explain).map(megahertz);
    claims.report(key::CLOCK_CORE_CURRENT, clock(&device.sm_mhz));
    claims.report(key::CLOCK_MEMORY_CURRENT, clock(&device.memory_mhz));
    let rates = device.utilization.get(explain);
    let percent = |rate: u32| within(rate, 0..=100).map(Percent::new);
    claims.report(key::UTILIZATION_GPU, rates.clone().and_then(|rates| percent(rates.0)));
    claims.report(key::UTILIZATION_MEMORY, rates.and_then(|rates| percent(rates.1)));
    let celsius = device.celsius.within(1..=200, explain);
    claims.report(key::TEMPERATURE, celsius.map(|degrees| Celsius::new(degrees.into())));
    let watts = |answer: &Answer<u32>| {
        answer
            .within(1..=100_000_000, explain)
            .map(|milliwatts| Watts::new(f64::from(milliwatts) / 1000.0))
    };
    claims.report(key::POWER_DRAW, watts(&device.milliwatts));
    claims.report(key::POWER_LIMIT, watts(&device.limit_milliwatts));
}

fn processes(answers: &Common) -> Result<Vec<Process>, Unknown> {
    let compute = answers.compute_processes.get(explain)?;
    let mut processes = Vec::new();
    for raw in compute.iter().chain(answers.graphics_processes.items()) {
        processes.push(Process {
            // One impossible record shows that the driver's layout is not the header's.
            pid: within(raw.pid, 1..=MAX_PID)?,
            name: raw.name.as_deref().and_then(|name| sane_text(name).ok()),
            memory: (raw.memory <= *plausible::MEMORY.end()).then_some(Bytes::new(raw.memory)),
        });
    }
    processes.sort_by_key(Process::pid);
    processes.dedup_by_key(|process| process.pid);
    Ok(processes)
}

fn partitions(view: &mut View, device: &Device) {
    let enabled = match device.mig_mode {
        Answer::NoSymbol | Answer::Error(NOT_SUPPORTED) => Ok(false),
        _ => device.mig_mode.within(0..=1, explain).map(|mode| mode == 1),
    };
    let count = enabled.clone().and_then(|enabled| match (enabled, device.mig_slot_error) {
        (true, None) => device.mig_devices.get(explain).map(|instances| instances.len() as u32),
        (true, Some(code)) => Err(explain(code)),
        (false, _) => Ok(0),
    });
    view.claims.report(key::PARTITION_ENABLED, enabled);
    view.claims.report(key::PARTITION_COUNT, count);
    view.partitions = device.mig_devices.items().map(mig_device).collect();
}

fn mig_device(instance: &MigDevice) -> View {
    let mut view = common(&instance.common);
    memory(&mut view.claims, &instance.common.memory);
    view.claims
        .report(key::COMPUTE_UNITS, instance.multiprocessors.within(plausible::UNITS, explain));
    if let Some((_, profile)) = view.claims.get(key::NAME).unwrap_or_default().rsplit_once("MIG ") {
        view.claims.derive(key::PARTITION_PROFILE, Ok(profile.to_owned()));
    }
    for (name, id) in [
        ("gpu_instance_id", &instance.gpu_instance),
        ("compute_instance_id", &instance.compute_instance),
    ] {
        view.attributes.extend(id.ok().map(|id| (name.to_owned(), i64::from(*id))));
    }
    view
}
