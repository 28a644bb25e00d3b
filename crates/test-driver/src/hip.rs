//! A device as HIP shows it.

use serde::{Deserialize, Serialize};

/// The name under which the stand-in is installed, for a scenario that has such devices.
pub(crate) const SONAME: &str = "libamdhip64.so.6";

/// A synthetic HIP device. It has no files of its own in the scenario's tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HipDevice {
    /// The board's name.
    pub name: String,
    /// The target, with its features.
    pub target: String,
    /// The text in the UUID's 16 bytes.
    pub uuid: String,
    /// The PCI address.
    pub bus_id: String,
    /// CUs or, on RDNA, WGPs.
    pub multiprocessors: i32,
    /// The lanes of a wave.
    pub warp_size: i32,
    /// The total memory in bytes.
    pub memory: u64,
}

impl HipDevice {
    /// A Radeon RX 7900 XTX, whose 96 CUs HIP counts as 48.
    pub fn rx_7900_xtx() -> Self {
        Self {
            name: "Radeon RX 7900 XTX".to_owned(),
            target: "gfx1100".to_owned(),
            uuid: "0a1b2c3d4e5f6789".to_owned(),
            bus_id: "0000:03:00.0".to_owned(),
            multiprocessors: 48,
            warp_size: 32,
            memory: 24 << 30,
        }
    }
}
