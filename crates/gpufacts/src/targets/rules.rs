//! Which GPUs one target's code runs on, by the CUDA programming guide and LLVM's AMDGPU guide.

use super::target::{Gfx, Isa, Processor, Reach, Sm, Target};
use crate::Version;

/// Tegra chips, whose machine code is theirs alone.
const TEGRA: [u32; 7] = [32, 53, 62, 72, 87, 88, 110];

/// The chips that each generic target covers.
const GENERICS: [(Processor, &[u32]); 7] = [
    (Processor::Generic(9, None), &[0x900, 0x902, 0x904, 0x906, 0x909, 0x90c]),
    (Processor::Generic(9, Some(4)), &[0x940, 0x941, 0x942, 0x950]),
    (Processor::Generic(10, Some(1)), &[0x1010, 0x1011, 0x1012, 0x1013]),
    (Processor::Generic(10, Some(3)), &[0x1030, 0x1031, 0x1032, 0x1033, 0x1034, 0x1035, 0x1036]),
    (
        Processor::Generic(11, None),
        &[0x1100, 0x1101, 0x1102, 0x1103, 0x1150, 0x1151, 0x1152, 0x1153],
    ),
    (Processor::Generic(12, None), &[0x1200, 0x1201]),
    (Processor::Generic(12, Some(5)), &[0x1250, 0x1251]),
];

/// Whether `code` can run on `gpu`, given a driver that is new enough.
pub(super) fn fits(code: Target, gpu: Target) -> bool {
    match (code.0, gpu.0) {
        (Isa::Nvidia(code), Isa::Nvidia(gpu)) => fits_nvidia(code, gpu.number),
        (Isa::Amd(code), Isa::Amd(gpu)) => {
            let agree = |a: Option<bool>, b: Option<bool>| a.zip(b).is_none_or(|(a, b)| a == b);
            covers(code, gpu) && agree(code.xnack, gpu.xnack) && agree(code.sramecc, gpu.sramecc)
        }
        _ => false,
    }
}

fn fits_nvidia(code: Sm, gpu: u32) -> bool {
    // CUDA 12 called Thor sm_101.
    let [built, gpu] = [code.number, gpu].map(|sm| if sm == 101 { 110 } else { sm });
    let is_later_sibling = built / 10 == gpu / 10 && built <= gpu;
    match (code.reach, code.is_ptx) {
        (Reach::Chip, _) => built == gpu,
        (Reach::Family, _) => is_later_sibling,
        (Reach::Portable, true) => built <= gpu,
        (Reach::Portable, false) => {
            built == gpu || (is_later_sibling && !TEGRA.contains(&built) && !TEGRA.contains(&gpu))
        }
    }
}

/// Whether AMD's code is for this chip, whatever its modes.
pub(super) fn covers(code: Gfx, gpu: Gfx) -> bool {
    let is_member = |(generic, chips): &(Processor, &[u32])| {
        *generic == code.processor && chips.iter().any(|gfx| Processor::Chip(*gfx) == gpu.processor)
    };
    [gpu.processor, Processor::SpirV].contains(&code.processor) || GENERICS.iter().any(is_member)
}

/// The version of PTX that a CUDA release writes, which is also the newest that its driver reads.
pub(super) fn ptx_of(cuda: &Version) -> (u32, u32) {
    match (cuda.major(), cuda.minor()) {
        (..9, _) => (5, 0),
        (9, minor) => (6, minor),
        (10, minor) => (6, minor.saturating_add(3)),
        (12, minor @ 6..) => (8, minor - 1),
        (major, minor) => (major - 4, minor),
    }
}
