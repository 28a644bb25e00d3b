//! CUDA's masks against the real driver.

use std::{collections::BTreeMap, env, process::Command, thread};

use gpufacts::{
    Api, Capture, Discovery, Machine,
    visibility::{self, Visibility},
};
use serde_json::Value as Json;

use crate::{native::CUDA, support::*};

mod masks;

const MASK: &str = "CUDA_VISIBLE_DEVICES";
const ORDER: &str = "CUDA_DEVICE_ORDER";
const AT_ONCE: usize = 16;

/// The captured machine, as it would be with these variables.
fn under(capture: &Json, variables: &BTreeMap<&str, &str>) -> Machine {
    let mut capture = capture.clone();
    capture["host"]["environment"] = serde_json::to_value(variables).unwrap();
    Capture::from_bytes(capture.to_string().as_bytes()).unwrap().machine()
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn generated_masks_give_the_drivers_code_and_count() {
    let Some(child) = this_test() else {
        let (code, mut count) = (CUDA.status("cuInit", &[0]), 0);
        CUDA.status("cuDeviceGetCount", &[(&raw mut count) as usize]);
        return println!("<{code} {count}>");
    };
    let capture = Discovery::new().need(visibility::PROPERTIES).capture();
    let (machine, json) = (capture.machine(), serde_json::from_str(&capture.to_json()).unwrap());
    let gpu = &machine.gpus()[0];
    let mut values = masks::generate(&gpu.uuid().unwrap(), 1000);
    values.extend(visibility::pin(&machine, &[gpu]).unwrap()[MASK].clone());
    values.extend(visibility::pin(&machine, &[]).unwrap()[MASK].clone());
    let mut cases: Vec<_> = values.iter().map(|value| BTreeMap::from([(MASK, &**value)])).collect();
    for order in ["PCI_BUS_ID", "FASTEST_FIRST", "pci_bus_id", "PCI_BUS_ID ", ""] {
        cases.extend([[(ORDER, order)].into(), [(ORDER, order), (MASK, "1")].into()]);
    }
    let compare = |variables: &BTreeMap<&str, &str>| {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(child.get_args()).arg("--nocapture").env_remove(MASK).env_remove(ORDER);
        command.envs(child.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let printed = stdout_of(command.envs(variables));
        let theirs = printed.split(['<', '>']).nth(1).unwrap().to_owned();
        let machine = under(&json, variables);
        let cuda = Visibility::of(&machine, Api::Cuda);
        assert!(!cuda.is_reported());
        let ours = format!("{} {}", cuda.cu_init().unwrap(), cuda.count().unwrap());
        (format!("{variables:?}"), ours, theirs)
    };
    let results: Vec<_> = thread::scope(|scope| {
        let shares = cases.chunks(cases.len().div_ceil(AT_ONCE));
        let threads: Vec<_> = shares
            .map(|share| scope.spawn(|| share.iter().map(compare).collect::<Vec<_>>()))
            .collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    for code in ["0 ", "100 ", "101 "] {
        let count = results.iter().filter(|result| result.2.starts_with(code)).count();
        println!("cuInit gave {code}for {count} of {} values", results.len());
        assert!(count >= 50);
    }
    let wrong = results.iter().filter(|result| result.1 != result.2);
    assert_none(
        &wrong
            .map(|(case, ours, theirs)| format!("{case}: {ours}, not {theirs}"))
            .collect::<Vec<_>>(),
    );
}
