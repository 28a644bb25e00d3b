//! The `visible` command, and what masks do to every other.

mod cuda;
mod intel;
mod pin;
mod rocm;
mod sycl;

use std::fs;

use gpufacts::{Capture, Machine};

use crate::support::*;

type Variables<'a> = &'a [(&'a str, &'a str)];

fn run_with(host: &impl Host, variables: Variables, args: &[&str]) -> Run {
    Run::of(host.command().envs(variables.iter().copied()).args(args))
}

/// What `visible API --json` says.
fn visible(host: &impl Host, variables: Variables, api: &str) -> Json {
    run_with(host, variables, &["visible", api, "--json"]).json()["apis"][0].take()
}

/// The labels of the devices that the last step leaves, with commas between them.
fn left(api: &Json) -> String {
    let gpus = &api["steps"].as_array().unwrap().last().unwrap()["gpus"];
    let labels = gpus.as_array().unwrap_or_else(|| panic!("not derived: {api}"));
    labels.iter().map(|label| label.as_str().unwrap()).collect::<Vec<_>>().join(",")
}

fn captured(host: &impl Host, variables: Variables) -> Json {
    run_with(host, variables, &["capture", "--no-redact"]).json()
}

/// The captured machine with these variables, as if no runtime had been asked.
fn under(capture: &Json, variables: Json) -> Machine {
    let mut capture = capture.clone();
    capture["host"]["environment"] = variables;
    let is_runtime = |probe: &Json| ["cuda", "hip"].contains(&probe["source"].as_str().unwrap());
    capture["probes"].as_array_mut().unwrap().retain(|probe| !is_runtime(probe));
    machine_of(&capture)
}

fn machine_of(capture: &Json) -> Machine {
    Capture::from_bytes(capture.to_string().as_bytes()).unwrap().machine()
}

fn write(machine: &Installed, path: &str, text: &str) {
    let path = machine.root().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// Adds a synthetic PCI function with its render node, and gives its folder.
fn add_card(machine: &Installed, bus: u32, driver: &str, ids: &str) -> String {
    let (folder, node) = (format!("sys/bus/pci/devices/0000:{bus:02x}:00.0"), 128 + bus);
    write(
        machine,
        &format!("{folder}/uevent"),
        &format!("DRIVER={driver}\nPCI_CLASS=30000\nPCI_ID={ids}"),
    );
    write(machine, &format!("{folder}/drm/renderD{node}/dev"), "");
    write(machine, &format!("dev/dri/renderD{node}"), "");
    folder
}

/// Adds a synthetic Radeon for each unique id. KFD has them in the reverse of the PCI order.
fn add_radeons(machine: &Installed, ids: &[u64]) {
    for (at, id) in (0u32..).zip(ids) {
        let bus = 0xf0 - at;
        add_card(machine, bus, "amdgpu", "1002:744C");
        let properties = format!(
            "simd_count 192\nsimd_per_cu 2\ngfx_target_version 110000\nvendor_id 4098\n\
             location_id {}\ndrm_render_minor {}\nunique_id {id}\n",
            bus << 8,
            128 + bus,
        );
        write(
            machine,
            &format!("sys/class/kfd/kfd/topology/nodes/{}/properties", at + 1),
            &properties,
        );
    }
    write(machine, "dev/kfd", "");
}

/// Adds synthetic Intel cards with two tiles each.
fn add_tiled_cards(machine: &Installed, count: u32) {
    for bus in 1..=count {
        let folder = add_card(machine, bus, "xe", "8086:0BD5");
        (0..2).for_each(|tile| write(machine, &format!("{folder}/tile{tile}/gt0/id"), ""));
    }
}
