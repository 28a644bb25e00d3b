//! The names of GPUs, and the short values: addresses, CPU lists, versions and sizes.
#![no_main]

use std::{
    fmt::{Debug, Display},
    str::FromStr,
};

use gpufacts::{Bytes, BytesPerSecond, CpuList, Hertz, PciAddress, PciId, Version};
use gpufacts_fuzz::{MACHINE, questions::show};

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = MACHINE.find(text);
    reads_back::<PciAddress>(text);
    reads_back::<PciId>(text);
    reads_back::<CpuList>(text);
    reads_back::<Version>(text);
    // These are rounded when printed.
    _ = text.parse::<Bytes>().map(show);
    _ = text.parse::<BytesPerSecond>().map(show);
    _ = text.parse::<Hertz>().map(show);
});

fn reads_back<T: FromStr + Display + Debug + PartialEq>(text: &str) {
    if let Ok(value) = text.parse::<T>() {
        assert_eq!(value.to_string().parse().ok(), Some(value));
    }
}
