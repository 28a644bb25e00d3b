//! `query --every` holds no more after many samples than after a few.
//!
//! `GPUFACTS_TEST_SAMPLES=100000` makes a longer run, and `--nocapture` shows the sizes.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    process::Stdio,
};

use super::entries;
use crate::support::*;

/// By then the allocator has its arenas, and the threads their stacks.
const WARM_UP: usize = 300;
/// The heap still settles, by up to 300 KiB, over the first ten thousand samples.
const SLACK_KIB: u64 = 512;

fn kib(pid: u32, field: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let value = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    value.trim_end_matches("kB").trim().parse().unwrap()
}

fn stays_flat(host: &impl Host, query: &[&str], row: &str, samples: usize) {
    let samples = env::var("GPUFACTS_TEST_SAMPLES").map_or(samples, |n| n.parse().unwrap());
    let mut command = host.command();
    command.args(["query", "--every", "1us"]).args(query).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let pid = child.id();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let [(start, heap_at_start), (end, heap_at_end)] = [WARM_UP, samples].map(|count| {
        (0..count).for_each(|_| assert_eq!(lines.next().unwrap().unwrap(), row));
        (kib(pid, "VmRSS:"), kib(pid, "RssAnon:"))
    });
    let held = ["fd", "task"].map(|folder| entries(pid, folder));
    drop(lines);
    assert!(child.wait().unwrap().success());

    println!("{samples} samples: {start} to {end} KiB, {heap_at_start} to {heap_at_end} anonymous");
    assert!(heap_at_end <= heap_at_start + SLACK_KIB, "{heap_at_start} KiB grew to {heap_at_end}");
    // A sample that is under way has a few of its own.
    assert!(held.iter().all(|count| *count < 32), "descriptors and threads: {held:?}");
}

#[test]
#[ignore = "slow: takes 10,000 samples"]
fn sampling_files_holds_memory_flat() {
    let machine = h100().install();
    let root = machine.root();
    let query = ["name", "--json", "--root", root.to_str().unwrap()];
    stays_flat(&machine, &query, &json!([{"name": H100}]).to_string(), 10_000);
}

#[test]
#[ignore = "slow: starts a worker for each of 1,500 samples"]
fn sampling_a_driver_holds_memory_flat() {
    stays_flat(&h100().install(), &["index,power.limit", "--no-header"], "0,700.0", 1500);
}
