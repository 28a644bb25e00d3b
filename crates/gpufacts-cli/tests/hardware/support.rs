//! Running the product and other programs.

use std::{
    env, fs,
    path::PathBuf,
    process::{Command, Output},
    thread,
};

use gpufacts::{Discovery, Gpu, Machine};
use serde_json::Value as Json;
use tempfile::TempDir;

pub fn binary() -> PathBuf {
    env::var_os("GPUFACTS_BIN").unwrap_or_else(|| env!("CARGO_BIN_EXE_gpufacts").into()).into()
}

/// A discovery that asks every source, in workers.
pub fn every_source() -> Discovery {
    Discovery::new().helper(binary()).all_sources(true)
}

/// Each GPU, followed by its partitions.
pub fn gpus_and_partitions(machine: &Machine) -> impl Iterator<Item = &Gpu> {
    machine.gpus().iter().flat_map(|gpu| std::iter::once(gpu).chain(gpu.partitions()))
}

/// The standard output of a command that must succeed.
pub fn stdout_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let (stdout, stderr) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
    assert!(status.success(), "{command:?}: {status}\n{stdout}\n{stderr}");
    stdout.into_owned()
}

pub fn gpufacts(arguments: &[&str]) -> String {
    stdout_of(Command::new(binary()).args(arguments))
}

/// The rows of `gpufacts query`.
pub fn query(properties: &str, options: &[&str]) -> Vec<Json> {
    serde_json::from_str(&gpufacts(&[&["query", properties, "--json"], options].concat())).unwrap()
}

/// A program built with `nvcc`, and deleted when dropped.
pub struct CudaProgram(TempDir);

impl CudaProgram {
    /// The ending of `file_name` tells `nvcc` whether there is device code.
    pub fn build(file_name: &str, source: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(file_name), source).unwrap();
        stdout_of(Command::new("nvcc").current_dir(&folder).args([file_name, "-o", "program"]));
        Self(folder)
    }

    pub fn command(&self) -> Command {
        Command::new(self.0.path().join("program"))
    }
}

/// Fails with every mismatch at once.
#[track_caller]
pub fn assert_none(mismatches: &[String]) {
    assert!(mismatches.is_empty(), "{} mismatches:\n{}", mismatches.len(), mismatches.join("\n"));
}

/// The command that runs the calling test in a child; `None` in that child.
pub fn this_test() -> Option<Command> {
    const IS_CHILD: &str = "GPUFACTS_TEST_CHILD";
    let mut command = Command::new(env::current_exe().unwrap());
    command.env(IS_CHILD, "1").args(["--ignored", "--exact", thread::current().name().unwrap()]);
    env::var_os(IS_CHILD).is_none().then_some(command)
}

/// Runs `body` in a child, so that the CUDA that it starts stays out of the other tests.
pub fn alone(body: impl FnOnce()) {
    match this_test() {
        Some(mut command) => assert!(stdout_of(&mut command).contains("1 passed")),
        None => body(),
    }
}
