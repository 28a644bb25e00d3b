//! `gpufacts list`, which is also what plain `gpufacts` does.

use gpufacts::{Gpu, Machine, Property};

use crate::{
    exit::Outcome,
    options::Options,
    render::{
        gpu_table, json, output, sources, table,
        text::{dim, safe},
    },
};

/// List the GPUs, one row each (the default)
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gpufacts list --all
  gpufacts list --from h100 --json")]
pub struct Args {
    /// Ask every source, and add software and display-only devices
    #[arg(long)]
    pub all: bool,
}

const FOOTER: [(&str, Property); 2] =
    [("NVIDIA driver", Property::NVIDIA_DRIVER_VERSION), ("CUDA", Property::CUDA_DRIVER_VERSION)];

/// Known without asking any source.
const NUMBERING: [Property; 3] = [Property::INDEX, Property::PARTITION_INDEX, Property::GPU_COUNT];

pub fn run(args: Args, options: &Options) -> Outcome {
    let needs = gpu_table::NEEDS.iter().copied().chain(FOOTER.map(|entry| entry.1));
    let machine = options.ask_for(needs.clone(), args.all)?.machine();
    let gpus = if args.all { machine.devices() } else { machine.gpus() };
    let holders = options.leases().map(|leases| leases.holders(&machine)).unwrap_or_default();
    let holder =
        |gpu: &Gpu| holders.iter().find(|held| held.0.label() == gpu.label()).map(|held| &held.1);
    if options.json {
        let mut properties: Vec<Property> = needs.chain(NUMBERING).collect();
        properties.sort();
        let add_lease = |gpu: &Gpu, object: &mut json::Object| {
            object.insert("lease".to_owned(), serde_json::json!(holder(gpu)));
        };
        json::print(&json::machine(&machine, gpus, &properties, &add_lease))?;
    } else if !gpus.is_empty() {
        let width = table::terminal_width();
        output::print(
            &(gpu_table::render(gpus, &|gpu| holder(gpu).map(safe), width)
                + &footer(&machine, width)),
        )?;
    }
    let exit = sources::report(&machine, !gpus.is_empty());
    if gpus.is_empty() {
        output::note("`gpufacts doctor` looks for a cause. `gpufacts --from h100` shows a sample.");
    }
    Ok(exit)
}

fn footer(machine: &Machine, width: Option<u16>) -> String {
    let versions: Vec<String> = FOOTER
        .iter()
        .filter_map(|(label, property)| Some(format!("{label} {}", machine.get(*property).ok()?)))
        .collect();
    if versions.is_empty() {
        return String::new();
    }
    format!("\n{}", table::wrapped(vec![vec![dim(versions.join(" · "))]], 0, width))
}
