//! Whether the NVIDIA library that a program loads is the driver's.

use super::loading::{facts, mapped, real, removal, routes, where_the_driver_is};
use crate::{
    Vendor::Nvidia,
    capture::{
        Outcome,
        evidence::{CUDA, CUDA_UNVERSIONED, DXG, Library, Route, WSL_LIBRARIES},
    },
    doctor::{Case, Code, Finding, Severity},
    sources::SourceId::{Cuda, Nvml},
};

const NVML_MISMATCH: i64 = 18;
const CUDA_STUB: i64 = 34;
const CUDA_MISMATCH: i64 = 803;
const COMPAT_UNSUPPORTED: i64 = 804;

pub(super) fn wsl(case: &mut Case) {
    let is_wsl = case.node(DXG).is_some_and(|node| node.owner.is_some());
    let Some(library) = mapped(case, Cuda).filter(|_| is_wsl) else { return };
    let finding = if library.is_of_wsl() {
        // We try WSL's folder by name, which other programs do not.
        let is_unlisted = library.route == Route::None
            && routes(case, &library).all(|found| found.route == Route::None);
        is_unlisted.then(|| {
            Finding::error(Code::WslLibrary, "the loader does not know WSL's driver folder")
                .because(format!("{CUDA} is only in {WSL_LIBRARIES}, which no search path has"))
                .fixed_by(format!("add {WSL_LIBRARIES} to LD_LIBRARY_PATH"))
        })
    } else {
        let is_shadowing = case.error(Cuda).is_some_and(|code| code != CUDA_STUB)
            && real(case, CUDA).any(Library::is_of_wsl);
        is_shadowing.then(|| {
            Finding::error(Code::WslLibrary, "a Linux driver's library hides the one of WSL")
                .and(case.said(Cuda))
                .and(facts(case, &library))
                .because(format!("{DXG} exists, and the real driver is in {WSL_LIBRARIES}"))
                .fixed_by(match library.route {
                    Route::Variable(_) => format!("put {WSL_LIBRARIES} first in LD_LIBRARY_PATH"),
                    _ => "uninstall NVIDIA's Linux driver: WSL uses that of Windows".to_owned(),
                })
        })
    };
    finding.into_iter().for_each(|finding| case.rule_out_all(finding, Nvidia));
}

pub(super) fn version_mismatch(case: &mut Case) {
    let is_compat = mapped(case, Cuda).is_some_and(|library| library.is_compat());
    let source = match (case.error(Nvml), case.error(Cuda)) {
        _ if !case.is_unexplained(Nvidia) => return,
        (Some(NVML_MISMATCH), _) => Nvml,
        (_, Some(CUDA_MISMATCH | COMPAT_UNSUPPORTED)) if !is_compat => Cuda,
        _ => return,
    };
    let Some(library) = mapped(case, source) else { return };
    let (loaded, wanted) = (case.machine.nvidia_driver_version().ok(), library.version());
    let module = case.evidence.module_on_disk.as_ref();
    let on_disk = module.and_then(|module| module.version.as_ref()?.parse().ok());
    let fits = |other: &&Library| loaded.is_some() && other.version() == loaded;
    let fitting = real(case, &library.name).find(|other| fits(other) && other.file != library.file);
    let fix = match (fitting, &on_disk) {
        (Some(_), _) => removal(case, &library),
        (None, Some(_)) if on_disk == wanted => {
            "reboot: the module on disk matches the libraries".to_owned()
        }
        (None, Some(_)) if wanted.is_some() || on_disk == loaded => {
            "reinstall the driver: the module on disk does not match the libraries, so restarting \
             will not help"
                .to_owned()
        }
        _ if case.evidence.container.is_some() => {
            "recreate the container, from an image that has no driver libraries of its own"
                .to_owned()
        }
        _ => "reboot if `modinfo -F version nvidia` gives the libraries' version, and otherwise \
              reinstall the driver"
            .to_owned(),
    };
    let cause = "NVIDIA's kernel module and its libraries differ in version";
    let finding = Finding::error(Code::VersionMismatch, cause)
        .and(case.said(source))
        .and(loaded.as_ref().map(|version| format!("the loaded kernel module is {version}")))
        .and(wanted.map(|version| format!("the library is {version}")))
        .and(facts(case, &library))
        .and(module.zip(on_disk).map(|(module, version)| format!("{} is {version}", module.path)))
        .and(fitting.map(|other| format!("{} matches the module", other.file)))
        .fixed_by(fix);
    case.rule_out_all(finding, Nvidia);
}

