//! What each API sees under the current masks, worked out as its driver does and without starting
//! it. The masks are those that the [`Machine`] recorded, never this process's.
//!
//! ```
//! use gpufacts::{Api, visibility::{self, Visibility}};
//! let machine = gpufacts::Capture::sample("h100")?.machine();
//! let gpu = &machine.gpus()[0];
//! assert_eq!(Visibility::of(&machine, Api::Cuda).devices()?, [gpu]);
//! assert_eq!(visibility::pin(&machine, &[gpu])?["CUDA_VISIBLE_DEVICES"], gpu.uuid().ok());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod c_number;
mod cuda;
mod devices;
mod hint;
mod level_zero;
mod pin;
mod rocm;
mod step;
mod sycl;
mod sycl_filter;

use self::devices::{holds, same};
pub(crate) use self::pin::listed_together;
pub use self::{
    pin::pin,
    step::{Flaw, Rejected, Step},
    sycl_filter::SyclFilter,
};
use crate::{Api, Gpu, Machine, Property, Reason, Unknown};

/// What [`Visibility`] and [`pin`] need of a discovery. Add the ordinals to have CUDA asked for
/// an order that cannot be derived.
pub const PROPERTIES: &[Property] = &[
    Property::STATUS,
    Property::VENDOR,
    Property::UUID,
    Property::PCI_ADDRESS,
    Property::PARTITION_COUNT,
    Property::PARTITION_ENABLED,
];

impl Api {
    /// The variables that it reads, in the order that they apply.
    pub fn variables(self) -> &'static [&'static str] {
        match self {
            Self::Cuda => &[cuda::ORDER, cuda::MASK],
            Self::Hip => &[rocm::ROCR, rocm::HIP, cuda::MASK],
            Self::RocmOpenCl => &[rocm::ROCR, rocm::OPENCL],
            Self::LevelZero => &[level_zero::PCI_ORDER, level_zero::HIERARCHY, level_zero::MASK],
            Self::Sycl => &[sycl::SELECTOR],
        }
    }

    /// Those of its variables that hide devices.
    pub(crate) fn masks(self) -> impl Iterator<Item = &'static str> {
        let is_mask = |name: &&str| name.contains("VISIBLE") || name.contains("MASK");
        self.variables().iter().copied().filter(is_mask)
    }

    pub(crate) fn is_steered(self, machine: &Machine) -> bool {
        self.variables().iter().any(|name| machine.variable(name).is_some())
    }
}

/// What one API sees, and how that comes about.
///
/// ```
/// use gpufacts::{Api, visibility::Visibility};
/// let machine = gpufacts::Capture::sample("h100")?.machine();
/// let cuda = Visibility::of(&machine, Api::Cuda);
/// assert_eq!((cuda.count(), cuda.hidden()), (Ok(1), Ok(vec![])));
/// # Ok::<(), gpufacts::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Visibility<'m> {
    api: Api,
    steps: Vec<Step<'m>>,
    /// What it could list with no mask: partitions in place of their GPUs.
    candidates: Vec<&'m Gpu>,
    /// The candidates that the masks let through. The API may list fewer.
    allowed: Result<Vec<&'m Gpu>, Unknown>,
    devices: Result<Vec<&'m Gpu>, Unknown>,
    /// The count, where it is known though the devices are not.
    bare_count: Option<usize>,
    is_masked: bool,
    is_reported: bool,
}

impl<'m> Visibility<'m> {
    /// Applies the API's rules. Where its runtime was asked, that report is believed.
    pub fn of(machine: &'m Machine, api: Api) -> Self {
        let mut visibility = match api {
            Api::Cuda => cuda::derive(machine),
            Api::Hip | Api::RocmOpenCl => rocm::derive(machine, api),
            Api::LevelZero => level_zero::derive(machine),
            Api::Sycl => sycl::derive(machine),
        };
        if let Some(reported) = api.source().and_then(|source| devices::reported(machine, source)) {
            visibility.believe(machine, reported);
        } else if let Some(Err(silence)) =
            api.source().and_then(|one| devices::answer(machine, one))
        {
            for list in [&mut visibility.devices, &mut visibility.allowed] {
                if let Err(why) = list {
                    *why = Unknown::new(silence.reason(), format!("{why} ({api}: {silence})"));
                }
            }
        }
        visibility
    }

