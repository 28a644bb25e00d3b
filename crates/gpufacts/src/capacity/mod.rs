//! The capacities of one GPU, as a small value to plan with.
//!
//! ```
//! use gpufacts::{MemoryTier, capacity::GpuTopology};
//! let machine = gpufacts::Capture::sample("h100")?.machine();
//! let topology = GpuTopology::of(&machine.gpus()[0]);
//! assert_eq!(topology.max_resident_warps(), Some(132 * 64));
//! assert_eq!(topology.memory_tier(), MemoryTier::Hbm);
//! # Ok::<(), gpufacts::Error>(())
//! ```

mod properties;
mod topology;

pub use properties::GpuProperties;
pub use topology::{Epoch, GpuTopology};
