//! What a source must provide.

use super::prelude::*;

/// A source's raw answers, and how they are collected, read and redacted.
pub(crate) trait Source: Sized {
    const INFO: Info;

    /// The installed drivers, each of which is asked apart from the others.
    #[cfg(feature = "probe")]
    fn drivers() -> Vec<Driver> {
        vec![Driver { file: None, vendor: Self::INFO.vendor }]
    }

    /// The only impure step. It records answers and error codes, and interprets nothing.
    #[cfg(feature = "probe")]
    fn collect(job: &Job, loader: &mut Loader) -> Result<Self, NotInstalled>;

    fn decode(&self, host: &Host) -> Report;

    fn redact(&mut self, redactor: &Redactor);
}

/// One driver of a source.
#[derive(Clone, Debug)]
pub(crate) struct Driver {
    pub file: Option<String>,
    /// Whose GPUs loading it may wake; `None` where that is not known.
    pub vendor: Option<Vendor>,
}

/// What the planner knows of a source before asking it.
pub(crate) struct Info {
    pub tier: Tier,
    /// The one vendor that it serves, if it is not for all.
    pub vendor: Option<Vendor>,
    /// The operating systems that it exists on, as Rust names them.
    pub systems: &'static [&'static str],
    /// What it is worth asking for, in groups so that sources can share them.
    pub offers: &'static [&'static [Property]],
    /// The variables that steer it, besides the masks of [`Api`](crate::Api). A capture
    /// records them. A star at the end stands for any text.
    pub variables: &'static [&'static str],
    /// Whether a hung GPU can keep it waiting. The others need no thread to keep a deadline.
    pub may_block: bool,
}

/// What asking costs, cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tier {
    /// Reads files; loads nothing.
    Files,
    /// Asks a kernel driver or a management library; initialises no compute runtime.
    Passive,
    Runtime,
}

impl Info {
    /// Files are always read, so such a source need offer nothing.
    pub const FILES: Self =
        Self { tier: Tier::Files, systems: &["linux"], may_block: false, ..Self::PASSIVE };
    pub const PASSIVE: Self = Self {
        tier: Tier::Passive,
        vendor: None,
        systems: &["linux", "windows"],
        offers: &[],
        variables: &[],
        may_block: true,
    };
    pub const RUNTIME: Self = Self { tier: Tier::Runtime, ..Self::PASSIVE };

    /// Whether it has anything to say of devices, and not only of the machine.
    pub fn lists_devices(&self) -> bool {
        let mut offers = self.offers.iter().copied().flatten();
        self.offers.is_empty() || offers.any(|property| !property.is_of_machine())
    }

    /// Whether it could tell `property` for a GPU of `vendor`, or of a vendor that is not known.
    pub fn answers(&self, property: Property, vendor: Option<Vendor>) -> bool {
        let serves = self.vendor.zip(vendor).is_none_or(|(own, asked)| own == asked);
        serves && self.offers.iter().any(|group| group.contains(&property))
    }
}
