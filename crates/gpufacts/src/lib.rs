//! Says which GPUs a machine has and what each can do, without disturbing them.
//!
//! ```
//! let machine = gpufacts::discover();
//! for gpu in machine.gpus() {
//!     println!("{gpu}: {:?} free", gpu.memory_free().ok());
//! }
//! ```
//!
//! Discovery creates no context, initialises no compute runtime in your process and leaves a
//! sleeping GPU asleep. Nothing is guessed: each accessor of a [`Gpu`] gives a value or an
//! [`Unknown`] that says why there is none, and [`Gpu::claims`] says who claimed what.
//!
//! - [`Discovery`] asks for chosen properties only, which is faster, and sets deadlines.
//! - [`enable_workers`] runs drivers in child processes, so that their crashes are not yours.
//! - [`Capture`] saves a machine, or opens a saved one; every answer is the same on it.
//! - [`Property`] lists all that can be known, and [`Filter`] tests it.
//! - [`runtime`] sets the current device, and has guards and queues.

// Without probing, the constructors of raw answers have no caller.
#![cfg_attr(not(feature = "probe"), allow(dead_code))]

mod api;
mod arch;
pub mod binary;
pub mod capacity;
mod capture;
mod claim;
pub mod cluster;
#[cfg(feature = "probe")]
mod discovery;
pub mod doctor;
mod error;
mod filter;
mod gpu;
#[cfg(all(test, feature = "probe", target_os = "linux"))]
mod header_check;
mod intel_info;
mod lookup;
mod machine;
mod merge;
pub mod occupancy;
mod property;
mod raw;
#[cfg(feature = "probe")]
pub mod runtime;
pub mod select;
mod source_status;
mod sources;
#[cfg(feature = "probe")]
mod system;
pub mod targets;
mod text;
pub mod topology;
mod value;
mod view;
pub mod visibility;

pub use api::Api;
pub use capture::Capture;
pub use claim::{Basis, Claim, Origin, Reason, Unknown};
#[cfg(feature = "probe")]
pub use discovery::{Discovery, discover, enable_workers};
pub use error::{Error, ErrorKind};
pub use filter::Filter;
pub use gpu::Gpu;
pub use machine::Machine;
pub use property::Property;
pub use source_status::{SourceState, SourceStatus};
pub use value::{
    Bytes, BytesPerSecond, Celsius, ComputeMode, ConfidentialCompute, CpuList, CpuSocket, Hertz,
    Kind, MemoryTier, PciAddress, PciId, Percent, Process, Status, Value, ValueType, Vendor,
    Version, Watts,
};
pub use view::View;
