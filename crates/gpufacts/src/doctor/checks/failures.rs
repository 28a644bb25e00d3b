//! Drivers that crash, hang or fail, and those that could not be asked.

use crate::{
    Reason, SourceState, SourceStatus, Vendor,
    capture::{Outcome, Probe},
    doctor::{Case, Code, Finding, Severity},
    sources::SourceId,
};

/// Each probe with what came of it.
fn probes<'a>(case: &Case<'a>) -> Vec<(&'a Probe, &'a SourceStatus)> {
    let status = |probe: &Probe| {
        case.statuses(probe.source).find(|status| status.origin.driver() == probe.driver.as_deref())
    };
    case.probes.iter().filter_map(|probe| Some((probe, status(probe)?))).collect()
}

/// Whose GPUs a probe serves. That of a Vulkan or OpenCL driver shows in its file's name.
fn vendor(probe: &Probe) -> Option<Vendor> {
    let file = probe.driver.as_deref().unwrap_or_default().rsplit('/').next().unwrap_or_default();
    let names = [
        ("nvidia", Vendor::Nvidia),
        ("amd", Vendor::Amd),
        ("radeon", Vendor::Amd),
        ("intel", Vendor::Intel),
    ];
    let named = names.into_iter().find(|(name, _)| file.contains(name));
    probe.source.info().vendor.or(named.map(|(_, vendor)| vendor))
}

/// Adds a driver's failure. That of a vendor's compute API rules out its GPUs; those of its other
/// libraries then follow from it.
fn report(case: &mut Case, mut failed: Vec<(&Probe, &SourceStatus, Code)>) {
    let computes = |probe: &Probe| {
        matches!(probe.source, SourceId::Cuda | SourceId::Hip | SourceId::LevelZero)
    };
    failed.sort_by_key(|(probe, ..)| !computes(probe));
    for &(probe, _, code) in &failed {
        let of = vendor(probe);
        if of.is_some_and(|vendor| !case.is_unexplained(vendor)) {
            continue;
        }
        let ruled_out = of.filter(|_| computes(probe));
        let concerns = |other: &Probe| other == probe || ruled_out.is_some() && vendor(other) == of;
        let statuses = failed.iter().filter(|other| concerns(other.0)).map(|other| other.1);
        let severity = ruled_out.map_or(Severity::Warning, |vendor| case.severity_for(vendor));
        let finding = finding(severity, code, probe).and(statuses.flat_map(facts));
        match ruled_out {
            Some(vendor) => case.rule_out_all(finding, vendor),
            None => case.report(finding, &of.map(|of| case.usable_of(of)).unwrap_or_default()),
        }
    }
}

fn finding(severity: Severity, code: Code, probe: &Probe) -> Finding {
    let (what, fix) = match (code, &probe.driver) {
        (Code::DriverHung, _) => {
            ("hangs", "look for a stuck GPU in `sudo dmesg`, and reboot".into())
        }
        (Code::DriverCrashed, None) => ("crashes", "reinstall the driver's libraries".into()),
        (Code::DriverCrashed, Some(file)) => ("crashes", format!("reinstall or remove {file}")),
        _ => ("fails", "read the kernel driver's reason in `sudo dmesg`".into()),
    };
    Finding::new(severity, code, format!("the {} driver {what}", probe.source.name())).fixed_by(fix)
}

fn facts(status: &SourceStatus) -> impl Iterator<Item = String> {
    let printed = status.printed().map(|text| text.chars().take(200).collect::<String>());
    [status.to_string()]
        .into_iter()
        .chain(status.library().map(|path| format!("it was loaded from {path}")))
        .chain(printed.map(|text| format!("it printed {text:?}")))
}

pub(super) fn crashed_or_hung(case: &mut Case) {
    let failed = probes(case).into_iter().filter_map(|(probe, status)| match probe.outcome {
        Outcome::Crashed { .. } | Outcome::Exited { .. } => {
            Some((probe, status, Code::DriverCrashed))
        }
        Outcome::TimedOut { .. } | Outcome::StillStuck => Some((probe, status, Code::DriverHung)),
        _ => None,
    });
    report(case, failed.collect());
}

pub(super) fn other(case: &mut Case) {
    let has_failed = |(probe, status): &(&Probe, &SourceStatus)| {
        // CUDA runs on every GPU that has NVIDIA's driver, so to see none is a failure too.
        let is_blind = probe.source == SourceId::Cuda
            && status.devices().is_err_and(|why| why.reason() == Reason::Hidden)
            && !case.usable_of(Vendor::Nvidia).is_empty();
        matches!(probe.outcome, Outcome::Answered(_))
            && (is_blind || status.state() == SourceState::Failed)
    };
    let failed = probes(case).into_iter().filter(has_failed);
    let failed = failed.map(|(probe, status)| (probe, status, Code::DriverFailed)).collect();
    report(case, failed);
}

pub(super) fn is_static(errors: &[String]) -> bool {
    errors.iter().any(|error| error.contains("statically linked"))
}

pub(super) fn not_checked(case: &mut Case) {
    if case.outcome(SourceId::Hwloc).is_some() {
        let finding = Finding::new(Severity::Note, Code::NotChecked, "no driver was asked")
            .because("an hwloc file says which GPUs there are, and not whether they work")
            .fixed_by("run `gpufacts capture` on that machine, and examine its output");
        case.report(finding, &[]);
    }
    for (probe, status) in probes(case) {
        let fix = match &probe.outcome {
            Outcome::NotInstalled(errors) if is_static(errors) => "use a dynamically linked build",
            Outcome::NeedsWorker => "call gpufacts::enable_workers() first in main",
            Outcome::Broken(_) => "let this program start threads and child processes",
            _ => continue,
        };
        let cause = "some drivers could not be asked, so faults may be missed";
        let finding = Finding::new(Severity::Note, Code::NotChecked, cause);
        case.report(finding.because(status.to_string()).fixed_by(fix), &[]);
    }
}
