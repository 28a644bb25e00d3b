//! What is known of architectures and PCI ids without asking a driver.

pub(crate) mod amd;
pub(crate) mod intel;
pub(crate) mod memory;
pub(crate) mod nvidia;
pub(crate) mod pci_ids;
pub(crate) mod pcie;

use crate::{Property, Vendor, claim::Claims};

/// What follows from a target, for AMD's chips as for NVIDIA's.
pub(crate) const OFFERS: &[Property] = &[
    Property::ARCH_TARGET,
    Property::ARCH_FAMILY,
    Property::KIND,
    Property::MEMORY_UNIFIED,
    Property::COMPUTE_WARP_WIDTH,
    Property::COMPUTE_THREADS_PER_BLOCK,
    Property::COMPUTE_THREADS_PER_UNIT,
    Property::COMPUTE_REGISTERS_PER_UNIT,
    Property::SHARED_MEMORY_PER_BLOCK,
    Property::SHARED_MEMORY_PER_BLOCK_OPTIN,
    Property::SHARED_MEMORY_PER_UNIT,
    Property::FP64,
    Property::FP16,
    Property::INT8,
    Property::MMA,
    Property::BF16,
    Property::TF32,
    Property::ASYNC_COPY,
    Property::FP8,
    Property::TMA,
    Property::CLUSTERS,
    Property::FP4,
];

/// Claims all that the tables know of a chip.
pub(crate) fn claim_by_pci_id(claims: &mut Claims, vendor: Vendor, device_id: u16) {
    match vendor {
        Vendor::Amd => amd::claim_by_pci_id(claims, device_id),
        Vendor::Intel => intel::claim_by_pci_id(claims, device_id),
        Vendor::Nvidia => {
            let arch = pci_ids::name(0x10de, device_id).and_then(nvidia::Arch::of_chip);
            arch.into_iter().for_each(|arch| arch.claim_by_chip(claims));
        }
        _ => {}
    }
}
