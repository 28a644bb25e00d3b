//! The device guard.

use std::{
    cell::RefCell,
    mem::{ManuallyDrop, MaybeUninit},
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};

use gpufacts::{
    Api,
    runtime::{Device, DeviceGuard, Entered},
};

use crate::{
    boundary::{Text, call, create, free, give, given},
    gpu::gpufacts_gpu,
    status::gpufacts_status::{self, *},
};

/// A device of a compute API. Making one initialises that API in this process: CUDA then ignores
/// changes to its mask, and fails in a forked child.
pub struct gpufacts_device(Device);

/// Stands for one gpufacts_device_enter(). It is never 0, and no two are the same.
pub type gpufacts_entry = u64;

/// Threads take numbers in batches, so that entering shares no memory between them.
const BATCH: u64 = 1 << 16;
static NEXT_BATCH: AtomicU64 = AtomicU64::new(1);

struct Entries {
    numbers: Range<u64>,
    /// A thread that ends without leaving must not call a driver from its destructors.
    open: Vec<(gpufacts_entry, ManuallyDrop<Entered>)>,
}

thread_local! {
    static ENTRIES: RefCell<Entries> = const { RefCell::new(Entries { numbers: 0..0, open: Vec::new() }) };
}

impl Entries {
    fn add(&mut self, entered: Entered) -> gpufacts_entry {
        let number = self.numbers.next().unwrap_or_else(|| {
            let first = NEXT_BATCH.fetch_add(BATCH, Ordering::Relaxed);
            self.numbers = first + 1..first + BATCH;
            first
        });
        self.open.push((number, ManuallyDrop::new(entered)));
        number
    }

    fn remove(&mut self, entry: gpufacts_entry) -> Option<Entered> {
        let at = self.open.iter().rposition(|open| open.0 == entry)?;
        Some(ManuallyDrop::into_inner(self.open.remove(at).1))
    }
}

/// The device of "cuda", "hip" or "level-zero" with this number under the current masks.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_device_new(
    api: Text,
    ordinal: u32,
    out: Option<&mut MaybeUninit<Option<Box<gpufacts_device>>>>,
) -> gpufacts_status {
    create(out, || Ok(gpufacts_device(api.read("api")?.parse::<Api>()?.device(ordinal)?)))
}

/// The device that a discovered GPU or partition is in its vendor's API.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_device_of(
    gpu: Option<&gpufacts_gpu>,
    out: Option<&mut MaybeUninit<Option<Box<gpufacts_device>>>>,
) -> gpufacts_status {
    create(out, || Ok(gpufacts_device(Device::of(&given(gpu, "gpu")?.gpu)?)))
}

/// Frees a device's handle. Its entries stay open, and its context stays.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_device_free(device: Option<Box<gpufacts_device>>) {
    free(device);
}

/// The API's number for it, as cudaSetDevice() takes it.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_device_ordinal(
    device: Option<&gpufacts_device>,
    out: Option<&mut MaybeUninit<u32>>,
) -> gpufacts_status {
    give(out, || Ok(given(device, "device")?.0.ordinal()))
}

/// Makes a device current on this thread, and on first use creates its primary context. Entries
/// nest. After that it takes no lock, and allocates only when the thread nests deeper than ever.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_device_enter(
    device: Option<&gpufacts_device>,
    out: Option<&mut MaybeUninit<gpufacts_entry>>,
) -> gpufacts_status {
    give(out, || {
        let entered = DeviceGuard::new(given(device, "device")?.0).enter()?;
        let added = ENTRIES.try_with(|entries| entries.borrow_mut().add(entered));
        added.map_err(|_| GPUFACTS_UNSUPPORTED.because("this thread is ending"))
    })
}

/// Leaves, on the thread that entered. In whatever order entries are left, the latest open one's
/// device is current, and after the last comes whatever was current before the first.
#[unsafe(no_mangle)]
pub extern "C" fn gpufacts_device_leave(entry: gpufacts_entry) -> gpufacts_status {
    call(|| {
        let entered = ENTRIES.try_with(|entries| entries.borrow_mut().remove(entry));
        entered.ok().flatten().map(drop).ok_or_else(|| {
            let message = format!("entry {entry} was left already, or was not made on this thread");
            GPUFACTS_NOT_ENTERED.because(message)
        })
    })
}
