//! The state of the CUDA driver in this process.

use crate::native::{CUDA, in_fork};

pub const SUCCESS: i32 = 0;
pub const NOT_INITIALIZED: i32 = 3;

/// The status of `cuDeviceGetCount`, which tells whether CUDA is initialised and changes nothing.
pub fn device_count_status() -> i32 {
    let mut count = 0;
    CUDA.status("cuDeviceGetCount", &[(&raw mut count) as usize])
}

/// The status of `cuInit` in a forked child.
pub fn forked_init_status() -> i32 {
    in_fork(|| CUDA.status("cuInit", &[0]))
}

/// Does the harm that discovery must not: initialises CUDA and creates a context.
pub fn create_context() {
    CUDA.call("cuInit", &[0]);
    CUDA.get("cuDevicePrimaryCtxRetain", &[0]);
}
