//! The state that each GPU is in.

use super::startup::UNKNOWN_ERROR;
use crate::{
    ComputeMode, Gpu, Status, Vendor,
    doctor::{Case, Code, Finding, Severity, case::place},
    property::key,
    sources::SourceId,
};

pub(super) fn lost(case: &mut Case) {
    // Several entries that NVML cannot open cannot be told apart, but each is one that it lacks.
    let mut unattached = case.machine.unattached().iter();
    let has_nameless = unattached.any(|view| view.claims.get(key::STATUS) == Some(Status::Lost));
    let is_lost = |gpu: &&Gpu| {
        let is_unlisted = gpu.vendor() == Ok(Vendor::Nvidia) && gpu.view("nvml").is_none();
        gpu.status() == Ok(Status::Lost) || has_nameless && is_unlisted
    };
    let lost: Vec<&Gpu> = case.usable.iter().copied().filter(is_lost).collect();
    if lost.is_empty() {
        return;
    }
    let finding = Finding::error(Code::GpuLost, "a GPU no longer answers its driver")
        .and(lost.iter().map(|gpu| format!("{} is counted, and cannot be reached", place(gpu))))
        .fixed_by(
            "power-cycle the machine; if it happens again, check the card's power and seating \
             (`sudo dmesg` has the Xid)",
        );
    let has_nvidia = lost.iter().any(|gpu| gpu.vendor() == Ok(Vendor::Nvidia));
    if has_nvidia && case.error(SourceId::Cuda) == Some(UNKNOWN_ERROR) {
        let others = "CUDA now starts on none of the others either (CUDA error 999)";
        case.rule_out_all(finding.clone().because(others), Vendor::Nvidia);
    }
    case.rule_out(finding, &lost);
}

pub(super) fn modes(case: &mut Case) {
    for gpu in case.usable_of(Vendor::Nvidia) {
        let on_it = gpu.pci_bus_id().map(|id| format!(" -i {id}")).unwrap_or_default();
        let finding = if gpu.compute_mode() == Ok(ComputeMode::Prohibited) {
            Finding::error(Code::ComputeProhibited, "the compute mode allows no process")
                .because(format!("{} is in mode `prohibited`", place(gpu)))
                .fixed_by(format!("run `sudo nvidia-smi{on_it} -c DEFAULT`"))
        } else if gpu.partition_enabled() == Ok(true) && gpu.partition_count() == Ok(0) {
            Finding::error(Code::NoPartitions, "MIG is on, and there is no instance to compute on")
                .because(format!("{} has no MIG device", place(gpu)))
                .fixed_by(format!("create one, or run `sudo nvidia-smi{on_it} -mig 0`"))
        } else {
            continue;
        };
        case.rule_out(finding, &[gpu]);
    }
}

/// Whatever status the checks before this one have not explained.
pub(super) fn not_ready(case: &mut Case) {
    let has_ready = case.usable.iter().any(|gpu| gpu.status() == Ok(Status::Ready));
    for gpu in case.usable.clone() {
        let Ok(status) = gpu.status() else { continue };
        let fact = format!("{} has the status `{status}`", place(gpu));
        if status == Status::Asleep {
            let cause = "left asleep, so its vendor's libraries were not tried";
            let finding = Finding::new(Severity::Note, Code::Asleep, cause);
            case.report(finding.because(fact).fixed_by("run `gpufacts doctor --wake`"), &[gpu]);
        } else if status != Status::Ready {
            let is_withheld = status == Status::Hidden && has_ready;
            let severity = if is_withheld { Severity::Note } else { Severity::Error };
            let finding = Finding::new(severity, Code::Unusable, "this process cannot use the GPU")
                .because(fact)
                .fixed_by("see which source says so in `gpufacts info --explain`");
            case.rule_out(finding, &[gpu]);
        }
    }
}

pub(super) fn no_gpu(case: &mut Case) {
    let sources = case.machine.sources();
    if case.machine.gpus().is_empty()
        && case.findings.iter().all(|f| f.severity() == Severity::Note)
    {
        let finding = Finding::new(Severity::Note, Code::NoGpu, "no GPU was found")
            .and(sources.iter().map(ToString::to_string))
            .fixed_by("if there should be one, look for it in `lspci`, or pass it to this machine");
        case.report(finding, &[]);
    }
}
