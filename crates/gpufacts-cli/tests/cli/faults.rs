//! A driver that crashes, hangs, exits or prints costs only its own answers, and is named.

use crate::support::*;

/// From the files, from NVML and from CUDA.
const ONE_OF_EACH: &str = "pci.address,power.limit,cache.l2";

/// Asserts a partial answer that lacks only `source`'s part, and gives the run.
#[track_caller]
fn costs_only(source: &str, machine: &impl Host) -> Run {
    let run = machine.run(&["query", ONE_OF_EACH, "--json"]).exits(0).says(&[source]);
    let rows: Json = serde_json::from_str(&run.stdout).unwrap();
    let expected = json!([{
        "pci.address": "0000:1a:00.0",
        "power.limit": (source != "nvml").then_some(700.0),
        "cache.l2": (source != "cuda").then_some(50 * MIB),
    }]);
    assert_eq!(rows, expected);
    run
}

#[test]
fn a_crash_or_exit_at_any_stage_is_contained_and_named() {
    let stages = [
        ("nvml", [Library::Nvml.soname(), "nvmlInit", "nvmlDeviceGetEnforcedPowerLimit"]),
        ("cuda", [Library::Cuda.soname(), "cuInit", "cuDeviceGetAttribute"]),
    ];
    let faults =
        [(Fault::Segfault, "SIGSEGV"), (Fault::Abort, "SIGABRT"), (Fault::Exit(0), "exited")];
    for (source, functions) in stages {
        for function in functions {
            for (fault, word) in faults.clone() {
                costs_only(source, &h100().fault(function, fault).install()).says(&[word]);
            }
        }
    }
}

#[test]
fn a_failed_source_is_the_reason_for_its_properties() {
    let info = h100().fault("cuInit", Fault::Segfault).install().info();
    assert_unknown(&info["gpus"][0], "cache.l2", "failed");
    assert_eq!(source(&info, "cuda")["state"], "failed");
    assert_eq!(source(&info, "nvml")["state"], "answered");
}

#[test]
fn a_crash_on_shutdown_costs_nothing() {
    let machine = h100().fault("nvmlShutdown", Fault::Segfault).install();
    assert_eq!(machine.query("power.limit"), json!([[700.0]]));
}

#[test]
fn a_hang_ends_at_the_deadline_and_its_worker_is_killed() {
    for (source, function) in [("cuda", "cuInit"), ("nvml", Library::Nvml.soname())] {
        let machine = h100().fault(function, Fault::Hang).install();
        costs_only(source, &machine.with_args(&["--timeout", "3"])).says(&["timed out"]);
        let [worker] = machine.callers(function)[..] else { panic!("{:?}", machine.calls()) };
        assert!(eventually(|| process_state(worker).is_none_or(|state| state == 'Z')));
    }
}

#[test]
fn a_slow_driver_is_waited_for() {
    let machine = h100().on(Platform::Wsl).without(&[Library::Nvml]);
    let run =
        machine.fault("cuInit", Fault::Delay(3500)).install().run(&["query", "name"]).exits(0);
    assert_eq!((run.stdout, run.stderr), (format!("name\n{H100}\n"), String::new()));
}

#[test]
fn a_failure_is_never_taken_for_no_gpu() {
    for fault in [Fault::Hang, Fault::Segfault, Fault::Exit(0), Fault::Status(999)] {
        let scenario = h100().on(Platform::Jetson).without(&[Library::Nvml]);
        let machine = scenario.fault("cuInit", fault).install();
        for args in [&["list"][..], &["query", "name"], &["query", "gpu.count"]] {
            machine.with_args(&["--timeout", "1"]).run(args).exits(3).says(&["cuda"]);
        }
    }
}

#[test]
fn a_query_that_only_a_failed_source_could_answer_exits_3() {
    let machine = h100().fault("cuInit", Fault::Abort).install();
    machine.run(&["query", "cache.l2"]).exits(3).says(&["cuda"]);
}

#[test]
fn a_version_mismatch_is_named_and_the_gpu_still_listed() {
    let machine = h100().fault("nvmlInit", Fault::Status(18)).fault("cuInit", Fault::Status(803));
    let info = machine.install().run(&["info", "--json"]).says(&["nvml", "cuda", "version"]).json();
    assert_eq!(column(&info["gpus"], "name"), json!([H100]));
}

#[test]
fn what_a_driver_prints_reaches_neither_stream() {
    // More than a pipe holds, so that a reader that waits for the reply first would block.
    let noise = Fault::Print("{\"banner\": 1}\n".repeat(20_000));
    let noisy = h100().fault_on_load(Library::Nvml, noise.clone()).fault("cuInit", noise).install();
    let [noisy, quiet] =
        [noisy, h100().install()].map(|on| on.run(&["query", ONE_OF_EACH]).exits(0));
    assert_eq!((noisy.stdout, noisy.stderr), (quiet.stdout, quiet.stderr));
}

#[test]
fn a_dying_drivers_last_words_are_shown() {
    let scenario = h100().fault("cuInit", Fault::Print("fatal: bad firmware\n".into()));
    costs_only("cuda", &scenario.fault("cuInit", Fault::Abort).install()).says(&["bad firmware"]);
}
