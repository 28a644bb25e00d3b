//! Only what a request needs is asked, no context is made, and a sleeping GPU sleeps on.

use std::{collections::BTreeSet, fs, process::Command};

use crate::support::*;

#[test]
fn only_the_cheapest_sources_that_can_answer_are_loaded() {
    let machine = mixed().install();
    let cases: [(&[&str], &[Library]); 5] = [
        (&["query", "name,uuid,pci.address"], &[]),
        (&["query", "name,memory.free,arch.target"], &[Library::Nvml]),
        (&["query", "index", "--where", "memory.free > 1GiB"], &[Library::Nvml]),
        (&["list"], &[Library::Nvml]),
        (&["info"], &Library::ALL),
    ];
    for (args, libraries) in cases {
        machine.forget_calls();
        machine.run(args).exits(0);
        assert_eq!(machine.loaded(), libraries, "{args:?}");
    }
}

#[test]
fn a_runtime_is_added_for_what_only_it_knows() {
    let machine = h100().install();
    assert_eq!(machine.query("cache.l2"), json!([[50 * MIB]]));
    assert!(!machine.loaded().contains(&Library::Cudart));
    machine.forget_calls();
    assert_eq!(machine.query("cuda.runtime_version"), json!([["13.1"]]));
    assert!(!machine.called("cuInit"));
}

#[test]
fn dear_calls_are_made_only_for_their_properties() {
    let dear = [
        ("utilization.gpu", "nvmlDeviceGetUtilizationRates"),
        ("memory.ecc", "nvmlDeviceGetEccMode"),
        ("power.draw", "nvmlDeviceGetPowerUsage"),
        ("processes", "nvmlDeviceGetComputeRunningProcesses"),
        ("memory.free", "nvmlDeviceGetMemoryInfo"),
    ];
    let machine = h100().install();
    for (asked, _) in dear {
        machine.forget_calls();
        machine.query(asked);
        // Memory is cheap, and may be read for other ends.
        for (property, function) in dear.iter().filter(|d| d.0 != "memory.free" || d.0 == asked) {
            assert_eq!(machine.called(function), *property == asked, "{function} for {asked}");
        }
    }
}

#[test]
fn no_context_is_made_and_each_library_has_its_own_worker() {
    // With NVML gone, only a context could tell the free memory.
    for scenario in [mixed(), mixed().without(&[Library::Nvml])] {
        let machine = scenario.install();
        let run = machine.run(&["info"]).exits(0);
        assert!(machine.called("cuDeviceGetAttribute") && machine.called("cudaRuntimeGetVersion"));
        let calls = machine.calls();
        for call in &calls {
            let harmful = ["Ctx", "MemGetInfo", "cudaSetDevice", "cudaGetDevice"];
            assert!(!harmful.iter().any(|part| call.function.contains(part)), "{call:?}");
            assert_ne!(call.pid, run.pid, "{call:?}");
        }
        let workers: BTreeSet<u32> = calls.iter().map(|call| call.pid).collect();
        assert_eq!(workers.len(), machine.loaded().len());
    }
}

#[test]
fn root_loads_no_driver() {
    let machine = h100().install();
    let root = machine.root();
    let info = machine.run(&["info", "--json", "--root", root.to_str().unwrap()]).json();
    assert_fields(&info["gpus"][0], json!({"name": H100, "memory.free": null}));
    assert_eq!(machine.calls(), []);
}

fn asleep() -> Installed {
    Scenario::new([Gpu::t4().with(|gpu| gpu.asleep = true)]).install()
}

#[test]
fn a_sleeping_gpu_is_listed_and_left_asleep() {
    let machine = asleep();
    // A reader of this pipe would block, as one of the real file would wake the GPU.
    let information = machine.root().join("proc/driver/nvidia/gpus/0000:1a:00.0/information");
    fs::remove_file(&information).unwrap();
    Run::of(Command::new("mkfifo").arg(information)).exits(0);

    let gpu = machine.device("0");
    assert_fields(&gpu, json!({"status": "asleep", "pci.address": "0000:1a:00.0"}));
    for property in ["memory.free", "uuid", "cache.l2"] {
        assert_unknown(&gpu, property, "asleep");
    }
    assert_holds(&machine.run(&["list", "--all"]).exits(0).stdout, &["T4", "asleep"]);
    assert_eq!(machine.query("cache.l2,memory.free"), json!([[null, null]]));
    machine.run(&["capture"]).exits(0);
    assert!(machine.loaded().iter().all(|library| *library == Library::Cudart));
}

#[test]
fn one_sleeping_gpu_keeps_its_vendors_libraries_unloaded() {
    let machine = mixed().with(|scenario| scenario.gpus[0].asleep = true).install();
    let expected = json!([["asleep", null, null], ["ready", machine.scenario.gpus[1].uuid, null]]);
    assert_eq!(machine.query("status,uuid,memory.free"), expected);
    assert_eq!(machine.loaded(), []);
}

#[test]
fn wake_asks_a_sleeping_gpu() {
    let rows = asleep().rows(&["name,memory.total,cache.l2,status", "--wake"]);
    assert_eq!(rows, json!([["Tesla T4", 15360 * MIB, 4 * MIB, "ready"]]));
}
