//! One test of one property: which operators and values its type takes, and what they mean.

use std::{cmp::Ordering, str::FromStr};

use crate::{
    Celsius, CpuList, Error, Gpu, PciAddress, Percent, Property, Value, ValueType, Watts,
    text::{nearest, quoted},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Contains,
}

impl Operator {
    pub fn applies_to(self, property: Property) -> bool {
        let value_type = property.value_type();
        match self {
            Self::Equal | Self::NotEqual => true,
            Self::Contains => value_type == ValueType::Text,
            _ => is_ordered(property),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Comparison {
    pub property: Property,
    operator: Operator,
    /// Of the property's type; text is in lower case.
    operand: Value,
}

impl Comparison {
    pub fn new(property: Property, operator: Operator, text: &str) -> Result<Self, Error> {
        Ok(Self { property, operator, operand: operand(property, text)? })
    }

    /// A yes-or-no property that stands alone.
    pub fn flag(property: Property) -> Self {
        Self { property, operator: Operator::Equal, operand: Value::Bool(true) }
    }

    pub fn asks_for_software(&self) -> bool {
        let is_kind = (self.property, self.operator) == (Property::KIND, Operator::Equal);
        is_kind
            && matches!(&self.operand, Value::Text(word) if word == crate::Kind::Software.as_str())
    }

    pub fn holds(&self, gpu: &Gpu) -> Option<bool> {
        let operand = &self.operand;
        let value = match gpu.get(self.property).ok()? {
            Value::Text(text) => &Value::Text(text.to_lowercase()),
            value => value,
        };
        Some(match self.operator {
            Operator::Equal => value == operand,
            Operator::NotEqual => value != operand,
            Operator::Less => order(value, operand)?.is_lt(),
            Operator::AtMost => order(value, operand)?.is_le(),
            Operator::Greater => order(value, operand)?.is_gt(),
            Operator::AtLeast => order(value, operand)?.is_ge(),
            Operator::Contains => match (value, operand) {
                (Value::Text(whole), Value::Text(part)) => whole.contains(part),
                _ => return None,
            },
        })
    }
}

pub(crate) fn is_ordered(property: Property) -> bool {
    has_unit(property) || [ValueType::Integer, ValueType::Version].contains(&property.value_type())
}

pub(crate) fn order(value: &Value, operand: &Value) -> Option<Ordering> {
    match (value, operand) {
        (Value::Integer(a), Value::Integer(b)) => a.partial_cmp(b),
        (Value::Bytes(a), Value::Bytes(b)) => a.partial_cmp(b),
        (Value::Frequency(a), Value::Frequency(b)) => a.partial_cmp(b),
        (Value::Bandwidth(a), Value::Bandwidth(b)) => a.partial_cmp(b),
        (Value::Percent(a), Value::Percent(b)) => a.partial_cmp(b),
        (Value::Temperature(a), Value::Temperature(b)) => a.partial_cmp(b),
        (Value::Power(a), Value::Power(b)) => a.partial_cmp(b),
        (Value::Version(a), Value::Version(b)) => a.partial_cmp(b),
        _ => None,
    }
}

pub(super) fn has_unit(property: Property) -> bool {
    use ValueType::{Bandwidth, Bytes, Frequency, Percent, Power, Temperature};
    matches!(property.value_type(), Bytes | Frequency | Bandwidth | Percent | Temperature | Power)
}

/// An operator and a value that suit the property, for messages.
pub(super) fn example(property: Property) -> String {
    match property.value_type() {
        ValueType::Word(words) => return format!("== {}", words[0]),
        ValueType::Bool => "== true",
        ValueType::Integer => ">= 1",
        ValueType::Text => "contains \"some text\"",
        ValueType::PciAddress => "== 0000:0a:00.0",
        ValueType::CpuList => "== 0-15",
        ValueType::Bytes => ">= 20GiB",
        ValueType::Frequency => ">= 1500MHz",
        ValueType::Bandwidth => ">= 900GB/s",
        ValueType::Percent => "< 10%",
        ValueType::Temperature => "< 80C",
        ValueType::Power => "< 300W",
        ValueType::Version => ">= 8.6",
        ValueType::PciId => "== 0x10de",
        ValueType::Processes => "== none",
    }
    .to_owned()
}

fn operand(property: Property, text: &str) -> Result<Value, Error> {
    let lower = text.trim().to_lowercase();
    let unfit = || {
        let (text, example) = (quoted(text), example(property));
        Error::invalid(format!("{property} cannot be {text}; try `{property} {example}`"))
    };
    let finite = |units| number(&lower, units).filter(|n: &f64| n.is_finite()).ok_or_else(unfit);
    Ok(match property.value_type() {
        ValueType::Bool => match lower.as_str() {
            "true" | "yes" => Value::Bool(true),
            "false" | "no" => Value::Bool(false),
            _ => return Err(unfit()),
        },
        ValueType::Integer => Value::Integer(lower.parse().map_err(|_| unfit())?),
        ValueType::Text => Value::Text(text.to_lowercase()),
        ValueType::Word(words) if words.contains(&lower.as_str()) => Value::Text(lower),
        ValueType::Word(words) => {
            let advice = match nearest(&lower, words.iter().copied()) {
                Some(word) => format!("did you mean `{word}`?"),
                None => format!("it is one of: {}", words.join(", ")),
            };
            return Err(Error::invalid(format!("{property} cannot be {}; {advice}", quoted(text))));
        }
        ValueType::PciAddress => Value::Text(text.parse::<PciAddress>()?.to_string()),
        ValueType::CpuList => Value::Text(text.parse::<CpuList>()?.to_string()),
        ValueType::Bytes => Value::Bytes(text.parse()?),
        ValueType::Frequency => Value::Frequency(text.parse()?),
        ValueType::Bandwidth => Value::Bandwidth(text.parse()?),
        ValueType::Percent => {
            let share = number(&lower, &["%"]).filter(|share| *share <= 100);
            Value::Percent(Percent::new(share.ok_or_else(unfit)?))
        }
        ValueType::Temperature => Value::Temperature(Celsius::new(finite(&["°c", "c"])?)),
        ValueType::Power => Value::Power(Watts::new(finite(&["w"])?)),
        ValueType::Version => Value::Version(text.parse()?),
        ValueType::PciId => Value::PciId(text.parse()?),
        ValueType::Processes if lower == "none" => Value::Processes(Vec::new()),
        ValueType::Processes => return Err(unfit()),
    })
}

/// Reads a number whose unit, having no multiples, may be left out.
fn number<T: FromStr>(text: &str, units: &[&str]) -> Option<T> {
    units.iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(text).trim().parse().ok()
}
