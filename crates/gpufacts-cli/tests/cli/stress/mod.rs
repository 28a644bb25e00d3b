//! Many threads, samples and GPUs, and input at the limits. Every machine and file is synthetic.

mod discoveries;
mod limits;
mod many_gpus;
mod names;
mod sampling;

use std::fs;

/// How many entries a process has in a folder of procfs, such as `fd` or `task`.
fn entries(pid: u32, folder: &str) -> usize {
    fs::read_dir(format!("/proc/{pid}/{folder}")).unwrap().count()
}
