//! The library's errors as the exceptions of `gpufacts._errors`.

use std::io;

use gpufacts::{Error, ErrorKind};
use pyo3::{
    exceptions::{PyOSError, PyValueError},
    prelude::*,
};

macro_rules! exceptions {
    ($($name:ident),*) => {$(pyo3::import_exception!(gpufacts._errors, $name);)*};
}
exceptions! {
    DriverError, ExecutionPlacementError, ForkedError, HiddenError, LeaseTimeoutError,
    NoSuchDeviceError, NotInstalledError, ShortfallError, UnknownPropertyError, UnsupportedError
}

pub fn exception(error: Error) -> PyErr {
    if let Some(kind) = error.io_kind() {
        return io::Error::new(kind, error.to_string()).into();
    }
    let raise = match error.kind() {
        ErrorKind::InvalidInput | ErrorKind::BadCapture => PyValueError::new_err,
        ErrorKind::UnknownProperty => UnknownPropertyError::new_err,
        ErrorKind::NoSuchDevice => NoSuchDeviceError::new_err,
        ErrorKind::Io => PyOSError::new_err,
        ErrorKind::NotInstalled => NotInstalledError::new_err,
        ErrorKind::Hidden => HiddenError::new_err,
        ErrorKind::Forked => ForkedError::new_err,
        ErrorKind::Unsupported => UnsupportedError::new_err,
        ErrorKind::Shortfall => ShortfallError::new_err,
        _ => DriverError::new_err,
    };
    raise(error.to_string())
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: Into<Error>> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| exception(error.into()))
    }
}
