//! Dotted versions.

use std::{cmp::Ordering, fmt, str::FromStr};

use serde::{Serialize, Serializer};

use crate::{Error, Unknown, raw::within, text::quoted};

/// A dotted version that compares by its numbers and keeps its spelling.
///
/// ```
/// use gpufacts::Version;
/// let driver: Version = "580.95.05".parse()?;
/// assert!(driver < "580.178".parse()?);
/// assert_eq!((driver.major(), driver.to_string().as_str()), (580, "580.95.05"));
/// # Ok::<(), gpufacts::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Version {
    numbers: [u32; 4],
    text: String,
}

impl Version {
    /// The version `major.minor`.
    pub fn new(major: u32, minor: u32) -> Self {
        Self { numbers: [major, minor, 0, 0], text: format!("{major}.{minor}") }
    }

    /// CUDA packs 12.8 as 12080.
    pub(crate) fn from_cuda_number(number: i32) -> Result<Self, Unknown> {
        let number = within(number, 1000..=999_999)? as u32;
        Ok(Self::new(number / 1000, number % 1000 / 10))
    }

    /// The first number.
    pub fn major(&self) -> u32 {
        self.numbers[0]
    }

    /// The second number, or 0.
    pub fn minor(&self) -> u32 {
        self.numbers[1]
    }
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let malformed = || Error::invalid(format!("{} is not a version such as 8.6", quoted(text)));
        let mut numbers = [0; 4];
        for (position, part) in text.trim().split('.').enumerate() {
            *numbers.get_mut(position).ok_or_else(malformed)? =
                part.parse().map_err(|_| malformed())?;
        }
        Ok(Self { numbers, text: text.trim().to_owned() })
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.numbers == other.numbers
    }
}

impl Eq for Version {}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        self.numbers.cmp(&other.numbers)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
