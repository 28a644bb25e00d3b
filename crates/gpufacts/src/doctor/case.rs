//! What the checks look at, and what they have found so far.

use super::{Finding, Severity};
use crate::{
    Capture, Gpu, Machine, SourceStatus, Vendor,
    capture::{
        Outcome, Probe,
        evidence::{Evidence, Node},
    },
    sources::SourceId,
};

pub(super) struct Case<'a> {
    pub machine: &'a Machine,
    pub probes: &'a [Probe],
    pub evidence: Evidence,
    /// The GPUs that no finding has ruled out. Later checks leave the others alone, which is how
    /// a cause is reported without its symptoms.
    pub usable: Vec<&'a Gpu>,
    /// Vendors whose drivers' failures have been explained.
    explained: Vec<Vendor>,
    pub findings: Vec<Finding>,
}

impl<'a> Case<'a> {
    pub fn new(capture: &'a Capture, machine: &'a Machine) -> Self {
        Self {
            machine,
            probes: &capture.0.probes,
            evidence: capture.0.evidence.clone().unwrap_or_default(),
            usable: machine.gpus().iter().collect(),
            explained: Vec::new(),
            findings: Vec::new(),
        }
    }

    /// Adds a finding that leaves its GPUs usable.
    pub fn report(&mut self, mut finding: Finding, gpus: &[&Gpu]) {
        finding.gpus = gpus.iter().filter_map(|gpu| gpu.index().ok()).collect();
        if !self.findings.iter_mut().any(|known| known.absorb(&finding)) {
            self.findings.push(finding);
        }
    }

    /// Adds the reason why these GPUs cannot be used.
    pub fn rule_out(&mut self, finding: Finding, gpus: &[&Gpu]) {
        self.usable.retain(|usable| gpus.iter().all(|gpu| !std::ptr::eq(*gpu, *usable)));
        self.report(finding, gpus);
    }

    /// Adds the reason why none of a vendor's GPUs can be used.
    pub fn rule_out_all(&mut self, finding: Finding, vendor: Vendor) {
        self.explained.push(vendor);
        self.rule_out(finding, &self.usable_of(vendor));
    }

    pub fn usable_of(&self, vendor: Vendor) -> Vec<&'a Gpu> {
        self.usable.iter().copied().filter(|gpu| gpu.vendor() == Ok(vendor)).collect()
    }

    /// Whether a failure of this vendor's libraries would be news.
    pub fn is_unexplained(&self, vendor: Vendor) -> bool {
        let has_none = self.machine.gpus().iter().all(|gpu| gpu.vendor() != Ok(vendor));
        !self.explained.contains(&vendor) && (has_none || !self.usable_of(vendor).is_empty())
    }

    /// An error where a GPU of the vendor is lost by it, and otherwise a warning.
    pub fn severity_for(&self, vendor: Vendor) -> Severity {
        if self.usable_of(vendor).is_empty() { Severity::Warning } else { Severity::Error }
    }

    pub fn outcome(&self, source: SourceId) -> Option<&'a Outcome> {
        self.probes.iter().find(|probe| probe.source == source).map(|probe| &probe.outcome)
    }

    pub fn statuses(&self, source: SourceId) -> impl Iterator<Item = &'a SourceStatus> + use<'a> {
        self.machine.sources().iter().filter(move |status| status.origin.source == Some(source))
    }

    /// What a source said, as a line of evidence.
    pub fn said(&self, source: SourceId) -> Option<String> {
        self.statuses(source).next().map(SourceStatus::to_string)
    }

    /// The code with which a library refused to start or to count its devices.
    pub fn error(&self, source: SourceId) -> Option<i64> {
        let Outcome::Answered(answers) = self.outcome(source)? else { return None };
        let answers = serde_json::to_value(answers).ok()?;
        ["init", "devices"].iter().find_map(|step| answers[source.name()][step]["error"].as_i64())
    }

    pub fn node(&self, path: &str) -> Option<&Node> {
        self.evidence.nodes.get(path)
    }

    pub fn variable(&self, name: &str) -> Option<&'a str> {
        self.machine.variable(name)
    }

    /// The setting of NVIDIA's container runtime, where it leaves this capability out.
    pub fn lacking_capability(&self, capability: &str) -> Option<String> {
        let list = self.variable("NVIDIA_DRIVER_CAPABILITIES").filter(|list| !list.is_empty())?;
        let lacks = list.split(',').all(|given| ![capability, "all"].contains(&given.trim()));
        lacks.then(|| format!("NVIDIA_DRIVER_CAPABILITIES={list} lacks `{capability}`"))
    }
}

/// Where a person would look for a GPU.
pub(super) fn place(gpu: &Gpu) -> String {
    gpu.pci_address().map_or_else(|_| gpu.to_string(), |address| format!("{gpu} at {address}"))
}
