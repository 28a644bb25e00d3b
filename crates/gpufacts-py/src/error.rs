//! The library's errors as the exceptions of `gpufacts._errors`.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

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

/// The library's errors have no OS code, so the path is tried again to find `OSError`'s subclass.
pub fn of_file(path: &Path, error: Error) -> PyErr {
    let tried = fs::metadata(path).and_then(|found| match found.is_file() || found.is_dir() {
        true => File::open(path)?.read(&mut [0]),
        false => Ok(0),
    });
    with_cause(tried.err(), error)
}

pub fn with_cause(cause: Option<io::Error>, error: Error) -> PyErr {
    match cause.filter(|_| error.kind() == ErrorKind::Io) {
        Some(cause) => io::Error::new(cause.kind(), error.to_string()).into(),
        None => exception(error),
    }
}
