//! Safe calls into NVML, through the declarations of `nvml-wrapper-sys`.

#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_uint, c_ulong};

use nvml_wrapper_sys::bindings as sys;

use super::{ConfidentialState, Memory, Pci, RawProcess, status::*};
use crate::{
    raw::Answer,
    system::{Loader, NotInstalled, c_text},
};

const NAMES: &[&str] = if cfg!(windows) {
    &["nvml.dll", r"C:\Program Files\NVIDIA Corporation\NVSMI\nvml.dll"]
} else {
    &["libnvidia-ml.so.1", "/usr/lib/wsl/lib/libnvidia-ml.so.1"]
};

/// Over twice the longest text that the header allows.
const TEXT: usize = 256;
const MAX_PROCESSES: c_uint = 1 << 16;

type Symbol<F> = Result<F, libloading::Error>;
type Status = sys::nvmlReturn_t;
type Query<T> = Symbol<unsafe extern "C" fn(sys::nvmlDevice_t, *mut T) -> Status>;
type QueryOf = Symbol<unsafe extern "C" fn(sys::nvmlDevice_t, c_uint, *mut c_uint) -> Status>;
type TextQuery = Symbol<unsafe extern "C" fn(sys::nvmlDevice_t, *mut c_char, c_uint) -> Status>;
type ListQuery<T> = Symbol<unsafe extern "C" fn(sys::nvmlDevice_t, *mut c_uint, *mut T) -> Status>;

/// A type for which all zeros is a value: a number, a pointer, or a C struct of those.
pub(super) trait Plain: Copy {}
impl Plain for u32 {}
impl Plain for i32 {}
impl Plain for (u32, u32) {}
impl Plain for (i32, i32) {}
impl Plain for [c_char; TEXT] {}
impl Plain for sys::nvmlDevice_t {}
impl Plain for sys::nvmlPciInfo_t {}
impl Plain for sys::nvmlFieldValue_t {}
impl Plain for sys::nvmlMemory_t {}
impl Plain for sys::nvmlMemory_v2_t {}
impl Plain for sys::nvmlUtilization_t {}
impl Plain for sys::nvmlDeviceAttributes_t {}
impl Plain for sys::nvmlConfComputeSystemState_t {}
impl Plain for sys::nvmlGpuFabricInfo_t {}
impl Plain for sys::nvmlProcessInfo_v1_t {}
impl Plain for sys::nvmlProcessInfo_v2_t {}

fn zeroed<T: Plain>() -> T {
    // SAFETY: that is what `Plain` means.
    unsafe { std::mem::zeroed() }
}

/// Lets a function, if the library has it, fill a zeroed `T`.
fn fill<F: Copy, T: Plain>(
    symbol: &Symbol<F>,
    call: impl FnOnce(F, &mut T) -> Status,
) -> Answer<T> {
    let Ok(function) = symbol else { return Answer::NoSymbol };
    let mut value = zeroed();
    Answer::from_status(call(*function, &mut value), || value)
}

fn text<F: Copy>(
    symbol: &Symbol<F>,
    call: impl FnOnce(F, *mut c_char, c_uint) -> Status,
) -> Answer<String> {
    fill(symbol, |f, buffer: &mut [c_char; TEXT]| call(f, buffer.as_mut_ptr(), TEXT as c_uint))
        .map(|buffer| c_text(&buffer))
}

fn bus_id(info: &sys::nvmlPciInfo_t) -> String {
    c_text(if info.busId[0] == 0 { &info.busIdLegacy } else { &info.busId })
}

/// Lets a function fill a mask of this many bits, and gives those that it set.
fn set_bits<F: Copy>(
    symbol: &Symbol<F>,
    bits: u32,
    call: impl FnOnce(F, c_uint, *mut c_ulong) -> Status,
) -> Answer<Vec<u32>> {
    const WORD: u32 = c_ulong::BITS;
    let mut mask: Vec<c_ulong> = vec![0; bits.div_ceil(WORD) as usize];
    fill(symbol, |f, _: &mut u32| call(f, mask.len() as c_uint, mask.as_mut_ptr())).map(|_| {
        (0..bits).filter(|bit| mask[(bit / WORD) as usize] >> (bit % WORD) & 1 == 1).collect()
    })
}

pub(super) struct Library(pub Box<sys::NvmlLib>);

/// A handle that NVML gave out, to a GPU or a MIG device.
#[derive(Clone, Copy)]
pub(super) struct Handle<'a> {
    pub library: &'a Library,
    raw: sys::nvmlDevice_t,
}

impl Library {
    pub fn open(loader: &mut Loader) -> Result<Self, NotInstalled> {
        let library = loader.open(NAMES, "nvmlInit_v2")?;
        // SAFETY: the library has NVML's name, so its symbols have the header's signatures.
        let functions = unsafe { sys::NvmlLib::from_library(library) };
        functions
            .map(|all| Self(Box::new(all)))
            .map_err(|error| NotInstalled(vec![error.to_string()]))
    }

