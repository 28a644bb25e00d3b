//! The sources of facts. Each has a folder with what it asks and what the answers mean.

use serde::{Deserialize, Serialize};

#[cfg(feature = "probe")]
use crate::discovery::{Job, Loader, NotInstalled};
use crate::{
    Origin, Property, Status, Unknown, Vendor, View,
    capture::{Host, Redactor},
    claim::Claims,
};

macro_rules! sources {
    ($($name:literal => $module:ident::$source:ident,)*) => {
        /// Sources sort by how far they are believed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub(crate) enum SourceId {
            $(#[serde(rename = $name)] $source,)*
        }

        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub(crate) enum Answers {
            $(#[serde(rename = $name)] $source($module::$source),)*
        }

        impl SourceId {
            pub const ALL: &[Self] = &[$(Self::$source),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$source => $name,)* }
            }

            pub fn info(self) -> &'static Info {
                match self { $(Self::$source => &$module::$source::INFO,)* }
            }

            #[cfg(feature = "probe")]
            pub fn drivers(self) -> Vec<Driver> {
                match self { $(Self::$source => $module::$source::drivers(),)* }
            }

            #[cfg(feature = "probe")]
            pub fn collect(self, job: &Job, loader: &mut Loader) -> Result<Answers, NotInstalled> {
                match self {
                    $(Self::$source => $module::$source::collect(job, loader).map(Answers::$source),)*
                }
            }
        }

        impl Answers {
            pub fn decode(&self, host: &Host) -> Report {
                match self { $(Self::$source(answers) => answers.decode(host),)* }
            }

            pub fn redact(&mut self, redactor: &Redactor) {
                match self { $(Self::$source(answers) => answers.redact(redactor),)* }
            }
        }
    };
}

pub(crate) mod cuda;
mod cudart;
mod drm;
mod dxgi;
mod files;
pub(crate) mod hip;
pub(crate) mod hwloc;
mod icd;
mod kfd;
pub(crate) mod level_zero;
mod metal;
mod nvml;
mod opencl;
mod sockets;
mod tegra;
mod vulkan;

// Where two sources disagree, the earlier is believed.
sources! {
    "nvml" => nvml::Nvml,
    "drm" => drm::Drm,
    "kfd" => kfd::Kfd,
    "files" => files::Files,
    "tegra" => tegra::Tegra,
    "metal" => metal::Metal,
    "dxgi" => dxgi::Dxgi,
    "cuda" => cuda::Cuda,
    "hip" => hip::Hip,
    "level-zero" => level_zero::LevelZero,
    "opencl" => opencl::OpenCl,
    "vulkan" => vulkan::Vulkan,
    "cudart" => cudart::Cudart,
    "sockets" => sockets::Sockets,
    "hwloc" => hwloc::Hwloc,
}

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
    /// What it can tell, in groups so that sources can share them.
    pub offers: &'static [&'static [Property]],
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

impl SourceId {
    /// Whether a hung GPU can keep it waiting. The others need no thread to keep a deadline.
    pub fn may_block(self) -> bool {
        self == Self::Files || self.info().tier != Tier::Files
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|source| source.name() == name)
    }
}

impl Info {
    /// Whether it could tell `property` for a GPU of `vendor`, or of a vendor that is not known.
    pub fn answers(&self, property: Property, vendor: Option<Vendor>) -> bool {
        let serves = self.vendor.zip(vendor).is_none_or(|(own, asked)| own == asked);
        serves && self.offers.iter().any(|group| group.contains(&property))
    }
}

/// What one probe's answers mean.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub views: Vec<View>,
    pub machine: Claims,
    /// By PCI address.
    pub nics: Vec<crate::topology::Nic>,
    /// Why it lists no device, where it could not.
    pub problem: Option<Unknown>,
    /// What that problem means for every GPU of a vendor.
    pub verdict: Option<(Vendor, Status)>,
}

impl Report {
    pub fn failed(problem: Unknown) -> Self {
        Self { problem: Some(problem), ..Self::default() }
    }

    pub fn sign(&mut self, origin: &Origin) {
        self.machine.sign(origin);
        self.views.iter_mut().for_each(|view| view.sign(origin));
    }
}
