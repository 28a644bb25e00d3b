//! Which memory technology a chip is certain to have. One that was sold with several has none here.

use super::{amd, pci_ids};
use crate::{claim::Claims, property::key, value::MemoryTier};

use MemoryTier::{Gddr, Hbm};

/// Beside these, CDNA is HBM and RDNA's other cards are GDDR.
const TARGETS: &[(MemoryTier, &[&str])] = &[
    (Hbm, &["sm_60", "sm_70", "sm_80", "sm_90", "sm_100", "sm_103"]),
    (Gddr, &["sm_37", "sm_52", "sm_75", "sm_86", "sm_89", "sm_120"]),
    (Hbm, &["gfx900", "gfx904", "gfx906", "gfx1011"]),
    (Hbm, &["pvc", "pvc-vg"]),
    (Gddr, &["acm-g10", "acm-g11", "acm-g12", "bmg-g21", "bmg-g31"]),
];

/// Chips whose target also has other memory, by the start of their names in the PCI id database.
/// GK107, GK208, GM107, GM108, GP108, Oland and Cape Verde came with DDR3 or DDR4 too.
const CHIPS: &[(MemoryTier, &[&str])] = &[
    (Gddr, &["GK104", "GK110", "GP102", "GP104", "GP106", "GP107"]),
    (Hbm, &["Fiji", "Polaris 22"]),
    (Gddr, &["Tahiti", "Pitcairn", "Curacao", "Hawaii", "Tonga", "Ellesmere", "Baffin"]),
];

/// Claims the tier that follows from a GPU's architecture, chip and unified memory.
pub(crate) fn claim_tier(claims: &mut Claims) {
    let target = claims.get(key::ARCH_TARGET).unwrap_or_default();
    let amd = amd::Arch::of_target(&target);
    let unified = claims.get(key::MEMORY_UNIFIED);
    // MI300A's unified memory is HBM. Other APUs come before the targets, which an override of
    // ROCm's makes those of cards.
    let tier = if amd.is_some_and(amd::Arch::is_cdna) {
        Some(Hbm)
    } else if unified == Some(true) {
        return claims.derive(key::MEMORY_TIER, Ok(MemoryTier::Dram));
    } else {
        let chip = claims.get(key::PCI_VENDOR_ID).zip(claims.get(key::PCI_DEVICE_ID));
        let chip = chip.and_then(|(vendor, device)| pci_ids::name(vendor.get(), device.get()));
        let is_rdna_card = amd.is_some_and(|arch| arch.is_rdna() && arch.is_apu == Some(false));
        find(TARGETS, |name| name == target)
            .or(is_rdna_card.then_some(Gddr))
            .or_else(|| find(CHIPS, |start| chip.is_some_and(|name| name.starts_with(start))))
            .or(unified.map(|_| MemoryTier::Device))
    };
    if let Some(tier) = tier {
        claims.look_up(key::MEMORY_TIER, tier);
    }
}

fn find(table: &[(MemoryTier, &[&str])], fits: impl Fn(&str) -> bool) -> Option<MemoryTier> {
    table.iter().find(|row| row.1.iter().any(|name| fits(name))).map(|row| row.0)
}
