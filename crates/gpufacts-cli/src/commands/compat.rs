//! `gpufacts compat`.

use std::path::PathBuf;

use gpufacts::{
    Version,
    binary::{self, Code},
    targets::{Compatibility, Format, Platform, Target, Verdict},
};
use serde_json::json;

use crate::{
    exit::{Exit, Outcome},
    options::Options,
    render::{
        json, output, sources, table,
        text::{dim, safe},
    },
};

/// Say whether a binary or a list of targets runs: native, JIT or no
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("code").required(true))]
#[command(after_help = "Examples:
  gpufacts compat libtorch_cuda.so
  gpufacts compat --targets '8.0 9.0+PTX' --arch sm_120
  gpufacts compat --targets compute_121 --toolkit 13.2")]
pub struct Args {
    /// An executable, library, cubin, fat binary or AMD code object
    #[arg(group = "code")]
    binary: Option<PathBuf>,

    /// Targets such as sm_90a, 8.6+PTX, compute_80 or gfx90a:xnack-
    #[arg(long, group = "code", value_name = "LIST")]
    targets: Option<String>,

    /// Architectures to judge in place of this machine's GPUs
    #[arg(long, value_name = "LIST")]
    arch: Vec<String>,

    /// The CUDA version that compiled the targets
    #[arg(long, value_name = "VERSION", conflicts_with = "binary")]
    toolkit: Option<Version>,

    /// The newest CUDA version that the driver supports [default: this machine's, or any]
    #[arg(long, value_name = "VERSION")]
    driver: Option<Version>,
}

struct Row {
    /// The GPU's label, where it is one of the machine's.
    gpu: Option<String>,
    arch: Target,
    answer: Compatibility,
}

pub fn run(args: Args, options: &Options) -> Outcome {
    let code = args.binary.as_ref().map(binary::code).transpose()?;
    let targets = args.targets.as_deref().map(Target::list).transpose()?.unwrap_or_default();
    let judge = |gpu, platform: Platform| {
        let platform = args.driver.iter().cloned().fold(platform, Platform::with_cuda_driver);
        let answer = match &code {
            Some(code) => platform.runs_code(code),
            None => platform.runs(&targets, args.toolkit.as_ref()),
        };
        Row { gpu, arch: platform.target(), answer }
    };

    let (mut rows, mut is_unsure) = (Vec::new(), false);
    if args.arch.is_empty() {
        let machine = options.ask_for(Platform::PROPERTIES, false)?.machine();
        is_unsure = sources::report(&machine, false) == Exit::CouldNotTell;
        for gpu in machine.gpus() {
            match Platform::of(gpu) {
                Ok(platform) => rows.push(judge(Some(gpu.label()), platform)),
                Err(error) => output::note(&format!("note: {error}")),
            }
        }
        if rows.is_empty() {
            output::note("There is no GPU to judge; name an architecture with --arch.");
        }
    } else {
        let named = Target::list(&args.arch.join(","))?;
        rows.extend(named.into_iter().map(|arch| judge(None, Platform::new(arch))));
    }

    if options.json {
        json::print(&rows.iter().map(|row| row.to_json(code.as_ref(), &targets)).collect())?;
    } else {
        output::print(&text(&rows, code.as_ref()))?;
    }
    // A laptop's iGPU of another vendor does not fail a CUDA build.
    let built = code.as_ref().map_or(&targets[..], Code::targets);
    rows.retain(|row| built.iter().any(|target| target.vendor() == row.arch.vendor()));
    Ok(match rows.iter().map(|row| row.answer.verdict()).max() {
        Some(Verdict::Native | Verdict::Jit) => Exit::Answered,
        None if is_unsure => Exit::CouldNotTell,
        _ => Exit::No,
    })
}

impl Row {
    fn to_json(&self, code: Option<&Code>, listed: &[Target]) -> serde_json::Value {
        json!({
            "gpu": self.gpu,
            "arch": self.arch.to_string(),
            "verdict": self.answer.verdict(),
            "reason": self.answer.reason(),
            "target": self.answer.target().map(|target| target.to_string()),
            "targets": Format::Plain.entries(code.map_or(listed, Code::targets)),
        })
    }
}

fn text(rows: &[Row], code: Option<&Code>) -> String {
    let width = table::terminal_width();
    let holds = code.map(|code| vec![dim(format!("Holds {}", Format::Plain.join(code.targets())))]);
    let cells = |row: &Row| {
        let verdict = console::style(row.answer.verdict());
        let verdict = match row.answer.verdict() {
            Verdict::Native => verdict.green(),
            Verdict::Jit => verdict.yellow(),
            _ => verdict.red(),
        };
        let gpu = row.gpu.as_ref().map(|label| format!("GPU {label}, ")).unwrap_or_default();
        vec![format!("{gpu}{}: {verdict}", row.arch), safe(row.answer.reason())]
    };
    let parts = [holds.into_iter().collect::<Vec<_>>(), rows.iter().map(cells).collect()];
    parts
        .into_iter()
        .filter(|rows| !rows.is_empty())
        .map(|rows| table::wrapped(rows, 0, width))
        .collect()
}
