//! Doctor, topology and visibility.

use gpufacts::{
    Api, Discovery,
    topology::{self, Link},
    visibility::{self, Visibility},
};
use pyo3::prelude::*;

use crate::{
    ask::subject,
    convert::{Answer, Parsed, Whole, each, record, text},
    gpu::wrap,
    machine::Machine,
};

/// Says what keeps GPUs from being used. `expect` is how many should be usable.
#[pyfunction]
#[pyo3(signature = (machine=None, *, expect=None))]
pub fn doctor<'py>(
    py: Python<'py>,
    machine: Option<Bound<'py, Machine>>,
    expect: Option<Whole<usize>>,
) -> Answer<'py> {
    let machine = subject(py, machine, gpufacts::doctor::discovery())?;
    let capture = machine.get().capture();
    let found = py.detach(|| gpufacts::doctor::diagnose(capture));
    let found = expect.into_iter().fold(found, |found, count| found.expecting(count.0));
    let findings = each(found.findings(), |finding| {
        record!(
            py,
            Finding {
                code: text(finding.code()),
                severity: text(finding.severity()),
                gpus: finding.gpus(),
                cause: finding.cause(),
                evidence: finding.evidence(),
                fix: finding.fix(),
            }
        )
    })?;
    record!(
        py,
        Diagnosis {
            healthy: found.is_healthy(),
            complete: found.is_complete(),
            present: found.present(),
            usable: found.usable(),
            findings: findings,
        }
    )
}

/// The link of each pair of GPUs, and the network cards.
#[pyfunction]
#[pyo3(signature = (machine=None))]
pub fn topo<'py>(py: Python<'py>, machine: Option<Bound<'py, Machine>>) -> Answer<'py> {
    let machine = subject(py, machine, Discovery::new().need(topology::PROPERTIES))?;
    let gpus = machine.get().facts().gpus();
    let links = each(py.detach(|| Link::among(gpus).collect::<Vec<_>>()), |(a, b, link)| {
        record!(
            py,
            Link {
                a: a,
                b: b,
                kind: link.kind().ok().map(text),
                bandwidth: link.bandwidth().ok().map(|rate| rate.get()),
                count: link.count(),
                switched: link.is_switched(),
                basis: link.basis().map(text),
                pcie: link.pcie_route().ok().map(text),
                peer_access: link.peer_access().ok(),
            }
        )
    })?;
    let nics = each(machine.get().facts().nics(), |nic| {
        record!(
            py,
            Nic {
                name: nic.name(),
                pci_address: text(nic.pci_address()),
                rdma: nic.is_rdma(),
                numa_node: nic.place().numa_node(),
            }
        )
    })?;
    let nearest = |gpu: &gpufacts::Gpu| {
        each(gpu.nearest_nics(), |(nic, kind)| {
            record!(py, NearNic { name: nic.name(), kind: text(kind) })
        })
    };
    record!(
        py,
        Topology {
            gpus: wrap(&machine, gpus),
            links: links,
            nics: nics,
            nearest_nics: gpus.iter().map(nearest).collect::<PyResult<Vec<_>>>()?,
        }
    )
}

/// What an API sees under the masks, step by step.
#[pyfunction]
#[pyo3(signature = (api=Parsed(Api::Cuda), *, machine=None))]
#[pyo3(text_signature = "(api='cuda', *, machine=None)")]
pub fn visible<'py>(
    py: Python<'py>,
    api: Parsed<Api>,
    machine: Option<Bound<'py, Machine>>,
) -> Answer<'py> {
    let discovery = Discovery::new().need(visibility::PROPERTIES).all_sources(true);
    let machine = subject(py, machine, discovery)?;
    let seen = Visibility::of(machine.get().facts(), api.0);
    let wrap = |gpus: &[&gpufacts::Gpu]| wrap(&machine, gpus.iter().copied());
    let steps = each(seen.steps(), |step| {
        let rejected = each(step.rejected(), |entry| {
            record!(
                py,
                RejectedEntry {
                    position: entry.position(),
                    entry: entry.entry(),
                    flaw: text(entry.flaw()),
                    ends_list: entry.ends_list(),
                    fatal: entry.is_fatal(),
                    text: text(entry),
                }
            )
        })?;
        record!(
            py,
            Step {
                variable: step.variable(),
                value: step.value(),
                rule: step.rule(),
                devices: step.devices().ok().map(wrap),
                rejected: rejected,
            }
        )
    })?;
    record!(
        py,
        Visibility {
            api: text(api.0),
            devices: seen.devices().ok().map(wrap),
            hidden: seen.hidden().as_deref().ok().map(wrap),
            detail: seen.devices().err().map(text),
            hint: seen.hint(),
            steps: steps,
        }
    )
}
