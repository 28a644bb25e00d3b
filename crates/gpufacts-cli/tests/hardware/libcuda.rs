//! The CUDA driver in this process, called without the code under test.
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, c_int, c_uint, c_void},
    mem, ptr,
};

pub const SUCCESS: c_int = 0;
pub const NOT_INITIALIZED: c_int = 3;

/// # Safety
/// `F` must be the function pointer type that `cuda.h` declares for `name`.
unsafe fn function<F>(name: &CStr) -> F {
    // SAFETY: both names end in NUL, the library is never closed, and the caller vouches for `F`.
    unsafe {
        let library = libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_NOW);
        assert!(!library.is_null(), "cannot load libcuda.so.1");
        let address = libc::dlsym(library, name.as_ptr());
        assert!(!address.is_null(), "libcuda.so.1 has no {name:?}");
        mem::transmute_copy(&address)
    }
}

fn init() -> extern "C" fn(c_uint) -> c_int {
    // SAFETY: this is the signature of `cuInit`.
    unsafe { function(c"cuInit") }
}

/// The status of `cuDeviceGetCount`, which tells whether CUDA is initialised and changes nothing.
pub fn device_count_status() -> c_int {
    // SAFETY: this is the signature of `cuDeviceGetCount`.
    let count: extern "C" fn(&mut c_int) -> c_int = unsafe { function(c"cuDeviceGetCount") };
    count(&mut 0)
}

/// The status of `cuInit` in a forked child.
pub fn forked_init_status() -> c_int {
    let init = init();
    let mut status = 0;
    // SAFETY: the child only calls `cuInit` and exits; the alarm ends it if it hangs on a lock.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(60);
            libc::_exit(init(0).min(255));
        }
        assert!(child > 0 && libc::waitpid(child, &mut status, 0) == child, "cannot fork");
    }
    assert!(libc::WIFEXITED(status), "the forked child died of signal {}", libc::WTERMSIG(status));
    libc::WEXITSTATUS(status)
}

/// Does the harm that discovery must not: initialises CUDA and creates a context.
pub fn create_context() {
    assert_eq!(init()(0), SUCCESS);
    // SAFETY: this is the signature of `cuDevicePrimaryCtxRetain`.
    let retain: extern "C" fn(&mut *mut c_void, c_int) -> c_int =
        unsafe { function(c"cuDevicePrimaryCtxRetain") };
    assert_eq!(retain(&mut ptr::null_mut(), 0), SUCCESS);
}
