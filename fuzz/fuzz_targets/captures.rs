//! Captures, and all that is worked out from one.
#![no_main]

use gpufacts::Capture;
use gpufacts_fuzz::{json, questions};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|bytes: &[u8]| {
    _ = Capture::from_bytes(bytes).map(questions::of_capture);
});

fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    if random.u8(..16) > 0
        && let Ok(mut document) = serde_json::from_slice(&bytes[..size])
    {
        (0..random.u8(1..4)).for_each(|_| json::mutate(&mut document, &mut random));
        let text = serde_json::to_vec(&document).unwrap();
        if text.len() <= max_size {
            bytes[..text.len()].copy_from_slice(&text);
            return text.len();
        }
    }
    fuzzer_mutate(bytes, size, max_size)
});
