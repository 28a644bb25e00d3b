//! `gpufacts topo`.

mod drawing;
mod matrix;
mod tree;

use std::path::PathBuf;

use gpufacts::{
    Gpu, Machine, Property,
    topology::{self, Link, Nic},
};
use serde_json::{Value as Json, json};

use crate::{
    exit::Outcome,
    options::Options,
    render::{json, output, picture, sources},
};

/// Show how the GPUs are linked to each other, to CPUs and to network cards
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gpufacts topo
  gpufacts topo --tree
  gpufacts topo --from lstopo.xml --svg node.svg")]
pub struct Args {
    /// Print the PCI tree in place of the matrix
    #[arg(long, conflicts_with = "json")]
    tree: bool,

    /// Write a picture of sockets, switches, GPUs, NICs and links
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

const SHOWN: [Property; 7] = [
    Property::INDEX,
    Property::NAME,
    Property::PCI_ADDRESS,
    Property::NUMA_NODE,
    Property::NUMA_MEMORY_NODE,
    Property::CPUS,
    Property::CPUS_ALLOWED,
];

/// Two GPUs by index, the lower first, and their link.
type Pair = (usize, usize, Link);

pub fn run(args: Args, options: &Options) -> Outcome {
    let machine = options.ask_for(topology::PROPERTIES.iter().chain(&SHOWN), false)?.machine();
    let gpus = machine.gpus();
    let pairs: Vec<Pair> = Link::among(gpus).collect();
    if let Some(path) = &args.svg {
        picture::save(path, &drawing::draw(&machine, &pairs))?;
    }
    if options.json {
        json::print(&to_json(&machine, &pairs))?;
    } else if args.tree {
        output::print(&tree::text(&tree::of(&machine)))?;
    } else if !gpus.is_empty() {
        output::print(&matrix::text(gpus, &pairs))?;
    }
    let in_doubt = pairs.iter().find(|pair| pair.2.may_miss_fabric());
    if let Some(why) = in_doubt.and_then(|pair| gpus[pair.0].fabric_links().err()) {
        output::note(&format!(
            "note: there may be links beside PCIe that no source could see: {why}"
        ));
    }
    Ok(sources::report(&machine, !gpus.is_empty()))
}

fn to_json(machine: &Machine, pairs: &[Pair]) -> Json {
    let link = |(a, b, link): &Pair| {
        json!({
            "a": a, "b": b, "kind": link.kind().ok(), "bandwidth": link.bandwidth().ok(),
            "count": link.count(), "switched": link.is_switched(), "basis": link.basis(),
            "pcie": link.pcie_route().ok(), "peer_access": link.peer_access().ok(),
        })
    };
    let gpu = |gpu: &Gpu| {
        let nearest = gpu
            .nearest_nics()
            .into_iter()
            .map(|(nic, kind)| json!({"name": nic.name(), "kind": kind}));
        let mut object = json::gpu(gpu, &SHOWN);
        object.insert("nearest_nics".to_owned(), nearest.collect());
        Json::from(object)
    };
    let nic = |nic: &Nic| {
        json!({
            "name": nic.name(), "pci.address": nic.pci_address().to_string(), "rdma": nic.is_rdma(),
            "numa.node": nic.place().numa_node(),
        })
    };
    json!({
        "links": pairs.iter().map(link).collect::<Json>(),
        "gpus": machine.gpus().iter().map(gpu).collect::<Json>(),
        "nics": machine.nics().iter().map(nic).collect::<Json>(),
    })
}
