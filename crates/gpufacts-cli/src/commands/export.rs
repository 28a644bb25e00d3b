//! `gpufacts export`.

use gpufacts::cluster::Export;
use serde_json::json;

use crate::{
    exit::{Exit, Failure, Outcome},
    options::Options,
    render::{json, output, sources},
};

/// Describe the GPUs to Slurm or Kubernetes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gpufacts export slurm > gres.conf
  gpufacts export slurm --from gpu07.json --node gpu07
  gpufacts export nfd > features.d/gpufacts")]
pub struct Args {
    /// The file to write
    #[arg(ignore_case = true)]
    format: Format,

    /// Slurm's name for the node [default: the short host name]
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Lines for Slurm's gres.conf
    Slurm,
    /// A feature file for Kubernetes' node-feature-discovery
    Nfd,
}

pub fn run(args: Args, options: &Options) -> Outcome {
    let (export, machine) = match (args.format, args.node.as_deref()) {
        (Format::Slurm, node) => {
            let machine = options.ask_for(Export::SLURM_PROPERTIES, false)?.machine();
            (Export::slurm(&machine, node)?, machine)
        }
        (Format::Nfd, None) => {
            let machine = options.ask_for(Export::NFD_PROPERTIES, false)?.machine();
            (Export::nfd(&machine), machine)
        }
        (Format::Nfd, Some(_)) => return Err(Failure::Input("--node is for slurm".to_owned())),
    };
    export.notes().iter().for_each(|note| output::note(&format!("note: {note}")));
    let exit = sources::report(&machine, export.gpu_count() > 0);
    if exit == Exit::CouldNotTell {
        // A file that says "no GPU" would take the node out of service on a guess.
        return Ok(exit);
    }
    if options.json {
        json::print(&json!({"lines": export.lines(), "notes": export.notes()}))?;
    } else {
        output::print(&export.to_string())?;
    }
    let is_refused =
        args.format == Format::Slurm && export.gpu_count() == 0 && !machine.gpus().is_empty();
    Ok(if is_refused { Exit::No } else { exit })
}
