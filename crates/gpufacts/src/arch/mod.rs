//! What is known of architectures and PCI ids without asking a driver.

pub(crate) mod amd;
pub(crate) mod intel;
pub(crate) mod memory;
pub(crate) mod nvidia;
pub(crate) mod pci_ids;
pub(crate) mod pcie;

use crate::{Vendor, claim::Claims};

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
