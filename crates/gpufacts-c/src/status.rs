//! Statuses, and the message behind the last one.

use std::{cell::RefCell, ffi::CString, fmt::Display};

use gpufacts::{Error, ErrorKind};

use crate::boundary::{Text, c_string};
use gpufacts_status::*;

/// How a call ended. The numbers never change; later versions may add more.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum gpufacts_status {
    /// Success.
    GPUFACTS_OK = 0,
    /// The name and type are right, but the value is not known.
    GPUFACTS_UNKNOWN_VALUE = 1,
    /// No property, setting or figure has that name.
    GPUFACTS_UNKNOWN_NAME = 2,
    /// The value needs another getter, whether it is known or not.
    GPUFACTS_WRONG_TYPE = 3,
    /// An argument is NULL.
    GPUFACTS_NULL_POINTER = 4,
    /// A string is not UTF-8.
    GPUFACTS_NOT_UTF8 = 5,
    /// A value or expression is malformed or out of range.
    GPUFACTS_INVALID_ARGUMENT = 6,
    /// No device, or more than one, has that name or number.
    GPUFACTS_NO_SUCH_DEVICE = 7,
    /// A file is not a capture that this version can read.
    GPUFACTS_BAD_CAPTURE = 8,
    /// A file or folder could not be read or written.
    GPUFACTS_IO = 9,
    /// The library of a compute API is missing, or is only a stub.
    GPUFACTS_NOT_INSTALLED = 10,
    /// A mask or container hides the GPU from the API.
    GPUFACTS_HIDDEN = 11,
    /// The API was started before a fork, and this is the child.
    GPUFACTS_FORKED = 12,
    /// The API, driver or architecture has no such thing, or gpufacts does not know it.
    GPUFACTS_UNSUPPORTED = 13,
    /// Too few GPUs fit a selection, or are free to be leased.
    GPUFACTS_SHORTFALL = 14,
    /// A driver's call failed.
    GPUFACTS_DRIVER = 15,
    /// The entry was left already, or was not made on this thread.
    GPUFACTS_NOT_ENTERED = 16,
    /// A bug in gpufacts.
    GPUFACTS_INTERNAL = 17,
}

pub(crate) type Outcome<T> = Result<T, Failure>;

pub(crate) struct Failure(gpufacts_status, String);

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

impl gpufacts_status {
    pub(crate) fn because(self, message: impl Display) -> Failure {
        Failure(self, message.to_string())
    }
}

impl Failure {
    /// Makes this the thread's last error.
    pub(crate) fn record(self) -> gpufacts_status {
        // A thread that is ending has nowhere to keep it.
        _ = LAST_ERROR.try_with(|last| last.replace(c_string(self.1)));
        self.0
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidInput => GPUFACTS_INVALID_ARGUMENT,
            ErrorKind::UnknownProperty => GPUFACTS_UNKNOWN_NAME,
            ErrorKind::NoSuchDevice => GPUFACTS_NO_SUCH_DEVICE,
            ErrorKind::BadCapture => GPUFACTS_BAD_CAPTURE,
            ErrorKind::Io => GPUFACTS_IO,
            ErrorKind::NotInstalled => GPUFACTS_NOT_INSTALLED,
            ErrorKind::Hidden => GPUFACTS_HIDDEN,
            ErrorKind::Forked => GPUFACTS_FORKED,
            ErrorKind::Unsupported => GPUFACTS_UNSUPPORTED,
            ErrorKind::Shortfall => GPUFACTS_SHORTFALL,
            ErrorKind::Driver => GPUFACTS_DRIVER,
            _ => GPUFACTS_INTERNAL,
        };
        status.because(error)
    }
}

/// Why this thread's last failed call failed, or "". It lives until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_last_error() -> Text {
    LAST_ERROR.try_with(|last| Text::of(&last.borrow())).unwrap_or(Text::of(c""))
}

/// The library's version, such as "0.1.0". It lives for good.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_version() -> Text {
    Text::of_literal(concat!(env!("CARGO_PKG_VERSION"), "\0"))
}
