//! Filters, which must also mean the same once they are printed and read again.
#![no_main]

use gpufacts::Filter;
use gpufacts_fuzz::MACHINE;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(filter) = text.parse::<Filter>() else { return };
    let reread: Filter = filter.to_string().parse().unwrap();
    for gpu in MACHINE.devices() {
        assert_eq!(filter.matches(gpu), reread.matches(gpu));
    }
});
