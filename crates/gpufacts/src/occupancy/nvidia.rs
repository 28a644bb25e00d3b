//! How an SM shares itself out among blocks.

use super::{Fit, Kernel, UNLIMITED, Unit, room};
use crate::{
    Bytes, Gpu, Unknown,
    arch::nvidia::{Arch, WARP_WIDTH},
};

pub(super) const MAX_REGISTERS: u32 = 255;
pub(super) const MAX_BARRIERS: u32 = 16;

/// An SM's limits. Registers are counted for one lane of one warp scheduler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sm {
    pub number: u32,
    warps: u32,
    blocks: u32,
    schedulers: u32,
    registers: u32,
    registers_per_block: u32,
    /// From Volta on, NVIDIA's calculator admits a 256th register, which no compiler gives.
    registers_per_thread: u32,
    /// Barriers an SM, where they can run out.
    barriers: Option<u32>,
    shared: u32,
    pub shared_per_block: u32,
    /// What the driver adds to each block's shared memory.
    reserved: u32,
    /// One less than the power of two in which shared memory is allocated.
    shared_mask: u32,
    /// The sizes that the shared part of the L1 cache can have.
    carveouts_kib: &'static [u32],
}

impl Sm {
    /// The table's limits, or the driver's where it gave them.
    pub fn new(arch: &Arch, gpu: Option<&Gpu>) -> Self {
        let count = |get: fn(&Gpu) -> Result<u32, Unknown>, table| {
            gpu.and_then(|gpu| get(gpu).ok()).map_or(table, |count| count.clamp(1, 1 << 20))
        };
        let bytes = |get: fn(&Gpu) -> Result<Bytes, Unknown>, kib: u32| {
            gpu.and_then(|gpu| get(gpu).ok()).map_or(kib << 10, |b| b.get().min(1 << 24) as u32)
        };
        let schedulers = if arch.sm == 60 { 2 } else { 4 };
        let blocks = count(Gpu::compute_blocks_per_unit, arch.blocks);
        let (shared, reserved) = (
            bytes(Gpu::shared_memory_per_unit, arch.shared_kib),
            if arch.sm < 80 { 0 } else { 1024 },
        );
        Self {
            number: arch.sm,
            warps: count(Gpu::compute_threads_per_unit, arch.threads).div_ceil(WARP_WIDTH),
            blocks,
            schedulers,
            registers: count(Gpu::compute_registers_per_unit, arch.registers)
                / (WARP_WIDTH * schedulers),
            registers_per_block: count(Gpu::compute_registers_per_block, arch.registers_per_block)
                / (WARP_WIDTH * 4),
            registers_per_thread: MAX_REGISTERS + u32::from(arch.sm >= 70),
            barriers: match arch.sm {
                ..90 => None,
                90 | 100 => Some(2 * blocks),
                _ => Some(blocks),
            },
            shared,
            shared_per_block: bytes(Gpu::shared_memory_per_block_optin, arch.shared_kib_optin)
                .min(shared.saturating_sub(reserved)),
            reserved,
            shared_mask: if arch.sm < 80 { 255 } else { 127 },
            carveouts_kib: match arch.sm {
                ..70 => &[],
                75 => &[32],
                70..80 => &[0, 8, 16, 32, 64],
                _ => &[0, 8, 16, 32, 64, 100, 132, 164, 196, 228],
            },
        }
    }

    #[inline]
    pub fn fit(&self, kernel: &Kernel, block: u32) -> Fit {
        let warps = block.div_ceil(WARP_WIDTH);
        let barriers = match kernel.barriers {
            0..=MAX_BARRIERS => self.barriers.map_or(UNLIMITED, |pool| room(pool, kernel.barriers)),
            _ => 0,
        };
        Fit {
            unit: Unit::Sm,
            warps_per_block: warps,
            max_warps: self.warps,
            room: [
                room(self.warps, warps),
                self.by_registers(kernel.registers, warps),
                UNLIMITED,
                self.by_shared(kernel),
                self.blocks,
                barriers,
            ],
            waves_per_simd: None,
        }
    }

    /// A warp's registers come in eights a thread, all from one scheduler's file. A block must
    /// also fit with its warps rounded up to four.
    #[inline]
    fn by_registers(&self, registers: u32, warps: u32) -> u32 {
        if registers > self.registers_per_thread {
            return 0;
        }
        match registers.next_multiple_of(8) {
            0 => UNLIMITED,
            each if each.saturating_mul(warps.div_ceil(4)) > self.registers_per_block => 0,
            each => room(self.registers / each * self.schedulers, warps),
        }
    }

    /// The most registers a thread with which one block fits.
    pub fn most_registers(&self, warps: u32) -> u32 {
        let in_file = room(self.registers, warps.div_ceil(self.schedulers));
        (in_file.min(room(self.registers_per_block, warps.div_ceil(4))) & !7).min(MAX_REGISTERS)
    }

    /// A carveout grows to the next size that the SM has, and until one block fits.
    #[inline]
    fn by_shared(&self, kernel: &Kernel) -> u32 {
        let Some(bytes) = kernel.shared_within(self.shared_per_block) else { return 0 };
        let each = (bytes + self.reserved + self.shared_mask) & !self.shared_mask;
        let carved = kernel.carveout.and_then(|percent| {
            let least = each.max(self.shared * percent / 100);
            self.carveouts_kib.iter().map(|kib| kib << 10).find(|size| *size >= least)
        });
        room(carved.map_or(self.shared, |size| size.min(self.shared)), each)
    }
}
