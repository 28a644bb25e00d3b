//! What every source's raw answers are made of, and the checks that turn them into values.

mod access;
mod answer;
mod host;
pub(crate) mod plausible;
mod redactor;

pub(crate) use access::Access;
pub(crate) use answer::Answer;
pub(crate) use host::Host;
#[cfg(feature = "probe")]
pub(crate) use host::NumaNode;
pub(crate) use plausible::{sane_text, within};
pub(crate) use redactor::{REDACTED_NAME, Redactor};