    pub fn init(&self) -> Answer<()> {
        // SAFETY: it takes no arguments.
        fill(&self.0.nvmlInit_v2, |f, _: &mut u32| unsafe { f() }).map(drop)
    }

    /// Undoes our `init` only: NVML counts them.
    pub fn shut_down(&self) {
        // SAFETY: it takes no arguments; handles that are used afterwards give an error.
        fill(&self.0.nvmlShutdown, |f, _: &mut u32| unsafe { f() });
    }

    pub fn driver_version(&self) -> Answer<String> {
        // SAFETY: `text` passes a buffer and its size.
        text(&self.0.nvmlSystemGetDriverVersion, |f, buffer, size| unsafe { f(buffer, size) })
    }

    pub fn cuda_driver_version(&self) -> Answer<i32> {
        // SAFETY: the pointer is to an int.
        fill(&self.0.nvmlSystemGetCudaDriverVersion_v2, |f, version| unsafe { f(version) })
    }

    pub fn confidential_state(&self) -> Answer<ConfidentialState> {
        // SAFETY: the pointer is to the struct that the function declares.
        fill(&self.0.nvmlSystemGetConfComputeState, |f, state| unsafe { f(state) }).map(|state| {
            ConfidentialState { feature: state.ccFeature, devtools: state.devToolsMode }
        })
    }

    pub fn confidential_ready(&self) -> Answer<u32> {
        // SAFETY: the pointer is to an unsigned int.
        fill(&self.0.nvmlSystemGetConfComputeGpusReadyState, |f, ready| unsafe { f(ready) })
    }

    fn process_name(&self, pid: u32) -> Answer<String> {
        // SAFETY: `text` passes a buffer and its size.
        text(&self.0.nvmlSystemGetProcessName, |f, buffer, size| unsafe { f(pid, buffer, size) })
    }

    pub fn count(&self) -> Answer<u32> {
        // SAFETY: the pointer is to an unsigned int.
        fill(&self.0.nvmlDeviceGetCount_v2, |f, count| unsafe { f(count) })
    }

    pub fn handle(&self, index: u32) -> Answer<Handle<'_>> {
        // SAFETY: the pointer is to a handle.
        fill(&self.0.nvmlDeviceGetHandleByIndex_v2, |f, raw| unsafe { f(index, raw) })
            .map(|raw| Handle { library: self, raw })
    }
}

