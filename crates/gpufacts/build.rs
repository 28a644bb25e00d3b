//! Cuts the PCI id database down to the makers of display chips.
//!
//! The result is a flat index and plain text: the `pci-ids` crate's own tables are full of pointers, which the
//! loader would relocate at every start.

const VENDORS: [u16; 12] = [
    0x1002, 0x1013, 0x102b, 0x10de, 0x1234, 0x1414, 0x15ad, 0x19e5, 0x1a03, 0x1af4, 0x1b36, 0x8086,
];
const INTEL_GRAPHICS: [&str; 9] =
    ["Graphics", "Arc", "DG1", "DG2", "Iris", "GPU", "Ponte Vecchio", "Battlemage", "ATS-M"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut devices = std::collections::BTreeMap::new();
    for vendor in pci_ids::Vendors::iter().filter(|vendor| VENDORS.contains(&vendor.id())) {
        for device in vendor.devices() {
            let name = device.name();
            if vendor.id() != 0x8086 || INTEL_GRAPHICS.iter().any(|word| name.contains(word)) {
                devices.insert((vendor.id(), device.id()), name);
            }
        }
    }
    let (mut index, mut names) = (Vec::new(), String::new());
    for ((vendor, device), name) in devices {
        index.extend([vendor, device].map(u16::to_be_bytes).as_flattened());
        index.extend(u32::try_from(names.len())?.to_be_bytes());
        names.extend([name, "\n"]);
    }
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out.join("pci_index.bin"), index)?;
    std::fs::write(out.join("pci_names.txt"), names)?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
