//! How full a kernel keeps a GPU, and how to launch it.
//!
//! It needs no GPU. The words are CUDA's: a block is a work-group, a warp is a wave or sub-group,
//! and shared memory is LDS or SLM.
//!
//! ```
//! use gpufacts::occupancy::{Kernel, Model};
//! let (h100, kernel) = (Model::named("sm_90")?.with_units(132), Kernel::new(33).block(256));
//! assert_eq!(h100.occupancy(&kernel)?.occupancy(), 0.75);
//! assert_eq!(h100.occupancy(&kernel)?.resident_grid(), Some(792));
//! # Ok::<(), gpufacts::Error>(())
//! ```

mod advice;
mod amd;
mod budget;
mod excess;
mod intel;
mod kernel;
mod launch;
mod model;
mod nvidia;
mod result;

pub use advice::Advice;
pub use budget::Budget;
pub use excess::Excess;
pub use kernel::Kernel;
pub use launch::Launch;
pub use model::Model;
pub use result::{Occupancy, Resource, Unit};

/// What one unit gives a kernel at one block size: the answer of a vendor's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Fit {
    unit: Unit,
    warps_per_block: u32,
    max_warps: u32,
    /// The blocks that each [`Resource`] alone has room for, in that enum's order.
    room: [u32; 6],
    waves_per_simd: Option<u32>,
}

/// The room in a resource that a kernel does not use.
const UNLIMITED: u32 = u32::MAX;

/// How many of `each` fit in `pool`.
#[inline]
fn room(pool: u32, each: u32) -> u32 {
    pool.checked_div(each).unwrap_or(UNLIMITED)
}

impl Fit {
    #[inline]
    fn blocks(&self) -> u32 {
        self.room.into_iter().fold(UNLIMITED, u32::min)
    }
}
