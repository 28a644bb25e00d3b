//! The text of sysfs and procfs files. An input is a list of edits to a synthetic machine's.
#![no_main]

use gpufacts_fuzz::{FILES, json, open, questions};
use serde_json::Value;

/// Which text, where in it, how many characters go, and what comes in their place.
type Edit<'a> = (u16, u8, u8, &'a str);

libfuzzer_sys::fuzz_target!(|edits: Vec<Edit>| {
    let mut capture = FILES.clone();
    let mut leaves = json::leaves(&mut capture);
    for (which, at, removed, inserted) in edits {
        let splice = |old: &str| -> String {
            let at = usize::from(at) % (old.len() + 1);
            let rest = old.chars().skip(at + usize::from(removed));
            old.chars().take(at).chain(inserted.chars()).chain(rest).collect()
        };
        let which = usize::from(which) % leaves.len();
        match &mut *leaves[which] {
            Value::String(text) => *text = splice(text),
            // A capture keeps KFD's files as numbers.
            number => *number = splice(&number.to_string()).parse().unwrap_or(0u64).into(),
        }
    }
    if let Ok(capture) = open(&capture) {
        let machine = capture.machine();
        questions::of_values(&machine);
        questions::of_topology(&machine);
    }
});
