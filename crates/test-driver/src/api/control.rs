//! Contexts, streams and allocations, of libcuda and libamdhip64.
//!
//! Handles are only numbers. The low byte of each is its device's ordinal, and a stream's low two
//! bytes are its context.

use std::{
    cell::{Cell, RefCell},
    sync::atomic::{AtomicUsize, Ordering},
};

use super::{Out, SCENARIO, Status, cuda, enter, hip};

const INVALID_CONTEXT: u32 = 201;
const PRIMARY: usize = 0x100;
const SECONDARY: usize = 0x200;

/// No real allocation lies here. The second byte is HIP's memory type.
const HEAP: usize = 0x00f0 << 48;
const HOST: usize = 1;
const DEVICE: usize = 2;
const MANAGED: usize = 3;

thread_local! {
    static CONTEXTS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
    static HIP_DEVICE: Cell<usize> = const { Cell::new(0) };
}

fn ordinal(handle: usize) -> i32 {
    (handle & 0xff) as i32
}

fn context() -> Status<usize> {
    CONTEXTS.with_borrow(|stack| stack.last().copied()).ok_or(INVALID_CONTEXT)
}

/// The log gets an entry such as `context:2`.
fn create_context(kind: usize, device: i32, function: &str) -> Status<usize> {
    cuda::device(device, function)?;
    enter(&format!("context:{device}"))?;
    Ok(kind | device as usize)
}

fn new_stream(owner: usize) -> usize {
    static STREAMS: AtomicUsize = AtomicUsize::new(1);
    STREAMS.fetch_add(1, Ordering::Relaxed) << 16 | owner
}

/// The default streams are those of whatever is current.
fn owner(stream: usize, current: Status<usize>) -> Status<usize> {
    if stream <= 2 { current } else { Ok(stream & 0xffff) }
}

fn allocate(pointer: Out<usize>, kind: usize, owner: usize) -> Status {
    pointer.set(HEAP | kind << 8 | owner & 0xff)
}

fn memory_type(address: usize) -> usize {
    if address & !0xffff == HEAP { address >> 8 & 0xff } else { 0 }
}

exports! { function;
    fn cuDevicePrimaryCtxRetain(context: Out<usize>, device: i32) {
        context.set(create_context(PRIMARY, device, function)?)
    }
    fn cuCtxCreate_v2(context: Out<usize>, _flags: u32, device: i32) {
        let created = create_context(SECONDARY, device, function)?;
        CONTEXTS.with_borrow_mut(|stack| stack.push(created));
        context.set(created)
    }
    fn cuCtxGetCurrent(current: Out<usize>) { current.set(context().unwrap_or_default()) }
    fn cuCtxSetCurrent(context: usize) {
        if context & SECONDARY != 0 {
            enter("secondary-context")?;
        }
        CONTEXTS.with_borrow_mut(|stack| {
            stack.pop();
            stack.extend((context != 0).then_some(context));
        });
        Ok(())
    }
    fn cuCtxGetDevice(device: Out<i32>) { device.set(ordinal(context()?)) }
    fn cuCtxSynchronize() { enter(&format!("synchronize:{}", ordinal(context()?))) }
    fn cuMemGetInfo_v2(free: Out<usize>, total: Out<usize>) {
        let bytes = cuda::device(ordinal(context()?), function)?.memory();
        free.set(bytes / 2).and(total.set(bytes))
    }
    fn cuProfilerStart() { context().map(drop) }
    fn cuProfilerStop() { context().map(drop) }
    fn cuStreamCreate(stream: Out<usize>, _flags: u32) { stream.set(new_stream(context()?)) }
    fn cuStreamGetCtx(stream: usize, out: Out<usize>) { out.set(owner(stream, context())?) }
    fn cuStreamSynchronize(stream: usize) {
        enter(&format!("synchronize:{}", ordinal(owner(stream, context())?)))
    }
    fn cuStreamDestroy_v2(_stream: usize) { Ok(()) }
    fn cuMemAlloc_v2(pointer: Out<usize>) { allocate(pointer, DEVICE, context()?) }
    fn cuMemAllocManaged(pointer: Out<usize>) { allocate(pointer, MANAGED, context()?) }
    fn cuMemAllocHost_v2(pointer: Out<usize>) { allocate(pointer, HOST, context()?) }
    fn cuPointerGetAttributes(count: u32, asked: Out<[u32; 3]>, to: Out<[Out<i32>; 3]>, at: usize) {
        assert_eq!(count, 3);
        let kind = memory_type(at);
        asked.get().into_iter().zip(to.get()).try_for_each(|(attribute, out)| match attribute {
            2 => out.set(kind.min(DEVICE) as i32),
            8 => out.set((kind == MANAGED).into()),
            9 => out.set(if kind == 0 { -2 } else { ordinal(at) }),
            _ => Err(1),
        })
    }

    fn hipGetLastError() { Ok(()) }
    fn hipGetDevice(device: Out<i32>) { device.set(ordinal(HIP_DEVICE.get())) }
    fn hipSetDevice(device: i32) {
        hip::device(device as usize).map(|_| HIP_DEVICE.set(device as usize))
    }
    fn hipDeviceSynchronize() { enter(&format!("synchronize:{}", HIP_DEVICE.get())) }
    fn hipMemGetInfo(free: Out<u64>, total: Out<u64>) {
        let bytes = SCENARIO.hip[HIP_DEVICE.get()].memory;
        free.set(bytes / 2).and(total.set(bytes))
    }
    fn hipStreamCreateWithFlags(stream: Out<usize>) { stream.set(new_stream(HIP_DEVICE.get())) }
    fn hipStreamGetDevice(stream: usize, device: Out<i32>) {
        device.set(ordinal(owner(stream, Ok(HIP_DEVICE.get()))?))
    }
    fn hipStreamSynchronize(stream: usize) {
        enter(&format!("synchronize:{}", owner(stream, Ok(HIP_DEVICE.get()))?))
    }
    fn hipStreamDestroy(_stream: usize) { Ok(()) }
    fn hipMalloc(pointer: Out<usize>) { allocate(pointer, DEVICE, HIP_DEVICE.get()) }
    fn hipMallocManaged(pointer: Out<usize>) { allocate(pointer, MANAGED, HIP_DEVICE.get()) }
    fn hipHostMalloc(pointer: Out<usize>) { allocate(pointer, HOST, HIP_DEVICE.get()) }
    fn hipPointerGetAttributes(out: Out<[i32; 8]>, at: usize) {
        out.set([memory_type(at) as i32, ordinal(at), 0, 0, 0, 0, 0, 0])
    }
}
