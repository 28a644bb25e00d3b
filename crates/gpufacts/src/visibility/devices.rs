//! What every API's rule needs to know of a machine.

use crate::{
    Gpu, Machine, Property, Reason, Status, Unknown, Vendor, View,
    property::key,
    sources::{SourceId, Tier},
    value::Typed,
};

pub(super) fn same(a: &Gpu, b: &Gpu) -> bool {
    std::ptr::eq(a, b)
}

pub(super) fn holds(list: &[&Gpu], gpu: &Gpu) -> bool {
    list.iter().any(|other| same(other, gpu))
}

pub(super) fn of_vendor(machine: &Machine, vendor: Vendor) -> impl Iterator<Item = &Gpu> {
    machine.gpus().iter().filter(move |gpu| gpu.claims.get(key::VENDOR) == Some(vendor))
}

/// The GPU of a partition, or the GPU itself.
pub(super) fn card_of<'m>(machine: &'m Machine, gpu: &'m Gpu) -> &'m Gpu {
    gpu.claims.get(key::INDEX).and_then(|at| machine.devices.get(at as usize)).unwrap_or(gpu)
}

pub(super) fn view(gpu: &Gpu, source: SourceId) -> Option<&View> {
    gpu.views.iter().find(|view| view.origin.source == Some(source))
}

pub(super) fn answer(machine: &Machine, source: SourceId) -> Option<Result<usize, &Unknown>> {
    let mut sources = machine.sources().iter();
    sources.find(|status| status.origin.source == Some(source)).map(|status| status.devices())
}

/// The status that it would have with no mask. Only masks make the merge itself claim `hidden`.
pub(super) fn unmasked_status(gpu: &Gpu) -> Option<Status> {
    let mut claims = gpu.claims(Property::STATUS).iter();
    claims.find_map(|claim| {
        let status = Status::from_value(claim.value().ok()?)?;
        (status != Status::Hidden || claim.origin.source.is_some()).then_some(status)
    })
}

/// Whether a driver in this process can open it, as far as is known. Others are not numbered.
pub(super) fn is_reachable(gpu: &Gpu) -> bool {
    matches!(unmasked_status(gpu), None | Some(Status::Ready | Status::Asleep))
}

pub(super) fn is_only_in_runtimes(machine: &Machine, gpu: &Gpu) -> bool {
    let mut sources = card_of(machine, gpu).views.iter().filter_map(|view| view.origin.source);
    sources.all(|source| source.info().tier == Tier::Runtime)
}

/// The devices that a runtime listed, by ordinal, where it answered and each is recognised.
pub(super) fn reported(machine: &Machine, source: SourceId) -> Option<Vec<&Gpu>> {
    let is_placed = machine.unattached.iter().all(|view| view.origin.source != Some(source));
    let has_answered =
        answer(machine, source)?.err().is_none_or(|why| why.reason() == Reason::Hidden);
    let all = machine.devices.iter().flat_map(Gpu::and_partitions);
    let mut listed: Vec<_> =
        all.filter_map(|gpu| Some((view(gpu, source)?.ordinal?, gpu))).collect();
    listed.sort_by_key(|entry| entry.0);
    let has_no_gap = (0..).zip(&listed).all(|(at, entry)| at == entry.0);
    (has_answered && is_placed && has_no_gap).then(|| listed.iter().map(|entry| entry.1).collect())
}
