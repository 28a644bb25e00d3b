//! The answers on a machine with 720 GPUs.

use std::fs;

use crate::support::*;

const COUNT: usize = 720;
/// The only GPU on which nothing runs.
const IDLE: usize = 613;

fn address(index: usize) -> String {
    format!("{:04x}:{:02x}:00.0", index / 90, 16 + index % 90)
}

/// Two sockets, in which each GPU has four NVLinks to one neighbour.
fn scenario() -> Scenario {
    let gpu = |index: usize| {
        let process = (index != IDLE).then(|| Process::compute(41, "train", 1024));
        let gpu = Gpu::h100().at(index as u32 / 90, 16 + index as u32 % 90, 0);
        gpu.with(|gpu| gpu.processes.extend(process))
    };
    let scenario = Scenario::new((0..COUNT).map(gpu)).sockets(&["0-7", "8-15"]);
    (0..COUNT).step_by(2).fold(scenario, |scenario, at| scenario.nvlinked(&[at, at + 1], 4))
}

#[test]
#[ignore = "slow: 720 GPUs"]
fn each_of_720_gpus_is_listed_numbered_and_can_be_chosen() {
    let machine = scenario().install();
    let uuid = |index: usize| machine.scenario.gpus[index].uuid.as_str();
    let row = |index| json!([index, address(index), uuid(index), index, index, 50 * MIB]);
    let rows = machine.query("index,pci.address,uuid,nvml.index,cuda.ordinal,cache.l2");
    assert_eq!(rows, (0..COUNT).map(row).collect::<Json>());
    assert_eq!(machine.run(&["list"]).exits(0).stdout.matches(H100).count(), COUNT);

    let masked = machine.env("CUDA_VISIBLE_DEVICES", "719,256,0");
    let cuda = &masked.run(&["visible", "cuda", "--json"]).json()["apis"][0];
    assert_eq!(column(&cuda["devices"], "index"), json!([719, 256, 0]));
    assert_eq!(cuda["hidden"].as_array().unwrap().len(), COUNT - 3);

    let chosen = machine.run(&["select", "--json"]).json();
    assert_eq!(chosen["env"]["CUDA_VISIBLE_DEVICES"], uuid(IDLE));
    assert_holds(&machine.run(&["export", "nfd"]).exits(0).stdout, &["gpufacts.count=720\n"]);
}

#[test]
#[ignore = "slow: 258,840 pairs of GPUs"]
fn a_capture_of_720_gpus_opens_and_has_each_pairs_link() {
    let machine = scenario().install();
    let file = machine.path().join("saved.json");
    fs::write(&file, machine.run(&["capture"]).exits(0).stdout).unwrap();
    let file = file.to_str().unwrap();

    let matrix = machine.run(&["topo", "--from", file]).exits(0).stdout;
    let rows: Vec<&str> = matrix.lines().skip(1).take_while(|line| !line.is_empty()).collect();
    assert_eq!(rows.len(), COUNT);
    for (a, row) in rows.into_iter().enumerate() {
        let expected = (0..COUNT).map(|b| match () {
            () if a == b => "X",
            () if a / 2 == b / 2 => "NV4",
            () if a / 360 == b / 360 => "NODE",
            () => "SYS",
        });
        assert!(row.split_whitespace().skip(1).take(COUNT).eq(expected), "{row}");
    }
    let diagnosis = machine.run(&["doctor", "--json", "--from", file]).json();
    assert_fields(&diagnosis, json!({"present": COUNT, "usable": COUNT}));
}
