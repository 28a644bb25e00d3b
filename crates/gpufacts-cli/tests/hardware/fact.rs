//! What one of NVIDIA's tools says of a property, and whether our value agrees.

use std::fmt;

use gpufacts::Property;
use serde_json::Value as Json;

/// A device as a tool sees it.
pub struct Device {
    pub uuid: String,
    pub facts: Vec<(Property, Expected)>,
}

/// A value as our JSON spells it.
pub enum Expected {
    Exactly(Json),
    Between(f64, f64),
}

impl Expected {
    pub fn admits(&self, value: &Json) -> bool {
        match self {
            Self::Exactly(expected) => expected == value,
            Self::Between(low, high) => value.as_f64().is_some_and(|n| (*low..=*high).contains(&n)),
        }
    }

    /// Widens a range to take in a later reading.
    pub fn include(&mut self, later: &Self) {
        if let (Self::Between(low, high), Self::Between(later_low, later_high)) = (self, later) {
            (*low, *high) = (low.min(*later_low), high.max(*later_high));
        }
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(value) => value.fmt(f),
            Self::Between(low, high) => write!(f, "{low} to {high}"),
        }
    }
}
