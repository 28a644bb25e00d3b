//! What the PCI tree says of any vendor's device.

use super::{Device, Files, link};
use crate::{
    CpuList, Kind, Status, Unknown, View,
    arch::pci_ids,
    capture::{Host, sane_text},
    property::key,
};

/// Drivers that only hold a device for a virtual machine.
const PLACEHOLDER_DRIVERS: [&str; 3] = ["vfio-pci", "pci-stub", "pciback"];

pub(super) fn view(device: &Device, files: &Files, host: &Host) -> View {
    let mut view = device.vendor().map(View::of_vendor).unwrap_or_default();
    view.set_address(device.address.parse().map_err(|_| Unknown::implausible(&device.address)));
    device.render_node.into_iter().for_each(|node| view.set_render_node(node));
    identify(&mut view, device);
    link::describe(&mut view, device);
    locate(&mut view, device, host);
    view.claims.derive(key::STATUS, status(device, files));
    let driver = device.driver.as_deref().ok_or_else(|| Unknown::unsupported("no driver is bound"));
    view.claims.report(key::DRIVER_NAME, driver.clone().and_then(sane_text));
    let version =
        driver.ok().and_then(|name| files.system.get(&format!("sys/module/{name}/version")));
    if let Some(Ok(version)) = version.map(|text| text.parse()) {
        view.claims.report(key::DRIVER_VERSION, Ok(version));
    }
    view
}

fn identify(view: &mut View, device: &Device) {
    let [Some(vendor_id), device_id] = device.pci_ids() else { return };
    view.set_pci_ids(vendor_id.into(), device_id.unwrap_or_default().into());
    if let Some(name) = device_id.and_then(|device_id| pci_ids::name(vendor_id, device_id)) {
        view.claims.look_up(key::NAME, name.to_owned());
    }
    if pci_ids::is_display_only(vendor_id, device_id) {
        view.claims.look_up(key::KIND, Kind::Display);
    }
    if let [Some(maker), Some(board)] =
        device.ids("PCI_SUBSYS_ID", ["subsystem_vendor", "subsystem_device"])
        && maker.get() != 0
    {
        view.claims.report(key::PCI_SUBSYSTEM_VENDOR_ID, Ok(maker));
        view.claims.report(key::PCI_SUBSYSTEM_DEVICE_ID, Ok(board));
    }
}

/// Finds the nearest NUMA node that has CPUs.
fn locate(view: &mut View, device: &Device, host: &Host) {
    let local: Option<CpuList> = device
        .parse("local_cpulist")
        .or_else(|| CpuList::from_mask(device.text("local_cpus")?))
        .filter(|cpus: &CpuList| !cpus.is_empty());
    let with_cpus: Vec<(u32, CpuList)> =
        host.numa_nodes.iter().filter_map(|(number, node)| Some((*number, node.cpus()?))).collect();
    // sysfs gives -1 where the firmware does not say.
    let reported: Option<u32> = device.parse("numa_node");
    let has_cpus = |number| with_cpus.is_empty() || with_cpus.iter().any(|node| node.0 == number);
    let is_local = |node: &&(u32, CpuList)| match &local {
        Some(local) => node.1.iter().any(|cpu| local.contains(cpu)),
        None => true,
    };
    let near: Vec<u32> = with_cpus.iter().filter(is_local).map(|node| node.0).collect();
    match (reported, &near[..]) {
        (Some(node), _) if has_cpus(node) => view.claims.report(key::NUMA_NODE, Ok(node)),
        (_, [only]) => view.claims.derive(key::NUMA_NODE, Ok(*only)),
        _ => view
            .claims
            .report(key::NUMA_NODE, Err(Unknown::unsupported("the firmware names no node"))),
    }
    let node = view.claims.get(key::NUMA_NODE);
    match (with_cpus.into_iter().find(|(number, _)| Some(*number) == node), local) {
        (Some((_, cpus)), _) | (None, Some(cpus)) => view.claims.report(key::CPUS, Ok(cpus)),
        (None, None) => {}
    }
}

fn status(device: &Device, files: &Files) -> Result<Status, Unknown> {
    if device.driver.as_deref().is_none_or(|driver| PLACEHOLDER_DRIVERS.contains(&driver)) {
        return Ok(Status::NoDriver);
    }
    if device.asleep {
        return Ok(Status::Asleep);
    }
    let nodes = files
        .nodes
        .as_ref()
        .ok_or_else(|| Unknown::unsupported("there is no dev/ in which to check for access"))?;
    let obstacle = |node: &String| nodes.get(node)?.obstacle();
    Ok(device.nodes().iter().find_map(obstacle).unwrap_or(Status::Ready))
}