impl Handle<'_> {
    pub fn get<T: Plain>(self, query: &Query<T>) -> Answer<T> {
        // SAFETY: the handle is NVML's own, and the pointer is to the type that `query` declares.
        fill(query, |f, value| unsafe { f(self.raw, value) })
    }

    /// Asks about one of several clocks or sensors.
    pub fn get_of(self, query: &QueryOf, which: c_uint) -> Answer<u32> {
        // SAFETY: as in `get`.
        fill(query, |f, value| unsafe { f(self.raw, which, value) })
    }

    pub fn text(self, query: &TextQuery) -> Answer<String> {
        // SAFETY: the handle is NVML's own, and `text` passes a buffer and its size.
        text(query, |f, buffer, size| unsafe { f(self.raw, buffer, size) })
    }

    /// The current value of a mode that also has a pending one.
    pub fn current_mode(
        self,
        query: &Symbol<unsafe extern "C" fn(sys::nvmlDevice_t, *mut c_uint, *mut c_uint) -> Status>,
    ) -> Answer<u32> {
        // SAFETY: the handle is NVML's own, and both pointers are to unsigned ints.
        fill(query, |f, (current, pending): &mut (u32, u32)| unsafe {
            f(self.raw, current, pending)
        })
        .map(|modes| modes.0)
    }

    pub fn capability(self) -> Answer<(i32, i32)> {
        let query = &self.library.0.nvmlDeviceGetCudaComputeCapability;
        // SAFETY: the handle is NVML's own, and both pointers are to ints.
        fill(query, |f, (major, minor): &mut (i32, i32)| unsafe { f(self.raw, major, minor) })
    }

    pub fn pci(self) -> Answer<Pci> {
        let api = &self.library.0;
        let info = self
            .get(&api.nvmlDeviceGetPciInfo_v3)
            .or_older(|| self.get(&api.nvmlDeviceGetPciInfo_v2));
        info.map(|info| Pci {
            bus_id: bus_id(&info),
            device_id: info.pciDeviceId,
            subsystem_id: info.pciSubSystemId,
        })
    }

    pub fn memory(self) -> Answer<Memory> {
        let api = &self.library.0;
        let second = fill(&api.nvmlDeviceGetMemoryInfo_v2, |f, info: &mut sys::nvmlMemory_v2_t| {
            info.version = size_of::<sys::nvmlMemory_v2_t>() as c_uint | 2 << 24;
            // SAFETY: the handle is NVML's own, and the struct has the version that it states.
            unsafe { f(self.raw, info) }
        });
        match second {
            Answer::NoSymbol | Answer::Error(FUNCTION_NOT_FOUND | ARGUMENT_VERSION_MISMATCH) => {
                self.get(&api.nvmlDeviceGetMemoryInfo).map(|m| Memory {
                    total: m.total,
                    reserved: None,
                    used: m.used,
                    free: m.free,
                })
            }
            second => second.map(|m| Memory {
                total: m.total,
                reserved: Some(m.reserved),
                used: m.used,
                free: m.free,
            }),
        }
    }

    pub fn remote_bus_id(self, link: u32) -> Answer<String> {
        let query = &self.library.0.nvmlDeviceGetNvLinkRemotePciInfo_v2;
        // SAFETY: the handle is NVML's own, and the pointer is to the struct that `query` declares.
        fill(query, |f, info| unsafe { f(self.raw, link, info) }).map(|info| bus_id(&info))
    }

    pub fn p2p(self, peer: Self, capability: c_uint) -> Answer<u32> {
        let query = &self.library.0.nvmlDeviceGetP2PStatus;
        // SAFETY: both handles are NVML's own, and the pointer is to an unsigned int.
        fill(query, |f, status| unsafe { f(self.raw, peer.raw, capability, status) })
    }

    /// Asks for small whole numbers, each by its field's id and its scope.
    pub fn fields(self, asked: &[(u32, u32)]) -> Answer<Vec<Answer<u32>>> {
        let blank =
            |&(id, scope)| sys::nvmlFieldValue_t { fieldId: id, scopeId: scope, ..zeroed() };
        let mut fields: Vec<_> = asked.iter().map(blank).collect();
        // SAFETY: every field began as zeros, and any bytes are an unsigned int.
        let number = |field: &sys::nvmlFieldValue_t| unsafe { field.value.uiVal };
        // SAFETY: the handle is NVML's own, and the count is that of the buffer.
        fill(&self.library.0.nvmlDeviceGetFieldValues, |f, _: &mut u32| unsafe {
            f(self.raw, fields.len() as c_int, fields.as_mut_ptr())
        })
        .map(|_| fields.iter().map(|f| Answer::from_status(f.nvmlReturn, || number(f))).collect())
    }

    pub fn near_nodes(self, most: u32) -> Answer<Vec<u32>> {
        // SAFETY: the handle is NVML's own, and `set_bits` passes a buffer and its size.
        set_bits(&self.library.0.nvmlDeviceGetMemoryAffinity, most, |f, size, mask| unsafe {
            f(self.raw, size, mask, sys::NVML_AFFINITY_SCOPE_NODE)
        })
    }

    pub fn near_cpus(self, most: u32) -> Answer<Vec<u32>> {
        // SAFETY: as in `near_nodes`.
        set_bits(&self.library.0.nvmlDeviceGetCpuAffinity, most, |f, size, mask| unsafe {
            f(self.raw, size, mask)
        })
    }

    pub fn mig_device(self, index: u32) -> Answer<Self> {
        let query = &self.library.0.nvmlDeviceGetMigDeviceHandleByIndex;
        // SAFETY: the handle is NVML's own, and the pointer is to a handle.
        fill(query, |f, raw| unsafe { f(self.raw, index, raw) }).map(|raw| Self { raw, ..self })
    }

    /// Asks the newest of a process query's three versions.
    pub fn processes(
        self,
        third: &ListQuery<sys::nvmlProcessInfo_v2_t>,
        second: &ListQuery<sys::nvmlProcessInfo_v2_t>,
        first: &ListQuery<sys::nvmlProcessInfo_v1_t>,
    ) -> Answer<Vec<RawProcess>> {
        let process = |pid, memory| RawProcess {
            pid,
            memory,
            name: self.library.process_name(pid).ok().cloned(),
        };
        self.list(third)
            .or_older(|| self.list(second))
            .map(|list| list.iter().map(|p| process(p.pid, p.usedGpuMemory)).collect())
            .or_older(|| {
                self.list(first)
                    .map(|list| list.iter().map(|p| process(p.pid, p.usedGpuMemory)).collect())
            })
    }

    fn list<T: Plain>(self, query: &ListQuery<T>) -> Answer<Vec<T>> {
        let mut room: c_uint = 64;
        loop {
            // Twice the room: some 535 drivers wrote longer records than they declared.
            let mut records = vec![zeroed::<T>(); 2 * room as usize];
            let count = fill(query, |f, count: &mut c_uint| {
                *count = room;
                // SAFETY: the handle is NVML's own, and the buffer holds more than `count` records.
                unsafe { f(self.raw, count, records.as_mut_ptr()) }
            });
            if count != Answer::Error(INSUFFICIENT_SIZE) || room >= MAX_PROCESSES {
                return count.map(|count| {
                    records.truncate(count.min(room) as usize);
                    records
                });
            }
            room *= 4;
        }
    }
}
