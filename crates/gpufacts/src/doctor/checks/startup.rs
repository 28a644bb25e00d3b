//! Why CUDA does not start on GPUs that are otherwise well.

use super::nodes::ENOENT;
use crate::{
    ConfidentialCompute, Gpu,
    Vendor::Nvidia,
    capture::{
        Outcome,
        evidence::{CONTROL, UVM},
    },
    doctor::{Case, Code, Finding, Severity},
    sources::SourceId::{Cuda, Nvml},
};

const NOT_READY: i64 = 802;
pub(super) const UNKNOWN_ERROR: i64 = 999;

pub(super) fn uvm(case: &mut Case) {
    let has_driver = case.node(CONTROL).is_some_and(|node| node.errno.is_none());
    if case.usable_of(Nvidia).is_empty() || !has_driver {
        return;
    }
    let has_failed = case.error(Cuda) == Some(UNKNOWN_ERROR);
    let is_missing = case.node(UVM).is_some_and(|node| node.errno == Some(ENOENT));
    let finding = if is_missing && (has_failed || case.outcome(Cuda) == Some(&Outcome::FilesOnly)) {
        // CUDA's first start may yet create the node.
        let severity = if has_failed { Severity::Error } else { Severity::Warning };
        let state = if case.evidence.uvm_loaded { "loaded" } else { "not loaded" };
        Finding::new(severity, Code::UvmMissing, format!("CUDA cannot compute without {UVM}"))
            .because(format!("{CONTROL} exists, {UVM} does not, and nvidia_uvm is {state}"))
            .fixed_by(match case.evidence.container {
                Some(_) => format!(
                    "run `sudo nvidia-modprobe -c 0 -u` on the host, and start the container with \
                     `--device {UVM}`"
                ),
                None => "run `sudo nvidia-modprobe -c 0 -u`".to_owned(),
            })
    } else if let Some(count @ 1..) = case.evidence.suspends
        && has_failed
        && case.error(Nvml).is_none()
    {
        Finding::error(Code::UvmStale, "nvidia_uvm has most likely not survived a suspend")
            .because(format!("every node exists; suspends since the machine started: {count}"))
            .fixed_by(format!(
                "stop the programs that `sudo fuser -v {UVM}` lists, then run `sudo rmmod \
                 nvidia_uvm && sudo modprobe nvidia_uvm`"
            ))
    } else {
        return;
    };
    let answers = [Nvml, Cuda].into_iter().filter(|_| has_failed).filter_map(|s| case.said(s));
    case.rule_out_all(finding.and(answers), Nvidia);
}

pub(super) fn not_ready(case: &mut Case) {
    if case.error(Cuda) != Some(NOT_READY) || !case.is_unexplained(Nvidia) {
        return;
    }
    let gpus = case.usable_of(Nvidia);
    let mode = case.machine.nvidia_confidential_compute().ok();
    let ready = gpus.iter().find_map(|gpu| attribute(gpu, "conf_compute_gpus_ready_state"));
    let finding = match mode.filter(|mode| *mode != ConfidentialCompute::Off && ready != Some(1)) {
        Some(mode) => {
            let state = if ready.is_some() { "off" } else { "not known" };
            Finding::error(Code::ConfidentialNotReady, "the confidential GPUs accept no work yet")
                .because(format!("confidential compute is {mode}, and its ready state is {state}"))
                .fixed_by("attest the GPUs, then run `sudo nvidia-smi conf-compute -srs 1`")
        }
        None => fabric(case, &gpus),
    };
    case.rule_out_all(finding.and(case.said(Cuda)), Nvidia);
}

fn attribute(gpu: &Gpu, name: &str) -> Option<i64> {
    gpu.view("nvml")?.attribute(name)
}

fn fabric(case: &Case, gpus: &[&Gpu]) -> Finding {
    let (manager, switches) = (&case.evidence.fabric_manager, case.evidence.nvswitches);
    let driver = case.machine.nvidia_driver_version().ok();
    let wanted = driver.as_ref().map_or("of the driver's version".to_owned(), ToString::to_string);
    let start = "run `sudo systemctl enable --now nvidia-fabricmanager`";
    let install = format!("install Fabric Manager {wanted}, then {start}");
    let (state, fix) = match &manager.version {
        Some(version) if driver.is_some() && version.parse().ok() != driver => {
            (format!("is {version}, and the driver is {wanted}"), install)
        }
        _ if manager.running => (
            "is running".to_owned(),
            "read why it has not finished in `journalctl -u nvidia-fabricmanager`".to_owned(),
        ),
        _ if case.evidence.container.is_some() => {
            ("cannot be seen from a container".to_owned(), format!("on the host, {install}"))
        }
        _ if manager.installed => ("is installed and not running".to_owned(), start.to_owned()),
        _ => ("is not installed".to_owned(), install),
    };
    let progress = gpus.iter().find_map(|gpu| {
        match (attribute(gpu, "fabric_state")?, attribute(gpu, "fabric_status")?) {
            (1, _) => Some("has not started".to_owned()),
            (2, _) => Some("is still in progress".to_owned()),
            (3, status @ 1..) => Some(format!("failed with NVML error {status}")),
            _ => None,
        }
    });
    Finding::error(Code::FabricNotReady, "the NVSwitch fabric is not set up")
        .because(format!("Fabric Manager {state}"))
        .and((switches > 0).then(|| format!("NVSwitches on the PCI bus: {switches}")))
        .and(progress.map(|progress| format!("joining the fabric {progress}")))
        .fixed_by(fix)
}