    /// Each API that has a device to list or to hide here.
    pub fn all(machine: &'m Machine) -> Vec<Self> {
        let is_present = |api: &Api| match api.vendor() {
            Some(vendor) => devices::of_vendor(machine, vendor).next().is_some(),
            None => api.is_steered(machine),
        };
        Api::ALL.iter().copied().filter(is_present).map(|api| Self::of(machine, api)).collect()
    }

    /// The API.
    pub fn api(&self) -> Api {
        self.api
    }

    /// The rules in the order that the driver applies them. The first gives what it starts from.
    pub fn steps(&self) -> &[Step<'m>] {
        &self.steps
    }

    /// The GPUs or partitions that it lists, by ordinal.
    pub fn devices(&self) -> Result<&[&'m Gpu], Unknown> {
        self.devices.as_deref().map_err(Clone::clone)
    }

    /// How many it lists, which may be known where their order is not.
    pub fn count(&self) -> Result<usize, Unknown> {
        self.devices().map(<[_]>::len).or_else(|why| self.bare_count.ok_or(why))
    }

    /// The GPUs or partitions that a mask takes from it.
    pub fn hidden(&self) -> Result<Vec<&'m Gpu>, Unknown> {
        if !self.is_masked {
            return Ok(Vec::new());
        }
        let allowed = self.allowed.as_ref().map_err(Clone::clone)?;
        Ok(self.candidates.iter().copied().filter(|gpu| !holds(allowed, gpu)).collect())
    }

    /// Whether [`devices`](Self::devices) is the runtime's own report, and not derived.
    pub fn is_reported(&self) -> bool {
        self.is_reported
    }

    /// What was probably meant, from the first step that has a hint.
    pub fn hint(&self) -> Option<&str> {
        self.steps.iter().find_map(Step::hint)
    }

    /// For CUDA, the code that the masks make `cuInit` return: 0, 100 (no device) or 101 (invalid).
    pub fn cu_init(&self) -> Option<u32> {
        let is_refused = self.steps.iter().flat_map(Step::rejected).any(Rejected::is_fatal);
        let count = self.count().ok().filter(|_| self.api == Api::Cuda)?;
        Some(match count {
            0 if is_refused => 101,
            0 => 100,
            _ => 0,
        })
    }

    /// The outcome of steps whose last leaves what the API lists.
    fn from_steps(
        api: Api,
        candidates: Vec<&'m Gpu>,
        steps: Vec<Step<'m>>,
        is_masked: bool,
    ) -> Self {
        let devices = steps.last().map_or(Ok(Vec::new()), |step| step.devices.clone());
        let allowed = devices.clone();
        Self {
            api,
            steps,
            candidates,
            allowed,
            devices,
            bare_count: None,
            is_masked,
            is_reported: false,
        }
    }

    fn believe(&mut self, machine: &'m Machine, reported: Vec<&'m Gpu>) {
        if self.is_masked && reported.iter().any(|gpu| devices::is_only_in_runtimes(machine, gpu)) {
            let why = undecided("only the runtime lists these devices, and only under the mask");
            self.steps.iter_mut().for_each(|step| step.forget(&why));
            self.allowed = Err(why);
        }
        // A runtime leaves devices out for reasons of its own, and that hides nothing.
        let fits = |allowed: &Vec<&Gpu>| reported.iter().all(|gpu| holds(allowed, gpu));
        if !self.allowed.as_ref().is_ok_and(fits) {
            let card = |gpu| devices::card_of(machine, gpu);
            let is_listed = |gpu: &&'m Gpu| match self.api {
                Api::Cuda => reported.iter().any(|listed| same(card(listed), card(gpu))),
                _ => reported.iter().any(|listed| same(listed, gpu) || same(listed, card(gpu))),
            };
            self.allowed = Ok(self.candidates.iter().copied().filter(is_listed).collect());
        }
        (self.devices, self.is_reported) = (Ok(reported), true);
    }
}

/// The reason for what only the runtime can settle.
fn undecided(why: impl Into<String>) -> Unknown {
    Unknown::new(Reason::NeedsWorker, why)
}
