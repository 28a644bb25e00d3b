//! Places that are known without asking a driver.

use super::{Device, Location, MemoryKind};

impl Location {
    /// Memory whose place its owner states, as DLPack does.
    pub fn new(kind: MemoryKind, device: Device) -> Self {
        Self { kind: Some(kind), device: Some(device) }
    }
}
