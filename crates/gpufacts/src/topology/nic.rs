//! Network cards, and which are near a GPU.

use super::{LinkKind, Place};
use crate::{Gpu, Machine, PciAddress};

/// One PCI function of a network card.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Nic {
    pub(crate) name: String,
    pub(crate) address: PciAddress,
    pub(crate) is_rdma: bool,
    pub(crate) place: Place,
}

impl Nic {
    /// Its RDMA name, such as `mlx5_0`, else its interface's, else its address.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its PCI address.
    pub fn pci_address(&self) -> PciAddress {
        self.address
    }

    /// Whether it is an InfiniBand, RoCE or similar device.
    pub fn is_rdma(&self) -> bool {
        self.is_rdma
    }

    /// Where it is attached.
    pub fn place(&self) -> &Place {
        &self.place
    }
}

impl Machine {
    /// The network cards by PCI address, where [`PROPERTIES`](super::PROPERTIES) were asked for.
    pub fn nics(&self) -> &[Nic] {
        &self.shared.nics
    }
}

impl Gpu {
    /// The network cards with the shortest known route to it. Where the machine has RDMA cards,
    /// only those count.
    pub fn nearest_nics(&self) -> Vec<(&Nic, LinkKind)> {
        let (all, place) = (&self.shared.nics, Place::of(self));
        let has_rdma = all.iter().any(Nic::is_rdma);
        let counted = all.iter().filter(|nic| nic.is_rdma == has_rdma);
        let mut routes: Vec<_> =
            counted.filter_map(|nic| Some((nic, place.route_to(&nic.place)?))).collect();
        let shortest = routes.iter().map(|route| route.1).min();
        routes.retain(|route| Some(route.1) == shortest);
        routes
    }
}
