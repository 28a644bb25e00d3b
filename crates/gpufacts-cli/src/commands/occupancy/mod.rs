//! `gpufacts occupancy`.

mod cases;
mod curves;
mod report;

use std::{num::NonZeroU64, path::PathBuf};

use gpufacts::{Bytes, occupancy::Kernel};

use crate::{
    exit::{Exit, Failure, Outcome},
    options::Options,
    render::{chart, json, output, picture, table},
};

/// As many as there are colours to tell them apart.
const MOST_CURVES: usize = picture::COLOURS.len();

/// Work out how full a kernel keeps a GPU, and what would help
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(after_help = "Bare sizes are bytes. On AMD, registers are VGPRs.

Examples:
  gpufacts occupancy --arch sm_90 --registers 33 --block 256
  gpufacts occupancy --arch 8.6,9.0,gfx942 --registers 64 --dynamic-shared 32KiB --svg curves.svg
  gpufacts occupancy kernels.cubin --kernel gemm --block 128")]
pub struct Args {
    /// A cubin, AMD code object, binary or `ptxas -v` log to take the kernels from
    file: Option<PathBuf>,

    /// Only the file's kernels whose names hold this text
    #[arg(long, value_name = "TEXT", requires = "file")]
    kernel: Option<String>,

    /// Architectures to compare [default: the file's, else the first GPU's]
    #[arg(long, value_name = "LIST")]
    arch: Vec<String>,

    /// One of this machine's GPUs or partitions
    #[arg(long)]
    gpu: Option<String>,

    /// Registers a thread
    #[arg(long, value_name = "N", required_unless_present = "file")]
    registers: Option<u32>,

    /// Threads a block [default: the best]
    #[arg(long, value_name = "N")]
    block: Option<u32>,

    /// Shared memory that the kernel declares
    #[arg(long, value_name = "SIZE", value_parser = size)]
    static_shared: Option<Bytes>,

    /// Shared memory that the launch adds
    #[arg(long, value_name = "SIZE", value_parser = size)]
    dynamic_shared: Option<Bytes>,

    /// Barriers that a block uses [default: 1]
    #[arg(long, value_name = "N")]
    barriers: Option<u32>,

    /// NVIDIA's preferred shared-memory carveout
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    carveout: Option<u32>,

    /// AMD's SGPRs a wave
    #[arg(long, value_name = "N")]
    scalar_registers: Option<u32>,

    /// RDNA's wave size, or Intel's sub-group size [default: 32]
    #[arg(long, value_name = "N", visible_alias = "wave")]
    warp_width: Option<u32>,

    /// Keep a block within one RDNA CU, and not a WGP
    #[arg(long)]
    cu_mode: bool,

    /// The SMs, CUs or Xe cores of a GPU that --arch names
    #[arg(long, value_name = "N")]
    units: Option<u32>,

    /// Plan a grid for this many items
    #[arg(long, value_name = "N")]
    items: Option<NonZeroU64>,

    /// Give the registers and shared memory that keep this occupancy
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    budget: Option<u32>,

    /// Write the curves as a picture
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

fn size(text: &str) -> Result<Bytes, gpufacts::Error> {
    text.trim().parse().map(Bytes::new).or_else(|_| text.parse())
}

fn percent(text: &str) -> Result<u32, &'static str> {
    let number = text.trim().trim_end_matches('%').trim().parse().ok();
    number.filter(|number| *number <= 100).ok_or("expected a percentage from 0 to 100")
}

impl Args {
    /// The kernel, with each figure that was given in place of its own.
    fn applied_to(&self, kernel: Kernel) -> Kernel {
        fn set<T>(kernel: Kernel, value: Option<T>, setter: fn(Kernel, T) -> Kernel) -> Kernel {
            value.into_iter().fold(kernel, setter)
        }
        let kernel = set(kernel, self.registers, Kernel::registers);
        let kernel = set(kernel, self.block, Kernel::block);
        let kernel = set(kernel, self.static_shared, Kernel::static_shared);
        let kernel = set(kernel, self.dynamic_shared, Kernel::dynamic_shared);
        let kernel = set(kernel, self.barriers, Kernel::barriers);
        let kernel = set(kernel, self.carveout, Kernel::carveout);
        let kernel = set(kernel, self.scalar_registers, Kernel::scalar_registers);
        let kernel = set(kernel, self.warp_width, Kernel::warp_width);
        set(kernel, self.cu_mode.then_some(true), Kernel::cu_mode)
    }
}

pub fn run(args: Args, options: &Options) -> Outcome {
    let cases = cases::gather(&args, options)?;
    let rows = cases.into_iter().map(|case| report::Row::new(case, &args));
    let rows = rows.collect::<Result<Vec<_>, _>>()?;
    let charts = (rows.len() <= MOST_CURVES).then(|| curves::charts(&rows));
    let too_many = format!(
        "curves are drawn for up to {MOST_CURVES} rows; narrow them with --kernel or --arch"
    );
    if let Some(path) = &args.svg {
        let charts = charts.as_ref().ok_or_else(|| Failure::Input(too_many.clone()))?;
        picture::save(path, &chart::picture("Occupancy", charts))?;
    }
    if options.json {
        json::print(&match &rows[..] {
            [row] if args.file.is_none() => row.to_json(),
            _ => rows.iter().map(report::Row::to_json).collect(),
        })?;
    } else {
        let width = table::terminal_width();
        let curves: String = charts.iter().flatten().map(|chart| chart.text(width)).collect();
        output::print(&(report::text(&rows, width) + &curves))?;
        if charts.is_none() {
            output::note(&format!("note: {too_many}"));
        }
    }
    Ok(Exit::Answered)
}
