//! The error for bad input and failed actions. What a driver could not tell is an [`Unknown`](crate::Unknown).

use std::{fmt, io};

/// Bad input or a failed action, with a message that names the cause and what to do.
///
/// ```
/// let error = "memory.fre".parse::<gpufacts::Property>().unwrap_err();
/// assert_eq!(error.kind(), gpufacts::ErrorKind::UnknownProperty);
/// assert!(error.to_string().contains("memory.free"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    io_kind: Option<io::ErrorKind>,
    message: String,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A value or expression is malformed or impossible.
    InvalidInput,
    /// No property has that name.
    UnknownProperty,
    /// No device, or more than one, has that name or number.
    NoSuchDevice,
    /// A file is not a capture that this version can read.
    BadCapture,
    /// A file or folder could not be read or written.
    Io,
    /// The library of a compute API is missing, or is only a stub.
    NotInstalled,
    /// A mask or container hides the GPU from the API.
    Hidden,
    /// The API was started before a `fork`, and this is the child.
    Forked,
    /// The API, driver or architecture has no such thing, or we do not know it.
    Unsupported,
    /// Too few GPUs fit a selection, or are free to be leased.
    Shortfall,
    /// A driver's call failed.
    Driver,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, io_kind: None, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    /// `action` says what failed, as in `cannot read "a.json"`.
    pub(crate) fn io(action: impl fmt::Display, cause: io::Error) -> Self {
        Self {
            kind: ErrorKind::Io,
            io_kind: Some(cause.kind()),
            message: format!("{action}: {cause}"),
        }
    }

    /// The operating system's cause of an [`ErrorKind::Io`], where it gave one.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.io_kind
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