pub(super) fn stub(case: &mut Case) {
    if !case.is_unexplained(Nvidia) {
        return;
    }
    let finding = |case: &Case, severity, programs: &str, library: &Library| {
        let cause = format!("{programs} load the CUDA toolkit's stub, not the driver");
        Finding::new(severity, Code::StubLibrary, cause)
            .and(facts(case, library))
            .because(where_the_driver_is(case, library))
            .fixed_by(removal(case, library))
    };
    if let Some(library) = mapped(case, Cuda).filter(|_| case.error(Cuda) == Some(CUDA_STUB)) {
        let finding = finding(case, case.severity_for(Nvidia), "CUDA programs", &library);
        return case.rule_out_all(finding.and(case.said(Cuda)), Nvidia);
    }
    // The real driver answered us, but a program that asks for another name gets the stub.
    let unversioned =
        case.evidence.libraries.iter().find(|library| library.name == CUDA_UNVERSIONED);
    let unversioned = unversioned.filter(|library| matches!(library.route, Route::Variable(_)));
    if let Some(library) =
        unversioned.cloned().into_iter().chain(mapped(case, Nvml)).find(Library::is_stub)
    {
        let programs = format!("programs that open {}", library.name);
        case.report(finding(case, Severity::Warning, &programs, &library), &case.usable_of(Nvidia));
    }
}

pub(super) fn missing(case: &mut Case) {
    let Some(Outcome::NotInstalled(errors)) = case.outcome(Cuda) else { return };
    if case.usable_of(Nvidia).is_empty() || super::failures::is_static(errors) {
        return;
    }
    let elsewhere = real(case, CUDA).find(|library| library.route == Route::None);
    let capability = case.lacking_capability("compute");
    let fix = match (elsewhere.and_then(|library| library.path.rsplit_once('/')), &capability) {
        (Some((folder, _)), _) => format!("add {folder:?} to LD_LIBRARY_PATH"),
        (_, Some(_)) => {
            "start the container with `compute` in NVIDIA_DRIVER_CAPABILITIES".to_owned()
        }
        _ if case.evidence.container.is_some() => {
            "start the container through NVIDIA's container toolkit, as with `--gpus all`"
                .to_owned()
        }
        _ => "install the driver's libraries in the kernel module's version, and run `ldconfig`"
            .to_owned(),
    };
    let finding = Finding::error(Code::LibraryMissing, format!("programs cannot load {CUDA}"))
        .and(case.said(Cuda))
        .and(elsewhere.map(|library| format!("{} is on no search path", library.path)))
        .and(capability)
        .fixed_by(fix);
    case.rule_out_all(finding, Nvidia);
}

pub(super) fn compat(case: &mut Case) {
    let Some(library) = mapped(case, Cuda).filter(Library::is_compat) else { return };
    let (own, kernel) = (library.version(), case.machine.nvidia_driver_version().ok());
    let need = match (case.error(Cuda), &kernel) {
        _ if !case.is_unexplained(Nvidia) => return,
        (Some(COMPAT_UNSUPPORTED), _) => "it cannot work here: it supports data-centre GPUs only",
        (Some(100 | CUDA_MISMATCH), None) => "it is of no use here: there is no kernel module",
        (Some(100 | CUDA_MISMATCH), Some(_)) if own.is_some() && own <= kernel => {
            "it is not needed here: the host's driver is at least as new"
        }
        (Some(100 | CUDA_MISMATCH), Some(_)) => {
            "it is needed only for a newer CUDA than the host's driver has, and fails with this one"
        }
        _ => return,
    };
    let cause = "CUDA programs load a forward-compatibility library that does not work here";
    let finding = Finding::new(case.severity_for(Nvidia), Code::CompatLibrary, cause)
        .and(case.said(Cuda))
        .and(facts(case, &library))
        .and(own.map(|version| format!("the library is {version}")))
        .and(kernel.map(|version| format!("the loaded kernel module is {version}")))
        .because(need)
        .because(where_the_driver_is(case, &library))
        .fixed_by(removal(case, &library));
    case.rule_out_all(finding, Nvidia);
}
