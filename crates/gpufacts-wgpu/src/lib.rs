//! Finds a wgpu adapter's GPU in a [`Machine`], and gives its hardware capacities.
//!
//! wgpu's `Limits` are what the API allows and not what the hardware has, so none is used.
//!
//! ```
//! use gpufacts_wgpu::AdapterExt;
//! # let mut adapter = wgpu::AdapterInfo::new(wgpu::DeviceType::DiscreteGpu, wgpu::Backend::Vulkan);
//! # (adapter.vendor, adapter.device) = (0x10de, 0x2330);
//! // Or `gpufacts::discover()`.
//! let machine = gpufacts::Capture::sample("h100")?.machine();
//! assert_eq!(adapter.find_gpu(&machine)?.arch_target()?, "sm_90");
//! assert_eq!(adapter.topology_in(&machine)?.max_resident_warps(), Some(132 * 64));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod find;

pub use find::FindError;
use gpufacts::{
    Gpu, Machine, MemoryTier,
    capacity::{GpuProperties, GpuTopology},
};
use wgpu::{Adapter, AdapterInfo, Backend, DeviceType};

mod sealed {
    pub trait Info {
        fn info(&self) -> wgpu::AdapterInfo;
    }
}

impl sealed::Info for Adapter {
    fn info(&self) -> AdapterInfo {
        self.get_info()
    }
}

impl sealed::Info for AdapterInfo {
    fn info(&self) -> AdapterInfo {
        self.clone()
    }
}

impl AdapterExt for Adapter {}
impl AdapterExt for AdapterInfo {}

/// What gpufacts can tell of a [`wgpu::Adapter`], or of its [`wgpu::AdapterInfo`].
///
/// ```
/// use gpufacts_wgpu::AdapterExt;
/// let adapter = wgpu::AdapterInfo::new(wgpu::DeviceType::DiscreteGpu, wgpu::Backend::Vulkan);
/// assert_eq!(adapter.topology().compute_units(), None);
/// ```
pub trait AdapterExt: sealed::Info {
    /// The adapter's device: by PCI address, else by ids where only one device has them. Names
    /// and positions are never evidence.
    fn find_gpu<'m>(&self, machine: &'m Machine) -> Result<&'m Gpu, FindError> {
        find::gpu(&self.info(), machine)
    }

    /// What the adapter alone knows: the warp width, where it has only one subgroup size, and
    /// whether its memory is the host's.
    fn topology(&self) -> GpuTopology {
        let info = self.info();
        // OpenGL's device type is a guess from the adapter's name.
        let uses_host_memory = info.backend != Backend::Gl
            && matches!(info.device_type, DeviceType::IntegratedGpu | DeviceType::Cpu);
        let tier = if uses_host_memory { MemoryTier::Dram } else { MemoryTier::Device };
        // A limit bucket replaces the sizes with those of a class of adapters.
        let (least, most) = match info.limit_bucket {
            Some(bucket) => (bucket.raw_subgroup_min_size, bucket.raw_subgroup_max_size),
            None => (info.subgroup_min_size, info.subgroup_max_size),
        };
        let width = if least == most { least } else { 0 };
        GpuTopology::new(GpuProperties::new().warp_width(width).memory_tier(tier))
    }

    /// The topology of the adapter's GPU. The adapter supplies only what discovery left unknown.
    fn topology_in(&self, machine: &Machine) -> Result<GpuTopology, FindError> {
        let (gpu, own) = (self.find_gpu(machine)?, self.topology());
        let width = gpu.compute_warp_width().unwrap_or(own.warp_width().map_or(0, u32::from));
        let tier = gpu.memory_tier().unwrap_or(own.memory_tier());
        Ok(GpuTopology::new(GpuProperties::of(gpu).warp_width(width).memory_tier(tier)))
    }
}
