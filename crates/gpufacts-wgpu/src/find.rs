//! Which device of a machine an adapter is.

use std::fmt;

use gpufacts::{Gpu, Machine, PciAddress};
use wgpu::{AdapterInfo, Backend};

/// No device can be the adapter, or more than one can.
///
/// ```
/// use gpufacts_wgpu::AdapterExt;
/// let adapter = wgpu::AdapterInfo::new(wgpu::DeviceType::Cpu, wgpu::Backend::Vulkan);
/// let machine = gpufacts::Capture::sample("h100")?.machine();
/// assert!(!adapter.find_gpu(&machine).unwrap_err().is_ambiguous());
/// # Ok::<(), gpufacts::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FindError {
    adapter: String,
    candidates: Vec<String>,
}

impl FindError {
    /// Whether more than one device can be the adapter.
    pub fn is_ambiguous(&self) -> bool {
        !self.candidates.is_empty()
    }
}

impl fmt::Display for FindError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { adapter, candidates } = self;
        if self.is_ambiguous() {
            write!(f, "{adapter} is ambiguous: it could be {}", candidates.join(" or "))
        } else {
            write!(f, "{adapter} is none of the devices that were discovered")
        }
    }
}

impl std::error::Error for FindError {}

pub(crate) fn gpu<'m>(info: &AdapterInfo, machine: &'m Machine) -> Result<&'m Gpu, FindError> {
    // On DX12, wgpu gives every adapter the address of the first card with the same ids.
    let address: Option<PciAddress> =
        info.device_pci_bus_id.parse().ok().filter(|_| info.backend != Backend::Dx12);
    let at = |address| {
        let here = machine.devices().iter().filter(move |gpu| gpu.pci_address().ok() == address);
        here.filter(|gpu| has_ids(gpu, info)).collect::<Vec<_>>()
    };
    let candidates = match address.map(|address| at(Some(address))) {
        Some(found) if found.is_empty() => at(None),
        Some(found) => found,
        None => machine.devices().iter().filter(|gpu| has_ids(gpu, info)).collect(),
    };
    if let [gpu] = candidates[..] {
        return Ok(gpu);
    }
    let AdapterInfo { backend, name, vendor, device, .. } = info;
    let place = address.map_or("with no usable PCI address".into(), |at| format!("at {at}"));
    Err(FindError {
        adapter: format!("the {backend} adapter {name:?} ({vendor:04x}:{device:04x}, {place})"),
        candidates: candidates.iter().map(ToString::to_string).collect(),
    })
}

fn has_ids(gpu: &Gpu, info: &AdapterInfo) -> bool {
    // Metal has no ids, so any device that it lists is a candidate.
    if info.backend == Backend::Metal {
        return gpu.view("metal").is_some();
    }
    // OpenGL has no device id.
    let fits = |vendor: Option<i64>, device: Option<i64>| {
        vendor == Some(info.vendor.into())
            && (device == Some(info.device.into()) || info.backend == Backend::Gl)
    };
    let [vendor, device] =
        [gpu.pci_vendor_id(), gpu.pci_device_id()].map(|id| id.ok().map(|id| id.get().into()));
    // A device that is not on PCI has Vulkan's wider ids.
    let mut vulkan = gpu.views().iter().filter(|view| view.origin().source() == "vulkan");
    fits(vendor, device)
        || vulkan.any(|view| fits(view.attribute("vendor_id"), view.attribute("device_id")))
}
