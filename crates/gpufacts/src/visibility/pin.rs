//! The masks that give a child chosen GPUs.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Api, cuda,
    devices::{self, card_of, holds, same},
    level_zero, rocm, sycl,
};
use crate::{Error, ErrorKind, Gpu, Machine, Vendor, property::key, sources::SourceId};

type Variables = BTreeMap<&'static str, Option<String>>;

/// No driver has such a device. Unlike an empty value, it survives every shell and OS.
const NONE: &str = "-1";

/// The variables to set (`Some`) and to unset (`None`) so that a child sees these GPUs or
/// partitions of the machine, in this order, and none of its others.
///
/// They replace the current masks. Devices are named by UUID where the API allows. Level Zero
/// keeps its own order, and a GPU that no API with a mask lists gives no variable.
///
/// It fails where no mask can say it: for a GPU that the child could not open, or a MIG instance
/// together with devices that CUDA would not list beside it.
pub fn pin(
    machine: &Machine,
    gpus: &[&Gpu],
) -> Result<BTreeMap<&'static str, Option<String>>, Error> {
    let mut chosen = Vec::new();
    for gpu in gpus {
        let mut all = machine.devices.iter().flat_map(Gpu::and_partitions);
        let own = all.find(|own| own.label() == gpu.label() && own.id() == gpu.id());
        let own = own.ok_or_else(|| {
            Error::new(ErrorKind::NoSuchDevice, format!("{gpu} is not of this machine"))
        })?;
        let overlaps = |other: &&Gpu| {
            same(own, other)
                || same(card_of(machine, own), other)
                || same(own, card_of(machine, other))
        };
        if chosen.iter().any(overlaps) {
            return Err(Error::invalid(format!("{gpu} is named twice")));
        }
        chosen.push(own);
    }
    let of = |vendor| -> Vec<&Gpu> {
        let is_made = |gpu: &&Gpu| gpu.computes() && gpu.claims.get(key::VENDOR) == Some(vendor);
        chosen.iter().copied().filter(is_made).collect()
    };
    let mut variables = Variables::new();
    nvidia(machine, &of(Vendor::Nvidia), &mut variables)?;
    amd(machine, &of(Vendor::Amd), &mut variables)?;
    intel(machine, &of(Vendor::Intel), &mut variables)?;
    // Its numbers would now mean other devices. A choice of backend can stay.
    let has_numbers = |selector: &str| selector.contains(|c: char| c.is_ascii_digit());
    if !variables.is_empty() && machine.variable(sycl::SELECTOR).is_some_and(has_numbers) {
        variables.insert(sycl::SELECTOR, None);
    }
    Ok(variables)
}

fn list(entries: impl IntoIterator<Item = impl ToString>) -> Option<String> {
    let entries: Vec<String> = entries.into_iter().map(|entry| entry.to_string()).collect();
    Some(if entries.is_empty() { NONE.to_owned() } else { entries.join(",") })
}

fn cannot(gpu: &Gpu, why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, format!("no mask gives a child {gpu}: {why}"))
}

fn check_reachable(gpus: &[&Gpu]) -> Result<(), Error> {
    let unreachable = gpus.iter().find(|gpu| !devices::is_reachable(gpu));
    match unreachable.and_then(|gpu| Some((gpu, devices::unmasked_status(gpu)?))) {
        Some((gpu, status)) => {
            let message = format!("a child could not open {gpu}: its status is {status}");
            Err(Error::new(ErrorKind::Hidden, message))
        }
        None => Ok(()),
    }
}

/// Those of these MIG instances that one process can have: from driver 570 on, one in each GPU
/// instance, and before that only one.
pub(crate) fn listed_together<'m>(machine: &Machine, instances: &[&'m Gpu]) -> Vec<&'m Gpu> {
    let is_recent = machine.nvidia_driver_version().is_ok_and(|version| version.major() >= 570);
    let mut seen = BTreeSet::new();
    let is_first = |gpu: &&Gpu| {
        let id =
            devices::view(gpu, SourceId::Nvml).and_then(|view| view.attribute("gpu_instance_id"));
        seen.insert(is_recent.then(|| (gpu.index().ok(), id)))
    };
    instances.iter().copied().filter(is_first).collect()
}

fn nvidia(machine: &Machine, chosen: &[&Gpu], variables: &mut Variables) -> Result<(), Error> {
    check_reachable(chosen)?;
    let cards = cuda::cards(machine);
    let chosen: Vec<&Gpu> =
        chosen.iter().copied().filter(|gpu| holds(&cards, card_of(machine, gpu))).collect();
    if cards.is_empty() {
        return Ok(());
    }
    if let Some(gpu) = chosen.iter().find(|gpu| cuda::is_divided(gpu)) {
        return Err(cannot(gpu, "it is in MIG mode, so choose one of its instances"));
    }
    let instances: Vec<&Gpu> = chosen.iter().copied().filter(|gpu| gpu.is_partition()).collect();
    if let Some(gpu) =
        instances.first().filter(|_| listed_together(machine, &instances).len() < chosen.len())
    {
        return Err(cannot(gpu, "in MIG mode CUDA would not list the others beside it"));
    }
    if machine.variable(cuda::ORDER).is_some_and(|order| !cuda::ORDERS.contains(&order)) {
        variables.insert(cuda::ORDER, None);
    }
    let uuid = |gpu: &&Gpu| {
        let own = gpu.claims.get(key::UUID)?;
        let twins = cards.iter().filter(|card| card.claims.get(key::UUID).as_ref() == Some(&own));
        (twins.count() <= 1).then_some(own)
    };
    // CUDA takes no mixture of UUIDs and indexes.
    let mask = match chosen.iter().map(uuid).collect::<Option<Vec<_>>>() {
        Some(uuids) => list(uuids),
        None => {
            let index = |gpu: &&Gpu| match cuda::doubt(machine, &cards, true) {
                Some(why) => Err(cannot(gpu, why)),
                None => cards
                    .iter()
                    .position(|card| same(card, gpu))
                    .ok_or_else(|| cannot(gpu, "it has no UUID")),
            };
            variables.insert(cuda::ORDER, Some(cuda::BY_BUS.to_owned()));
            list(chosen.iter().map(index).collect::<Result<Vec<_>, _>>()?)
        }
    };
    variables.insert(cuda::MASK, mask);
    Ok(())
}

