//! What a program would go on to ask of an input that was accepted.

use std::{fmt::Display, hint::black_box};

use gpufacts::{
    Api, Capture, Machine, Property, binary,
    capacity::GpuTopology,
    cluster::{Export, Fingerprint},
    doctor,
    occupancy::{Kernel, Model},
    select::Selector,
    targets::Platform,
    topology::Link,
    visibility::{self, Visibility},
};

pub fn show(value: impl Display) {
    black_box(value.to_string());
}

pub fn of_capture(capture: Capture) {
    let machine = capture.machine();
    of_values(&machine);
    of_topology(&machine);
    of_visibility(&machine);
    of_uses(&machine);
    doctor::diagnose(&capture).findings().iter().for_each(show);

    let redacted = capture.redacted();
    assert_eq!(Capture::from_bytes(redacted.to_json().as_bytes()).unwrap(), redacted);
}

pub fn of_values(machine: &Machine) {
    machine.sources().iter().for_each(show);
    for gpu in machine.devices().iter().flat_map(|gpu| gpu.partitions().iter().chain([gpu])) {
        let claims = Property::all().flat_map(|property| gpu.claims(property));
        for value in claims.filter_map(|claim| claim.value().ok()) {
            assert!(!value.to_string().contains(char::is_control), "{value:?}");
        }
    }
}

pub fn of_topology(machine: &Machine) {
    black_box(Link::among(machine.gpus()).last());
    machine.gpus().iter().for_each(|gpu| _ = black_box(gpu.nearest_nics()));
    _ = black_box(Selector::new().count(2).choose(machine).map_err(show));
}

pub fn of_visibility(machine: &Machine) {
    for api in Api::ALL {
        let seen = Visibility::of(machine, *api);
        seen.steps().iter().flat_map(|step| step.rejected()).for_each(show);
        _ = black_box((seen.hidden(), seen.hint(), seen.cu_init()));
        _ = black_box(visibility::pin(machine, seen.devices().unwrap_or_default()));
    }
}

fn of_uses(machine: &Machine) {
    _ = black_box((Export::slurm(machine, None), Export::nfd(machine), Fingerprint::of(machine)));
    for gpu in machine.gpus().iter().flat_map(|gpu| gpu.partitions_or_self()) {
        _ = black_box((Platform::of(gpu), GpuTopology::of(gpu).max_resident_warps()));
        _ = black_box(Model::of(gpu).and_then(|model| model.occupancy(&Kernel::new(32).block(64))));
    }
}

pub fn of_compiled(bytes: &[u8]) {
    if let Ok(code) = binary::code_from_bytes(bytes) {
        for target in code.targets().iter().take(4) {
            black_box(Platform::new(*target).runs_code(&code));
        }
    }
    for kernel in binary::kernels_from_bytes(bytes).iter().flatten().take(16) {
        let model = Model::named(&kernel.target().to_string());
        _ = black_box(model.and_then(|model| model.occupancy(&kernel.kernel().block(64))));
    }
}
