//! What `ptxas -v` prints, and the header of PTX.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gpufacts_fuzz::questions::of_compiled(bytes));