fn amd(machine: &Machine, chosen: &[&Gpu], variables: &mut Variables) -> Result<(), Error> {
    let units: Vec<&Gpu> = chosen.iter().flat_map(|gpu| gpu.partitions_or_self()).collect();
    check_reachable(&units)?;
    let Some(agents) = rocm::agents(machine) else {
        return amd_without_kfd(machine, chosen, variables);
    };
    if agents.is_empty() {
        return Ok(());
    }
    let entry = |gpu: &&Gpu| {
        let index = agents.iter().position(|agent| same(agent.gpu, gpu))?;
        let is_own =
            |uuid: &String| agents.iter().filter(|a| a.uuid.as_ref() == Some(uuid)).count() == 1;
        Some(agents[index].uuid.clone().filter(is_own).unwrap_or_else(|| index.to_string()))
    };
    let entries: Vec<String> = units.iter().filter_map(entry).collect();
    // Without a mask of its own, HIP would read the one that is meant for CUDA.
    let is_mixed = variables.entry(cuda::MASK).or_default().is_some();
    variables.insert(rocm::HIP, list(0..entries.len()).filter(|_| is_mixed));
    variables.insert(rocm::OPENCL, None);
    variables.insert(rocm::ROCR, list(entries));
    Ok(())
}

/// Where there is no KFD, as on Windows, only HIP's own numbers can be used.
fn amd_without_kfd(
    machine: &Machine,
    chosen: &[&Gpu],
    variables: &mut Variables,
) -> Result<(), Error> {
    let listed = devices::reported(machine, SourceId::Hip).unwrap_or_default();
    if listed.is_empty() {
        return Ok(());
    }
    if let Some(gpu) = chosen.first().filter(|_| rocm::upper_mask(machine, Api::Hip).is_some()) {
        return Err(cannot(gpu, "its number without the current mask is not known"));
    }
    let indexes = chosen.iter().filter_map(|gpu| listed.iter().position(|one| same(one, gpu)));
    variables.insert(rocm::HIP, list(indexes));
    Ok(())
}

fn intel(machine: &Machine, chosen: &[&Gpu], variables: &mut Variables) -> Result<(), Error> {
    check_reachable(chosen)?;
    let cards = level_zero::cards(machine, false);
    let Some(first) = cards.first() else { return Ok(()) };
    let is_unnumbered = |gpu: &&&Gpu| {
        level_zero::mask(machine).is_some() && devices::is_only_in_runtimes(machine, gpu)
    };
    if let Some(gpu) = chosen.iter().find(is_unnumbered) {
        return Err(cannot(gpu, "its number without the current mask is not known"));
    }
    if cards
        .iter()
        .any(|card| level_zero::is_integrated(card.gpu) != level_zero::is_integrated(first.gpu))
    {
        variables.insert(level_zero::PCI_ORDER, None);
    }
    let place = |gpu: &&Gpu| {
        let card = cards.iter().position(|card| same(card.gpu, card_of(machine, gpu)))?;
        Some((card, level_zero::tile_number(gpu)))
    };
    let places: Vec<(usize, Option<u32>)> = chosen.iter().filter_map(place).collect();
    let flat_index = |(card, tile): &(usize, Option<u32>)| {
        let before: Option<u32> = cards[..*card].iter().map(|card| card.tiles).sum();
        Some(before? + tile.or((cards[*card].tiles == Some(1)).then_some(0))?)
    };
    let (hierarchy, mask) = match places.iter().map(flat_index).collect::<Option<Vec<_>>>() {
        Some(indexes) => ("FLAT", list(indexes)),
        None => {
            let shares_card =
                |place: &&(usize, _)| places.iter().filter(|p| p.0 == place.0).count() > 1;
            if let Some((card, _)) = places.iter().find(shares_card) {
                return Err(cannot(cards[*card].gpu, "its tiles would be one device here"));
            }
            let entry = |(card, tile): &(usize, Option<u32>)| {
                tile.map_or(card.to_string(), |tile| format!("{card}.{tile}"))
            };
            ("COMPOSITE", list(places.iter().map(entry)))
        }
    };
    if !places.is_empty() && cards.iter().any(|card| card.tiles != Some(1)) {
        variables.insert(level_zero::HIERARCHY, Some(hierarchy.to_owned()));
    }
    variables.insert(level_zero::MASK, mask);
    Ok(())
}
