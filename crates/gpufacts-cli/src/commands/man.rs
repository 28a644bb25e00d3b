//! `gpufacts man`.

use std::{fs, io, path::PathBuf};

use clap::CommandFactory;

use crate::{
    Cli,
    exit::{Exit, Failure, Outcome},
    options::Options,
};

/// Print the manual page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gpufacts man | man -l -
  gpufacts man ~/.local/share/man/man1")]
pub struct Args {
    /// Where to write gpufacts.1 and the commands' pages
    folder: Option<PathBuf>,
}

pub fn run(args: Args, _: &Options) -> Outcome {
    match &args.folder {
        Some(folder) => fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
            .map_err(|error| Failure::Input(format!("cannot write to {folder:?}: {error}")))?,
        None => clap_mangen::Man::new(Cli::command()).render(&mut io::stdout())?,
    }
    Ok(Exit::Answered)
}
