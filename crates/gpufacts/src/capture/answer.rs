//! A driver's raw answer to one question, and the checks that turn it into a value.

use std::{fmt::Debug, ops::RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::{Reason, Unknown};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Answer<T> {
    #[default]
    NotAsked,
    /// The library does not export the function.
    NoSymbol,
    /// The driver's own status code.
    Error(i64),
    Ok(T),
}

/// Says what one API's status code means.
pub(crate) type Explain = fn(i64) -> Unknown;

impl<T> Answer<T> {
    /// Every API that we call has 0 for success.
    pub fn from_status(status: impl Into<i64>, value: impl FnOnce() -> T) -> Self {
        match status.into() {
            0 => Self::Ok(value()),
            code => Self::Error(code),
        }
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> Answer<U>) -> Answer<U> {
        match self {
            Self::NotAsked => Answer::NotAsked,
            Self::NoSymbol => Answer::NoSymbol,
            Self::Error(code) => Answer::Error(code),
            Self::Ok(value) => next(value),
        }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Answer<U> {
        self.and_then(|value| Answer::Ok(convert(value)))
    }

    /// Falls back to an older version of a function that the library lacks.
    pub fn or_older(self, older: impl FnOnce() -> Self) -> Self {
        if let Self::NoSymbol = self { older() } else { self }
    }

    pub fn ok(&self) -> Option<&T> {
        if let Self::Ok(value) = self { Some(value) } else { None }
    }

    pub fn ok_mut(&mut self) -> Option<&mut T> {
        if let Self::Ok(value) = self { Some(value) } else { None }
    }

    pub fn get(&self, explain: Explain) -> Result<&T, Unknown> {
        match self {
            Self::Ok(value) => Ok(value),
            Self::Error(code) => Err(explain(*code)),
            Self::NoSymbol => Err(Unknown::unsupported("this driver version lacks the query")),
            Self::NotAsked => Err(Unknown::new(Reason::NotAsked, "not asked")),
        }
    }
}

impl<T: Copy + Debug + PartialOrd> Answer<T> {
    pub fn within(&self, range: RangeInclusive<T>, explain: Explain) -> Result<T, Unknown> {
        within(*self.get(explain)?, range)
    }
}

impl Answer<String> {
    pub fn text(&self, explain: Explain) -> Result<String, Unknown> {
        sane_text(self.get(explain)?)
    }
}

/// Refuses the zeros and absurd numbers that drivers give with a success code.
pub(crate) fn within<T: Debug + PartialOrd>(
    number: T,
    range: RangeInclusive<T>,
) -> Result<T, Unknown> {
    if range.contains(&number) { Ok(number) } else { Err(Unknown::implausible(number)) }
}

/// Refuses text that is empty, was not UTF-8 or holds control characters.
pub(crate) fn sane_text(text: &str) -> Result<String, Unknown> {
    let trimmed = text.trim();
    let garbage = |c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER;
    if trimmed.is_empty() || trimmed.contains(garbage) {
        return Err(Unknown::implausible(text));
    }
    Ok(trimmed.to_owned())
}

/// Bounds on what any GPU could report, far above today's.
pub(crate) mod plausible {
    use std::ops::RangeInclusive;

    pub const MEMORY: RangeInclusive<u64> = 1 << 20..=1 << 50;
    pub const CACHE: RangeInclusive<u64> = 1 << 10..=1 << 36;
    pub const SHARED_MEMORY: RangeInclusive<u64> = 1 << 10..=1 << 26;
    pub const UNITS: RangeInclusive<u32> = 1..=1 << 16;
    pub const WARP_WIDTH: RangeInclusive<u32> = 1..=256;
    pub const THREADS: RangeInclusive<u32> = 1..=1 << 16;
    pub const REGISTERS: RangeInclusive<u32> = 1..=1 << 24;
    pub const BUS_BITS: RangeInclusive<u32> = 8..=1 << 17;
    pub const MAX_MHZ: RangeInclusive<u32> = 1..=100_000;
    pub const CURRENT_MHZ: RangeInclusive<u32> = 0..=100_000;
    pub const LINK_GENERATION: RangeInclusive<u32> = 1..=16;
    pub const LINK_WIDTH: RangeInclusive<u32> = 1..=32;
}
