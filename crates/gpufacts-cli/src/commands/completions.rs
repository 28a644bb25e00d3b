//! `gpufacts completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{
    Cli,
    exit::{Exit, Outcome},
    options::Options,
    render::output,
};

/// Print a shell's completions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gpufacts completions bash > ~/.local/share/bash-completion/completions/gpufacts
  gpufacts completions fish > ~/.config/fish/completions/gpufacts.fish")]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args, _: &Options) -> Outcome {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "gpufacts", &mut script);
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Answered)
}
