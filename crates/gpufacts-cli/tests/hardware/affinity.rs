//! Affinity and NVLinks against `nvidia-smi`.

use std::process::Command;

use serde_json::Value as Json;

use crate::support::{query, stdout_of};

fn nvidia_smi(arguments: &[&str]) -> String {
    stdout_of(Command::new("nvidia-smi").args(arguments))
}

/// The rows of the GPUs that NVML lists.
fn rows(properties: &str) -> Vec<Json> {
    let mut rows = query(&format!("nvml.index,{properties}"), &[]);
    rows.retain(|row| !row["nvml.index"].is_null());
    assert!(!rows.is_empty());
    rows
}

#[test]
#[ignore = "needs a GPU"]
fn affinity_is_that_of_nvidia_smi() {
    let matrix = nvidia_smi(&["topo", "-m"]);
    for row in rows("cpus,cpus.allowed,numa.node,numa.memory_node") {
        let name = format!("GPU{}\t", row["nvml.index"]);
        let line = matrix.lines().find(|line| line.starts_with(&name)).expect(&matrix);
        let cells: Vec<&str> = line.split_whitespace().collect();
        let [.., cpus, node, memory_node] = cells[..] else { panic!("{matrix}") };
        // The tool leaves out the CPUs that a cpuset withholds.
        assert!(row["cpus"] == cpus || row["cpus.allowed"] == cpus, "{row}\n{matrix}");
        assert!(row["cpus.allowed"].is_string(), "{row}");
        assert_eq!(row["numa.node"].as_u64(), node.parse().ok(), "{matrix}");
        assert_eq!(row["numa.memory_node"].as_u64(), memory_node.parse().ok(), "{matrix}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn active_links_are_those_of_nvidia_smi() {
    for row in rows("fabric.links") {
        let status = nvidia_smi(&["nvlink", "-s", "-i", &row["nvml.index"].to_string()]);
        let active = status.lines().filter(|line| line.trim_end().ends_with("GB/s")).count();
        assert_eq!(row["fabric.links"], active, "{status}");
    }
}
