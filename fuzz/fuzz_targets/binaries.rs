//! Fat binaries, bundles, code objects, and the files that hold them.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gpufacts_fuzz::questions::of_compiled(bytes));
