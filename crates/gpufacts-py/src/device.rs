//! The current device, its guard, and the trace scope. These start a runtime in this process.

use std::{
    cell::RefCell,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use gpufacts::{
    Api,
    runtime::{self, DeviceGuard, Entered, TraceScope},
};
use pyo3::{
    exceptions::{PyRuntimeError, PyValueError},
    prelude::*,
};

use crate::{
    convert::{Answer, Object, Parsed, Whole, record},
    error::OrRaise,
    gpu::Gpu,
};

thread_local! {
    /// This thread's live entries, each with the address of its `Device`.
    static ENTERED: RefCell<Vec<(usize, Entered)>> = const { RefCell::new(Vec::new()) };
}

/// A bit for each device that has been entered. Only its first entry blocks, to create a context.
static WARM: AtomicU64 = AtomicU64::new(0);

fn warm_bit(api: Api, ordinal: u32) -> u64 {
    match (api, ordinal) {
        (Api::Cuda, ..32) => 1 << ordinal,
        (Api::Hip, ..32) => 1 << (32 + ordinal),
        _ => 0,
    }
}

/// Makes a device current in a `with` block, and then restores what was current before.
///
/// It takes an ordinal of `api`, a `Gpu`, or `None`, for which it does nothing. One object can be
/// entered again and again, inside itself, and from many threads at once.
#[pyclass(frozen, eq, hash, module = "gpufacts")]
#[derive(PartialEq, Hash)]
pub struct Device {
    api: Api,
    ordinal: Option<u32>,
}

impl From<runtime::Device> for Device {
    fn from(device: runtime::Device) -> Self {
        Self { api: device.api(), ordinal: Some(device.ordinal()) }
    }
}

impl Device {
    /// Starts the API, so call it without the GIL.
    pub fn open(&self) -> PyResult<runtime::Device> {
        let none = || PyValueError::new_err("this needs a device, not Device(None)");
        self.api.device(self.ordinal.ok_or_else(none)?).or_raise()
    }

    /// What a function's `device` argument names. `None` is CUDA's current device.
    pub fn given(py: Python, device: Option<&Object>) -> PyResult<runtime::Device> {
        let device = match device {
            Some(device) => Self::new(device, None)?,
            None => Self { api: Api::Cuda, ordinal: Some(get_device(py)?) },
        };
        py.detach(|| device.open())
    }
}

#[pymethods]
impl Device {
    #[new]
    #[pyo3(signature = (index, api=None))]
    fn new(index: &Object, api: Option<Parsed<Api>>) -> PyResult<Self> {
        if let Ok(gpu) = index.cast_exact::<Gpu>() {
            let gpu = &gpu.get().facts;
            return index.py().detach(|| runtime::Device::of(gpu)).map(Self::from).or_raise();
        }
        if let Ok(device) = index.cast_exact::<Self>() {
            return Ok(Self { ..*device.get() });
        }
        let ordinal = index.extract::<Option<Whole<u32>>>()?.map(|ordinal| ordinal.0);
        Ok(Self { api: api.map_or(Api::Cuda, |api| api.0), ordinal })
    }

    /// The API's number for it.
    #[getter]
    fn index(&self) -> Option<u32> {
        self.ordinal
    }

    /// "cuda", "hip" or "level-zero".
    #[getter]
    fn api(&self) -> &'static str {
        self.api.as_str()
    }

    /// Its free and total bytes, as the API sees them. This creates a context.
    fn memory_info(&self, py: Python) -> PyResult<(u64, u64)> {
        let memory = py.detach(|| self.open()?.memory().or_raise())?;
        Ok((memory.free().get(), memory.total().get()))
    }

    fn __enter__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, Self>> {
        let device = this.get();
        if let Some(ordinal) = device.ordinal {
            let bit = warm_bit(device.api, ordinal);
            if WARM.load(Relaxed) & bit == 0 {
                this.py().detach(|| DeviceGuard::new(device.open()?).run(|| ()).or_raise())?;
                WARM.fetch_or(bit, Relaxed);
            }
            let entered = DeviceGuard::new(device.open()?).enter().or_raise()?;
            ENTERED.with_borrow_mut(|stack| stack.push((this.as_ptr().addr(), entered)));
        }
        Ok(this.clone())
    }

    #[pyo3(signature = (_kind, _error, _traceback, /))]
    fn __exit__(
        this: &Bound<Self>,
        _kind: &Object,
        _error: &Object,
        _traceback: &Object,
    ) -> PyResult<()> {
        if this.get().ordinal.is_none() {
            return Ok(());
        }
        let left = ENTERED.with_borrow_mut(|stack| {
            let at = stack.iter().rposition(|entry| entry.0 == this.as_ptr().addr());
            at.map(|at| drop(stack.remove(at)))
        });
        left.ok_or_else(|| PyRuntimeError::new_err("this Device was not entered on this thread"))
    }

    fn __getnewargs__(&self) -> (Option<u32>, &'static str) {
        (self.ordinal, self.api())
    }

    fn __repr__(&self) -> String {
        match (self.ordinal, self.api) {
            (None, _) => "Device(None)".to_owned(),
            (Some(ordinal), Api::Cuda) => format!("Device({ordinal})"),
            (Some(ordinal), api) => format!("Device({ordinal}, '{api}')"),
        }
    }
}

/// This thread's current CUDA ordinal, which is 0 where no context is current.
#[pyfunction]
pub fn get_device(py: Python) -> PyResult<u32> {
    let current = py.detach(|| Api::Cuda.current_device()).or_raise()?;
    Ok(current.map_or(0, runtime::Device::ordinal))
}

/// Makes a device this thread's current one.
#[pyfunction]
pub fn set_device(py: Python, device: &Object) -> PyResult<()> {
    let device = Device::given(py, Some(device))?;
    py.detach(|| device.set_current()).or_raise()
}

/// Waits for all of this process's work on a device, by default the current one.
#[pyfunction]
#[pyo3(signature = (device=None))]
pub fn synchronize(py: Python, device: Option<&Object>) -> PyResult<()> {
    let device = Device::given(py, device)?;
    py.detach(|| device.synchronize()).or_raise()
}

/// The live scopes of one `CudaTrace`.
#[pyclass(frozen)]
struct Scopes(runtime::Device, Mutex<Vec<TraceScope>>);

#[pymethods]
impl Scopes {
    fn start(&self, py: Python) -> PyResult<()> {
        let scope = py.detach(|| TraceScope::cuda(self.0)).or_raise()?;
        _ = self.1.lock().map(|mut scopes| scopes.push(scope));
        Ok(())
    }

    fn stop(&self, py: Python) {
        py.detach(|| _ = self.1.lock().map(|mut scopes| scopes.pop()));
    }
}

/// A context manager in which CUDA's profiler collects, on a device or the current one.
#[pyfunction]
#[pyo3(signature = (device=None))]
pub fn cuda_trace<'py>(py: Python<'py>, device: Option<&Object>) -> Answer<'py> {
    let device = Device::given(py, device)?;
    record!(
        py,
        CudaTrace { device: Device::from(device), _scopes: Scopes(device, Mutex::default()) }
    )
}

#[pyfunction]
pub fn onetrace_warning() -> Option<&'static str> {
    TraceScope::intel_warning()
}
