//! hwloc's XML, and all that is worked out from it.
#![no_main]

use gpufacts::Capture;
use gpufacts_fuzz::questions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = Capture::from_bytes(bytes).map(questions::of_capture);
});
