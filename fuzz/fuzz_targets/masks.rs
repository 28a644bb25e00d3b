//! Visibility masks and SYCL filters. An input has a line for each variable's value.
#![no_main]

use gpufacts::visibility::SyclFilter;
use gpufacts_fuzz::{FILES, FILES_AND_DRIVERS, open, questions};

const VARIABLES: [&str; 9] = [
    "CUDA_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "ZE_AFFINITY_MASK",
    "ONEAPI_DEVICE_SELECTOR",
    "CUDA_DEVICE_ORDER",
    "ZE_FLAT_DEVICE_HIERARCHY",
    "ZE_ENABLE_PCI_ID_DEVICE_ORDER",
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The first line is a SYCL filter, and `~` leaves a variable unset.
    let mut lines = text.split('\n');
    let filter = lines.next().unwrap_or_default().parse::<SyclFilter>();
    let mut capture =
        if text.len().is_multiple_of(2) { FILES.clone() } else { FILES_AND_DRIVERS.clone() };
    for (name, value) in VARIABLES.into_iter().zip(lines).filter(|(_, value)| *value != "~") {
        capture["host"]["environment"][name] = value.into();
    }
    let machine = open(&capture).unwrap().machine();
    questions::of_visibility(&machine);
    _ = filter.map(|filter| filter.devices(&machine));
});
