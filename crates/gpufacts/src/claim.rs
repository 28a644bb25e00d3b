//! What one source says of one property: a value with its basis, or the reason for none.

use std::{fmt, sync::Arc};

use crate::{
    Property, Value,
    property::Key,
    sources::SourceId,
    value::{Typed, words},
};

words! {
    /// How a value was come by.
    Basis {
        /// A driver or the OS said so.
        Reported = "reported",
        /// It was worked out from reported values.
        Derived = "derived",
        /// It was looked up by architecture or PCI id.
        Table = "table",
    }
}

words! {
    /// Why there is no value.
    Reason {
        /// The request did not name the property.
        NotAsked = "not-asked",
        /// The device or its driver has no such thing to report.
        Unsupported = "unsupported",
        /// The library that would know is not installed.
        NotInstalled = "not-installed",
        /// This user may not ask.
        Denied = "denied",
        /// Asking would wake a GPU.
        Asleep = "asleep",
        /// A mask or container hides the GPU from the API.
        Hidden = "hidden",
        /// The GPU no longer answers.
        Lost = "lost",
        /// Only a compute runtime knows, and there are no workers to run it in.
        NeedsWorker = "needs-worker",
        /// The source crashed, hung or gave an error.
        Failed = "failed",
        /// The driver's answer cannot be true.
        Implausible = "implausible",
    }
}

/// The absence of a value, with the reason.
///
/// ```
/// use gpufacts::{Capture, Reason};
/// let machine = Capture::sample("h100")?.machine();
/// let unknown = machine.gpus()[0].partition_index().unwrap_err();
/// assert_eq!(unknown.reason(), Reason::Unsupported);
/// # Ok::<(), gpufacts::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    reason: Reason,
    detail: String,
}

impl Unknown {
    pub(crate) fn new(reason: Reason, detail: impl Into<String>) -> Self {
        Self { reason, detail: detail.into() }
    }

    pub(crate) fn unsupported(detail: impl Into<String>) -> Self {
        Self::new(Reason::Unsupported, detail)
    }

    pub(crate) fn implausible(answer: impl fmt::Debug) -> Self {
        Self::new(Reason::Implausible, format!("the driver's answer, {answer:?}, is no real value"))
    }

    /// The reason, for a program; the `Display` text is for a person.
    pub fn reason(&self) -> Reason {
        self.reason
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)
    }
}

impl std::error::Error for Unknown {}

/// Who made a claim: a source and, where it has several drivers, which of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    /// `None` is the merge itself, whose word is last and so sorts first.
    pub(crate) source: Option<SourceId>,
    pub(crate) driver: Option<Arc<str>>,
}

impl Origin {
    pub(crate) fn new(source: SourceId, driver: Option<&str>) -> Self {
        Self { source: Some(source), driver: driver.map(Into::into) }
    }

    /// The source's name, such as `nvml`; `gpufacts` for what the merge works out.
    pub fn source(&self) -> &'static str {
        self.source.map_or("gpufacts", SourceId::name)
    }

    /// The file that names the driver, for a source that has several.
    pub fn driver(&self) -> Option<&str> {
        self.driver.as_deref()
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.driver {
            Some(driver) => write!(f, "{} ({driver})", self.source()),
            None => f.pad(self.source()),
        }
    }
}

/// What one source says of one property.
///
/// ```
/// use gpufacts::{Basis, Capture, Property};
/// let machine = Capture::sample("h100")?.machine();
/// let believed = &machine.gpus()[0].claims(Property::MEMORY_TOTAL)[0];
/// assert_eq!((believed.origin().source(), believed.basis()), ("nvml", Some(Basis::Reported)));
/// # Ok::<(), gpufacts::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub(crate) property: Property,
    pub(crate) origin: Origin,
    basis: Basis,
    value: Result<Value, Unknown>,
}

impl Claim {
    /// Who says so.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The value, or the source's reason for having none.
    pub fn value(&self) -> Result<&Value, &Unknown> {
        self.value.as_ref()
    }

    /// How the source came by the value, where it has one.
    pub fn basis(&self) -> Option<Basis> {
        self.value.is_ok().then_some(self.basis)
    }

    /// Values before reasons, tables after drivers, then the order of the source list.
    pub(crate) fn precedence(&self) -> (Property, bool, bool, &Origin) {
        (self.property, self.value.is_err(), self.basis == Basis::Table, &self.origin)
    }
}

/// The claims on one device or machine, with the believed one first for each property.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Claims(Vec<Claim>);

impl Claims {
    pub fn claim<T: Typed>(&mut self, key: Key<T>, basis: Basis, value: Result<T, Unknown>) {
        if value.as_ref().is_err_and(|unknown| unknown.reason == Reason::NotAsked) {
            return;
        }
        let value = value.map(T::into_value);
        let claim = Claim { property: key.0, origin: Origin::default(), basis, value };
        let at = self.0.partition_point(|other| other.precedence() < claim.precedence());
        self.0.insert(at, claim);
    }

    pub fn report<T: Typed>(&mut self, key: Key<T>, value: Result<T, Unknown>) {
        self.claim(key, Basis::Reported, value);
    }

    pub fn derive<T: Typed>(&mut self, key: Key<T>, value: Result<T, Unknown>) {
        self.claim(key, Basis::Derived, value);
    }

    pub fn look_up<T: Typed>(&mut self, key: Key<T>, value: T) {
        self.claim(key, Basis::Table, Ok(value));
    }

    pub fn sign(&mut self, origin: &Origin) {
        self.0.iter_mut().for_each(|claim| claim.origin = origin.clone());
    }

    pub fn extend(&mut self, claims: impl IntoIterator<Item = Claim>) {
        self.0.extend(claims);
        self.0.sort_by(|a, b| a.precedence().cmp(&b.precedence()));
    }

    pub fn retain(&mut self, keep: impl Fn(&Claim) -> bool) {
        self.0.retain(keep);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Claim> {
        self.0.iter()
    }

    pub fn of(&self, property: Property) -> &[Claim] {
        let rest = &self.0[self.0.partition_point(|claim| claim.property < property)..];
        &rest[..rest.partition_point(|claim| claim.property == property)]
    }

    pub fn value(&self, property: Property) -> Option<&Value> {
        self.of(property).first()?.value().ok()
    }

    pub fn get<T: Typed>(&self, key: Key<T>) -> Option<T> {
        T::from_value(self.value(key.0)?)
    }
}

pub(crate) fn typed<T: Typed>(_: Key<T>, value: Result<&Value, Unknown>) -> Result<T, Unknown> {
    let value = value?;
    T::from_value(value).ok_or_else(|| Unknown::implausible(value))
}
