//! `gpufacts diff`.

use crate::{exit::Outcome, options::Options};

/// To be written
#[derive(clap::Args)]
#[command(after_help = "gpufacts diff")]
pub struct Args {}

pub fn run(_: Args, _: &Options) -> Outcome {
    Ok(crate::exit::Exit::CouldNotTell)
}
