//! What is known of architectures and PCI ids without asking a driver.

pub(crate) mod nvidia;
pub(crate) mod pci_ids;
