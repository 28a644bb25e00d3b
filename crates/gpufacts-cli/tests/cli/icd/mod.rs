//! Vulkan and OpenCL.

mod bad_drivers;
mod finding;
mod real_drivers;
mod synthetic;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use gpufacts::{Capture, Machine};

use crate::support::*;

const POCL: &str = "/etc/OpenCL/vendors/pocl.icd";

/// Debian's manifest of one of Mesa's drivers.
fn mesa(driver: &str) -> String {
    format!("/usr/share/vulkan/icd.d/{driver}_icd.{}.json", std::env::consts::ARCH)
}

fn manifest(library: &str) -> String {
    let icd = json!({"library_path": library, "api_version": "1.3.0"});
    json!({"file_format_version": "1.0.0", "ICD": icd}).to_string()
}

/// A machine with no GPU, and only the drivers that its settings name. Programs run in its folder.
struct Bench {
    machine: Installed,
    /// `NAME=value` words, in which `@` is the folder.
    settings: String,
}

impl Bench {
    fn new(settings: &str) -> Self {
        Self { machine: bare(), settings: settings.to_owned() }
    }

    fn write(&self, file: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.machine.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }
}

impl Host for Bench {
    fn program(&self, program: &Path) -> Command {
        let folder = self.machine.path();
        let settings = self.settings.replace('@', folder.to_str().unwrap());
        let mut command = self.machine.program(program);
        command.current_dir(folder).env("HOME", folder).env("PATH", "/usr/bin:/bin");
        command.envs(settings.split_whitespace().map(|word| word.split_once('=').unwrap()));
        command
    }
}

/// What every source says.
fn captured(host: &impl Host) -> Machine {
    Capture::from_bytes(host.run(&["capture", "--no-redact"]).exits(0).stdout.as_bytes())
        .unwrap()
        .machine()
}

fn sources(gpu: &gpufacts::Gpu) -> Vec<&str> {
    gpu.views().iter().map(|view| view.origin().source()).collect()
}
