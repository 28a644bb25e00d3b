//! Saving and opening captures.

use std::path::Path;

use serde::Deserialize;

use super::{Capture, Outcome, Probe, limits};
use crate::{
    Error, ErrorKind,
    property::Needs,
    sources::{Answers, SourceId, hwloc},
    text::{quoted, read_limited},
};

pub(super) const FORMAT: &str = "gpufacts-capture";
pub(super) const VERSION: u32 = 1;

/// A machine with eight GPUs takes about 100 KiB.
const MAX_BYTES: u64 = 64 << 20;

const SAMPLES: &[(&str, &str)] = &[
    ("h100", include_str!("../../samples/h100.json")),
    ("h200", include_str!("../../samples/h200.json")),
];

/// What every format version has in common.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

impl Capture {
    /// Opens a saved capture, or an XML file of hwloc, of at most 64 MiB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::from_bytes(&read_limited(path, MAX_BYTES)?)
            .map_err(|error| Error::new(error.kind(), format!("{path:?}: {error}")))
    }

    /// Opens the file of this name or, where there is none, the [sample](Capture::sample).
    pub fn open_or_sample(name: impl AsRef<Path>) -> Result<Self, Error> {
        let name = name.as_ref();
        // A file that may not be looked at is opened too, so that the error names that cause.
        if name.try_exists().unwrap_or(true) && !name.is_dir() {
            return Self::open(name);
        }
        Self::sample(&name.to_string_lossy()).map_err(|error| {
            Error::new(ErrorKind::Io, format!("there is no file {name:?}, and {error}"))
        })
    }

    /// Reads a capture, or hwloc's XML in version 2 or 3. Either is in UTF-8, or in UTF-16 with a
    /// byte order mark, as PowerShell saves it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let bad = |message: String| Error::new(ErrorKind::BadCapture, message);
        let damaged = |error| bad(format!("the capture is damaged: {error}"));
        let foreign = |why: String| {
            bad(format!("this is not a gpufacts capture ({why}); `gpufacts capture` writes one"))
        };
        if bytes.len() as u64 > MAX_BYTES {
            return Err(bad(format!("a capture is at most {} MiB", MAX_BYTES >> 20)));
        }
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        if text.trim_start().starts_with('<') {
            return Self::from_hwloc(&text).map_err(bad);
        }
        let header: Header = serde_json::from_str(&text).map_err(|error| match error {
            _ if text.trim().is_empty() => bad("the file is empty".to_owned()),
            error if error.is_eof() => {
                bad(format!("the capture is truncated: it ends at line {}", error.line()))
            }
            error if text.contains(FORMAT) => damaged(error),
            error => foreign(error.to_string()),
        })?;
        if header.format != FORMAT {
            return Err(foreign(format!("its format is {}", quoted(&header.format))));
        }
        if header.version > VERSION {
            return Err(bad(format!(
                "the capture is too new: it has format version {}, and this gpufacts reads up to \
                 {VERSION}; upgrade gpufacts",
                header.version
            )));
        }
        limits::check(&text).map_err(bad)?;
        serde_json::from_str(&text).map(Self).map_err(damaged)
    }

    fn from_hwloc(xml: &str) -> Result<Self, String> {
        let (host, answers) = hwloc::parse(xml)?;
        let mut capture = Self::new(host, Needs::default());
        let outcome = Outcome::Answered(Box::new(Answers::Hwloc(answers)));
        capture.0.probes.push(Probe::new(SourceId::Hwloc, None, outcome));
        Ok(capture)
    }

    /// A built-in capture of a real machine, by one of the [`Capture::sample_names`].
    pub fn sample(name: &str) -> Result<Self, Error> {
        match SAMPLES.iter().find(|sample| sample.0.eq_ignore_ascii_case(name.trim())) {
            Some((_, json)) => Self::from_bytes(json.as_bytes()),
            None => Err(Error::invalid(format!(
                "no sample is named {}; there are {}",
                quoted(name),
                Self::sample_names().collect::<Vec<_>>().join(", ")
            ))),
        }
    }

    /// The names of the built-in captures.
    pub fn sample_names() -> impl Iterator<Item = &'static str> {
        SAMPLES.iter().map(|sample| sample.0)
    }

    /// The capture as one JSON document. Call [`Capture::redacted`] first if it is for others.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.0).expect("a capture's keys are text or numbers")
    }
}
