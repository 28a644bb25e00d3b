//! What a capture records of the machine around its GPUs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Bytes, CpuList, Unknown, claim::Claims, property::key};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Host {
    pub os: String,
    pub arch: String,
    pub name: Option<String>,
    pub memory_total: Option<u64>,
    pub memory_available: Option<u64>,
    pub numa_nodes: BTreeMap<u32, NumaNode>,
    /// The variables that steer drivers and loaders.
    pub environment: BTreeMap<String, String>,
}

/// The text of a node's sysfs files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct NumaNode {
    pub cpulist: Option<String>,
    pub cpumap: Option<String>,
    pub distance: Option<String>,
}

impl NumaNode {
    pub fn cpus(&self) -> Option<CpuList> {
        let listed = self.cpulist.as_ref().and_then(|list| list.parse().ok());
        listed.or_else(|| CpuList::from_mask(self.cpumap.as_ref()?)).filter(|cpus| !cpus.is_empty())
    }
}

impl Host {
    pub fn total(&self) -> Result<Bytes, Unknown> {
        let known = self.memory_total.filter(|bytes| *bytes > 0);
        known
            .map(Bytes::new)
            .ok_or_else(|| Unknown::unsupported("the host's RAM size is not known"))
    }

    pub fn available(&self) -> Result<Bytes, Unknown> {
        let unknown = || Unknown::unsupported("the host's available RAM is not known");
        self.memory_available.map(Bytes::new).ok_or_else(unknown)
    }

    pub fn claims(&self) -> Claims {
        let mut claims = Claims::default();
        claims.report(key::HOST_MEMORY, self.total());
        if let Some(name) = &self.name {
            claims.report(key::HOST_NAME, super::sane_text(name));
        }
        claims
    }
}
