//! Discovery leaves the calling process as it found it.

use std::{
    env,
    process::{self, Command},
};

use gpufacts::Machine;

use crate::{
    libcuda::{self, NOT_INITIALIZED, SUCCESS},
    nvidia_smi::Report,
    support::{every_source, stdout_of},
};

/// Well under the smallest context, and over what the driver's own use drifts by.
const DRIFT_BYTES: f64 = 32.0 * 1_048_576.0;

#[derive(Debug, PartialEq)]
struct Traces {
    listed_on_a_gpu: bool,
    holds_gpu_memory: bool,
    forked_init: i32,
    device_count: i32,
}

const NONE: Traces = Traces {
    listed_on_a_gpu: false,
    holds_gpu_memory: false,
    forked_init: SUCCESS,
    device_count: NOT_INITIALIZED,
};

/// Runs `action` in a fresh process and checks what it leaves behind while its result is alive.
/// The process is this executable again, running only the test that is named.
fn assert_leaves<T>(test: &str, expected: Traces, action: impl FnOnce() -> T) {
    const IS_FRESH: &str = "GPUFACTS_TEST_FRESH_PROCESS";
    if env::var_os(IS_FRESH).is_none() {
        let mut command = Command::new(env::current_exe().unwrap());
        command.env(IS_FRESH, "1").args(["--ignored", "--exact", &format!("harmless::{test}")]);
        let output = stdout_of(&mut command);
        return assert!(output.contains(" 1 passed;"), "{test} did not run:\n{output}");
    }
    let before = Report::now();
    let environment: Vec<_> = env::vars_os().collect();
    let _result = action();
    assert!(env::vars_os().eq(environment), "the environment changed");
    let after = Report::now();
    let traces = Traces {
        listed_on_a_gpu: !after.entries_of(process::id(), &before).is_empty(),
        holds_gpu_memory: after.memory_used > before.memory_used + DRIFT_BYTES,
        forked_init: libcuda::forked_init_status(),
        device_count: libcuda::device_count_status(),
    };
    assert_eq!(traces, expected);
}

/// A discovery that asked nothing would be harmless too.
fn answered_by(source: &str, machine: Machine) -> Machine {
    assert!(machine.gpus().iter().any(|gpu| gpu.view(source).is_some()), "{machine:#?}");
    machine
}

#[test]
#[ignore = "needs a GPU"]
fn discover_leaves_no_trace() {
    assert_leaves("discover_leaves_no_trace", NONE, || answered_by("nvml", gpufacts::discover()));
}

#[test]
#[ignore = "needs a GPU"]
fn workers_leave_no_trace() {
    assert_leaves("workers_leave_no_trace", NONE, || answered_by("cuda", every_source().run()));
}

/// The control: each check above can fail.
#[test]
#[ignore = "needs a GPU"]
fn a_context_leaves_every_trace() {
    let every_trace = Traces {
        listed_on_a_gpu: true,
        holds_gpu_memory: true,
        forked_init: NOT_INITIALIZED,
        device_count: SUCCESS,
    };
    assert_leaves("a_context_leaves_every_trace", every_trace, libcuda::create_context);
}
