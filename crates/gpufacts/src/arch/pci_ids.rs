//! Names from the PCI ID Project's database, and the chips that only drive a screen.

/// Sorted records of four big-endian bytes each: vendor and device id, then where the name starts.
static INDEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/pci_index.bin"));
/// One name a line.
static NAMES: &str = include_str!(concat!(env!("OUT_DIR"), "/pci_names.txt"));

/// The database's name, which is the chip's followed by the products' in brackets:
/// `GH100 [H100 SXM5 80GB]`.
pub(crate) fn name(vendor_id: u16, device_id: u16) -> Option<&'static str> {
    let (records, _) = INDEX.as_chunks::<8>();
    let ids = u32::from(vendor_id) << 16 | u32::from(device_id);
    let at =
        records.binary_search_by_key(&ids, |record| (u64::from_be_bytes(*record) >> 32) as u32);
    let start = u64::from_be_bytes(records[at.ok()?]) as u32;
    NAMES.get(start as usize..)?.lines().next()
}

/// Whether it is a management controller's or a hypervisor's display adapter.
pub(crate) fn is_display_only(vendor_id: u16, device_id: Option<u16>) -> bool {
    const MAKERS: [u16; 14] = [
        0x1013, // Cirrus Logic
        0x102b, // Matrox
        0x1234, // QEMU
        0x1414, // Hyper-V and WSL
        0x15ad, // VMware
        0x18ca, // XGI
        0x19e5, // Huawei iBMC
        0x1a03, // ASPEED
        0x1ab8, // Parallels
        0x1ae0, // Google Compute Engine
        0x1af4, // virtio
        0x1b36, // QXL
        0x1d0f, // Amazon EC2
        0x80ee, // VirtualBox
    ];
    let is_ati_server_chip = vendor_id == 0x1002 && matches!(device_id, Some(0x4752 | 0x515e));
    MAKERS.contains(&vendor_id) || is_ati_server_chip
}
