//! Seeded values of `CUDA_VISIBLE_DEVICES`, from well-formed to garbled.

use std::collections::BTreeSet;

use fastrand::Rng;

/// `count` different values that speak of the GPU with this UUID.
pub fn generate(uuid: &str, count: usize) -> BTreeSet<String> {
    let (mut rng, mut values) = (Rng::with_seed(0x5eed), BTreeSet::new());
    while values.len() < count {
        let likes_uuids = rng.bool();
        let entries: Vec<String> = (0..rng.usize(1..=4))
            .map(|_| {
                if likes_uuids == (rng.u8(..8) > 0) {
                    by_uuid(&mut rng, uuid)
                } else {
                    by_index(&mut rng)
                }
            })
            .collect();
        values
            .insert(entries.join(pick(&mut rng, &[",", ",", ",", ",", ",", ", ", ",,", ";", " "])));
    }
    values
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// Mostly nothing.
fn seldom<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    if rng.u8(..4) == 0 { pick(rng, choices) } else { "" }
}

fn by_index(rng: &mut Rng) -> String {
    let odd =
        ["1", "7", "00", "010", "4294967296", "4294967297", "18446744073709551616", "all", "", "é"];
    let number = if rng.u8(..3) > 0 { "0" } else { pick(rng, &odd) };
    let before = seldom(rng, &[" ", "\t", "\x0b", "+", "-", "+-", "\"", "[", "\u{a0}"]);
    [before, number, seldom(rng, &[" ", "\r", "x1", ".5", "-3", "abc", "\"", "/1"])].concat()
}

fn by_uuid(rng: &mut Rng, uuid: &str) -> String {
    let mut id = uuid[4..].to_owned();
    for _ in 0..rng.u8(..3) {
        let at = rng.usize(..=id.len());
        match rng.u8(..7) {
            0 | 1 => id.truncate(at),
            2 => id.make_ascii_uppercase(),
            3 => id.retain(|c| c != '-'),
            4 | 5 => id.insert(at, '-'),
            _ => id.insert_str(at, pick(rng, &["0", "f", "g", " "])),
        }
    }
    let (prefix, suffix) = match rng.u8(..12) {
        0 => ("MIG-GPU-", pick(rng, &["", "/1/0", "/0/0", "/-1/-1", "/-1", "/-1/0", "/-1/-1/5"])),
        1 => (pick(rng, &["gpu-", "", " GPU-", "GPU", "mig-"]), ""),
        kind => {
            (if kind < 5 { "MIG-" } else { "GPU-" }, seldom(rng, &[" ", "x", "0", "-", "/1/0"]))
        }
    };
    [prefix, &id, suffix].concat()
}
