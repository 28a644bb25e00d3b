//! Properties: everything that can be known, by name.

mod table;

use std::{collections::BTreeSet, fmt, marker::PhantomData, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{
    Error, ErrorKind, ValueType,
    text::{nearest, quoted},
};
pub(crate) use table::key;
use table::{ALIASES, ROWS};

/// One thing that can be known about a GPU or the machine.
///
/// It parses from its name in any letter case, and from `nvidia-smi`'s name for it.
///
/// ```
/// use gpufacts::Property;
/// let property: Property = "compute_cap".parse()?;
/// assert_eq!(property, Property::CUDA_COMPUTE_CAPABILITY);
/// assert!(Property::all().any(|property| property.name() == "memory.free"));
/// # Ok::<(), gpufacts::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Property(u16);

/// A property together with its Rust type, so that a decoder cannot claim a wrong unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Key<T>(pub Property, PhantomData<T>);

struct Row {
    name: &'static str,
    doc: &'static str,
    value_type: ValueType,
    sampled: bool,
    scope: Scope,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// A GPU and each of its partitions have their own value.
    Own,
    /// A partition has its GPU's value, unless a source says otherwise.
    Chip,
    Machine,
}

impl Property {
    /// Every property, in the order of the reference page.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..ROWS.len() as u16).map(Self)
    }

    fn row(self) -> &'static Row {
        &ROWS[usize::from(self.0)]
    }

    /// The name in queries, filters and JSON.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// Other accepted names, which are `nvidia-smi`'s.
    pub fn aliases(self) -> impl Iterator<Item = &'static str> {
        ALIASES.iter().filter(move |alias| alias.1 == self).map(|alias| alias.0)
    }

    /// What the property means.
    pub fn doc(self) -> &'static str {
        self.row().doc.trim()
    }

    /// The type of its values.
    pub fn value_type(self) -> ValueType {
        self.row().value_type
    }

    /// Whether it is a reading that changes from moment to moment.
    pub fn is_sampled(self) -> bool {
        self.row().sampled
    }

    /// Whether it describes the machine, and so is the same for every GPU.
    pub fn is_of_machine(self) -> bool {
        self.row().scope == Scope::Machine
    }

    pub(crate) fn is_inherited_by_partitions(self) -> bool {
        self.row().scope == Scope::Chip
    }
}

impl FromStr for Property {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_ascii_lowercase();
        let names = Self::all().map(|found| (found.name(), found)).chain(ALIASES.iter().copied());
        if let Some((_, property)) = names.clone().find(|known| known.0 == name) {
            return Ok(property);
        }
        let advice = match nearest(&name, names.map(|known| known.0)) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "`gpufacts props` lists them".to_owned(),
        };
        let message = format!("no property is named {}; {advice}", quoted(text));
        Err(Error::new(ErrorKind::UnknownProperty, message))
    }
}

impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Property {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Property {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// The properties that a request names; `None` is all of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Needs(pub Option<BTreeSet<Property>>);

impl Needs {
    pub fn has(&self, property: Property) -> bool {
        self.0.as_ref().is_none_or(|named| named.contains(&property))
    }

    pub fn any(&self, properties: &[Property]) -> bool {
        properties.iter().any(|property| self.has(*property))
    }
}

/// The properties of a constant table whose rows start with a [`Key`].
macro_rules! properties_of {
    ($rows:expr) => {
        &const {
            let mut properties = [crate::Property::INDEX; $rows.len()];
            let mut at = 0;
            while at < properties.len() {
                properties[at] = $rows[at].0.0;
                at += 1;
            }
            properties
        }
    };
}
pub(crate) use properties_of;

/// Makes each row's metadata, constant, typed key and accessor.
macro_rules! properties {
    (@sampled fixed) => { false };
    (@sampled sampled) => { true };
    (@owner Machine $($accessor:tt)*) => { impl crate::Machine { $($accessor)* } };
    (@owner $scope:ident $($accessor:tt)*) => { impl crate::Gpu { $($accessor)* } };
    ($($(#[doc = $doc:literal])+
       $name:literal $constant:ident $accessor:ident: $type:ty, $change:ident, $scope:ident;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant,)* }

        pub(super) static ROWS: &[Row] = &[$(Row {
            name: $name,
            doc: concat!($($doc),+),
            value_type: <$type as Typed>::TYPE,
            sampled: properties!(@sampled $change),
            scope: Scope::$scope,
        },)*];

        impl Property {
            $($(#[doc = $doc])+ pub const $constant: Self = Self(Position::$constant as u16);)*
        }

        pub(crate) mod key {
            use super::*;
            $(pub const $constant: Key<$type> = Key(Property::$constant, std::marker::PhantomData);)*
        }

        $(properties! { @owner $scope
            $(#[doc = $doc])+
            pub fn $accessor(&self) -> Result<$type, crate::Unknown> {
                crate::claim::typed(key::$constant, self.get(Property::$constant))
            }
        })*
    };
}
use properties;
