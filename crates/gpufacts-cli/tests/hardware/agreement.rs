//! Each fact that NVIDIA's own tools also give agrees with them.

use std::{
    collections::BTreeSet,
    io::{BufRead, BufReader},
    process::Stdio,
};

use gpufacts::{Basis, Gpu, Machine, Property, Vendor};
use serde_json::json;

use crate::{
    cuda_runtime,
    fact::Device,
    nvidia_smi::Report,
    support::{CudaProgram, assert_none, every_source, gpus_and_partitions, query},
};

fn find<'a>(machine: &'a Machine, uuid: &str) -> &'a Gpu {
    gpus_and_partitions(machine)
        .find(|gpu| gpu.uuid().is_ok_and(|ours| ours == uuid))
        .unwrap_or_else(|| panic!("{uuid} is missing from {machine:#?}"))
}

/// Checks that each fact is known, and that every claim on it agrees, believed or not.
fn disputed_claims(machine: &Machine, devices: &[Device]) -> Vec<String> {
    let mut mismatches = Vec::new();
    for device in devices {
        let gpu = find(machine, &device.uuid);
        let mut compared = 0;
        for (property, expected) in &device.facts {
            let mut dispute = |ours: String| {
                mismatches.push(format!("{gpu}: {property} should be {expected}, but {ours}"));
            };
            if let Err(why) = gpu.get(*property) {
                dispute(format!("is unknown: {why}"));
            }
            for (rank, claim) in gpu.claims(*property).iter().enumerate() {
                let (Ok(value), Some(basis)) = (claim.value(), claim.basis()) else { continue };
                // The PCI id database has its own names, which serve only where no driver answers.
                if rank > 0 && (*property, basis) == (Property::NAME, Basis::Table) {
                    continue;
                }
                compared += 1;
                if !expected.admits(&json!(value)) {
                    dispute(format!("{} says {} ({basis})", claim.origin(), json!(value)));
                }
            }
        }
        println!("{gpu}: compared {compared} claims on {} facts", device.facts.len());
    }
    mismatches
}

/// Asks for each fixed fact alone, so that it comes from the cheapest source that has it.
fn disputed_queries(devices: &[Device]) -> Vec<String> {
    let facts = devices.iter().flat_map(|device| &device.facts);
    let properties: BTreeSet<_> = facts.map(|fact| fact.0).filter(|p| !p.is_sampled()).collect();
    let mut mismatches = Vec::new();
    for property in properties {
        let columns = format!("uuid,{property}");
        let mut rows = query(&columns, &[]);
        if devices.iter().any(|device| device.uuid.starts_with("MIG-")) {
            rows.extend(query(&columns, &["--partitions"]));
        }
        for Device { uuid, facts } in devices {
            let row = rows.iter().find(|row| row["uuid"] == **uuid);
            let ours = json!(row.map(|row| &row[property.name()]));
            let disputed = facts.iter().filter(|fact| fact.0 == property && !fact.1.admits(&ours));
            mismatches.extend(disputed.map(|(_, expected)| {
                format!("{uuid}: {property} should be {expected}, but `query` says {ours}")
            }));
        }
    }
    mismatches
}

#[test]
#[ignore = "needs a GPU"]
fn every_claim_agrees_with_nvidia_smi() {
    let attempt = || {
        let before = Report::now();
        let machine = every_source().run();
        let devices = before.until(&Report::now());
        let nvidia = machine.gpus().iter().filter(|gpu| gpu.vendor() == Ok(Vendor::Nvidia));
        assert_eq!(nvidia.count(), devices.len(), "{machine:#?}");
        disputed_claims(&machine, &devices)
    };
    // A reading can leave its range between the tool's two runs, as when the GPU changes its
    // clocks. A wrong value is wrong each time.
    let mut mismatches = attempt();
    for _ in 0..2 {
        if !mismatches.is_empty() {
            println!("trying again after:\n{}", mismatches.join("\n"));
            mismatches = attempt();
        }
    }
    assert_none(&mismatches);
}

#[test]
#[ignore = "needs a GPU"]
fn every_claim_agrees_with_cuda_device_properties() {
    let machine = every_source().run();
    let mut mismatches = Vec::new();
    for device in cuda_runtime::devices() {
        let gpu = find(&machine, &device.uuid);
        for (name, expected) in &device.attributes {
            let ours = gpu.view("cuda").and_then(|view| view.attribute(name));
            if ours != Some(*expected) {
                mismatches.push(format!("{gpu}: {name} should be {expected}, but is {ours:?}"));
            }
        }
        mismatches.extend(disputed_claims(&machine, &[device.into()]));
    }
    assert_none(&mismatches);
}

#[test]
#[ignore = "needs a GPU"]
fn each_fact_asked_alone_agrees_with_both_tools() {
    let mut devices = Report::now().gpus;
    devices.extend(cuda_runtime::devices().into_iter().map(Device::from));
    assert_none(&disputed_queries(&devices));
}

#[test]
#[ignore = "needs a GPU"]
fn a_process_that_holds_memory_is_listed() {
    const HELD_MIB: u64 = 256;
    let uuid = cuda_runtime::devices().remove(0).uuid;
    let program = CudaProgram::build("main.cpp", include_str!("hold_memory.cpp"));
    let before = Report::now();
    let mut command = program.command();
    command.arg(HELD_MIB.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut holder = command.spawn().unwrap();
    let status = BufReader::new(holder.stdout.take().unwrap()).lines().next();
    let machine = every_source().run();
    let entries = Report::now().entries_of(holder.id(), &before);
    // Waiting closes its input, which ends it.
    holder.wait().unwrap();

    assert_eq!(status.unwrap().unwrap(), "cudaSuccess");
    let gpu = find(&machine, &uuid);
    let ours = gpu.processes().unwrap();
    let [(pid, Some(expected))] = entries[..] else {
        panic!("nvidia-smi lists {entries:?} for process {}; we list {ours:?}", holder.id())
    };
    let listed: Vec<_> = ours.iter().filter(|process| process.pid() == pid).collect();
    let [process] = listed[..] else { panic!("{pid} should be once in {ours:?}") };
    let held = process.memory().unwrap();
    assert!((held.get() as f64 - expected).abs() <= 1_048_576.0, "{process}, not {expected} bytes");
    assert!(held.get() >= HELD_MIB << 20 && gpu.memory_used().unwrap() >= held, "{gpu:?}");
    if pid == holder.id() {
        assert!(process.name().is_some_and(|name| name.ends_with("program")), "{process}");
    }
}
