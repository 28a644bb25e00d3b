//! Short answers by CUDA ordinal, which leave CUDA uninitialised.

use gpufacts::{
    Api, Discovery, Property, Reason, Unknown, targets::Target, visibility::Visibility,
};
use pyo3::prelude::*;

use crate::{
    ask,
    convert::Whole,
    error::{DriverError, NoSuchDeviceError},
};

type Gpus<'a> = &'a [&'a gpufacts::Gpu];

/// Reads from CUDA's devices, in its order. A GPU is woken only if there is no other way.
fn ask_cuda<T>(
    py: Python,
    property: Property,
    read: impl Fn(Gpus) -> PyResult<Result<T, Unknown>>,
) -> PyResult<T> {
    let attempt = |wake| {
        let machine =
            ask::run(py, Discovery::new().need([Property::CUDA_ORDINAL, property]).wake(wake))?;
        match Visibility::of(machine.facts(), Api::Cuda).devices() {
            Ok(gpus) => read(gpus),
            Err(why) if why.reason() == Reason::NotInstalled => read(&[]),
            Err(why) => Ok(Err(why)),
        }
    };
    let answer = match attempt(false)? {
        Err(why) if why.reason() == Reason::Asleep => attempt(true)?,
        answer => answer,
    };
    answer.map_err(|why| DriverError::new_err(format!("cannot tell {property}: {why}")))
}

fn nth(gpus: Gpus<'_>, ordinal: Whole<usize>) -> PyResult<&gpufacts::Gpu> {
    gpus.get(ordinal.0).copied().ok_or_else(|| {
        NoSuchDeviceError::new_err(format!(
            "there is no cuda:{}: CUDA sees {} here; `gpufacts visible` says why",
            ordinal.0,
            gpus.len()
        ))
    })
}

/// How many devices CUDA would see under the masks as they are now; 0 where it is not installed.
#[pyfunction]
pub fn get_device_count(py: Python) -> PyResult<usize> {
    ask_cuda(py, Property::CUDA_ORDINAL, |gpus| Ok(Ok(gpus.len())))
}

/// The name of the device with this CUDA ordinal.
#[pyfunction]
#[pyo3(signature = (device=Whole(0)), text_signature = "(device=0)")]
pub fn get_device_name(py: Python, device: Whole<usize>) -> PyResult<String> {
    ask_cuda(py, Property::NAME, |gpus| Ok(nth(gpus, device)?.name()))
}

/// The `(major, minor)` of the device with this CUDA ordinal.
#[pyfunction]
#[pyo3(signature = (device=Whole(0)), text_signature = "(device=0)")]
pub fn get_compute_capability(py: Python, device: Whole<usize>) -> PyResult<(u32, u32)> {
    let version = ask_cuda(py, Property::CUDA_COMPUTE_CAPABILITY, |gpus| {
        Ok(nth(gpus, device)?.cuda_compute_capability())
    })?;
    Ok((version.major(), version.minor()))
}

/// The family of a compute capability, such as "hopper", or "unknown".
#[pyfunction]
pub fn get_sm_arch(major: Whole<i64>, minor: Whole<i64>) -> &'static str {
    let target = format!("{}.{}", major.0, minor.0).parse::<Target>();
    target.ok().and_then(Target::family).unwrap_or("unknown")
}
