//! Compile targets. An input is a list on one line, and then the lines that a compiler lists.
#![no_main]

use std::hint::black_box;

use gpufacts::{
    Version,
    targets::{Chooser, Format, Platform, Target},
};
use gpufacts_fuzz::MACHINE;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (list, listing) = text.split_once('\n').unwrap_or((text, ""));
    let wanted = Target::list(list).unwrap_or_default();
    let known: Vec<Target> = listing.lines().filter_map(|line| line.parse().ok()).collect();
    assert_eq!(Target::list(&Format::Plain.join(&wanted)).unwrap_or_default(), wanted);
    for format in [Format::Cmake, Format::Nvcc, Format::Torch, Format::Hip] {
        black_box(format.join(&wanted));
    }
    for chooser in [Chooser::cuda(), Chooser::hip()] {
        _ = black_box(chooser.compiler_knows(Some(&known)).choose_from(&wanted, &MACHINE));
    }
    let toolkit: Option<Version> = listing.lines().find_map(|line| line.parse().ok());
    for gpu in known.iter().take(8) {
        let platform = Platform::new(*gpu).with_cuda_driver(Version::new(12, 4));
        black_box((gpu.family(), platform.runs(&wanted, toolkit.as_ref())));
    }
});
