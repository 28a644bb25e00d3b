//! The CUDA runtime library, which is asked only for its version.

#[cfg(feature = "probe")]
mod bindings;

use serde::{Deserialize, Serialize};

use super::{Info, Report, Source, Tier};
#[cfg(feature = "probe")]
use crate::discovery::{Job, Loader, NotInstalled};
use crate::{
    Property, Reason, Unknown, Vendor, Version,
    capture::{Answer, Host, Redactor},
    property::key,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Cudart {
    version: Answer<i32>,
}

impl Source for Cudart {
    const INFO: Info = Info {
        tier: Tier::Runtime,
        vendor: Some(Vendor::Nvidia),
        systems: &["linux", "windows"],
        offers: &[&[Property::CUDA_RUNTIME_VERSION]],
    };

    #[cfg(feature = "probe")]
    fn collect(_: &Job, loader: &mut Loader) -> Result<Self, NotInstalled> {
        Ok(Self { version: bindings::version(loader)? })
    }

    fn decode(&self, _: &Host) -> Report {
        let explain = |code| Unknown::new(Reason::Failed, format!("CUDA runtime error {code}"));
        let version =
            self.version.get(explain).and_then(|number| Version::from_cuda_number(*number));
        let mut report = Report::default();
        report.machine.report(key::CUDA_RUNTIME_VERSION, version);
        report
    }

    fn redact(&mut self, _: &Redactor) {}
}
