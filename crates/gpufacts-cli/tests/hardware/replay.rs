//! A replayed capture gives the live answer.

use std::fs;

use gpufacts::{Capture, Machine, Property};
use tempfile::NamedTempFile;

use crate::{
    nvidia_smi::Report,
    support::{assert_none, every_source, gpufacts, gpus_and_partitions, query},
};

/// What redaction replaces. A partition's id is its UUID, and processes have names.
const IDENTIFIERS: &[Property] =
    &[Property::ID, Property::UUID, Property::SERIAL, Property::HOST_NAME, Property::PROCESSES];

fn fixed(property: &Property) -> bool {
    !property.is_sampled()
}

fn anonymous(property: &Property) -> bool {
    !IDENTIFIERS.contains(property)
}

fn reopened(capture: &Capture) -> Machine {
    Capture::from_bytes(capture.to_json().as_bytes()).unwrap().machine()
}

fn differences(live: &Machine, replayed: &Machine, compared: fn(&Property) -> bool) -> Vec<String> {
    assert!(live.gpus().len() >= Report::now().gpus.len(), "{live:#?}");
    assert_eq!(gpus_and_partitions(live).count(), gpus_and_partitions(replayed).count());
    let mut differences = Vec::new();
    for (gpu, replayed) in gpus_and_partitions(live).zip(gpus_and_partitions(replayed)) {
        for property in Property::all().filter(compared) {
            let (live, replayed) = (gpu.get(property), replayed.get(property));
            if live != replayed {
                differences.push(format!("{gpu}: {property} is {live:?}, replayed {replayed:?}"));
            }
        }
    }
    differences
}

#[test]
#[ignore = "needs a GPU"]
fn a_saved_capture_gives_the_live_machine() {
    let capture = every_source().capture();
    let replayed = reopened(&capture);
    assert_eq!(replayed, capture.machine());
    assert_none(&differences(&every_source().run(), &replayed, fixed));
}

#[test]
#[ignore = "needs a GPU"]
fn redaction_changes_only_identifiers() {
    let capture = every_source().capture();
    let live = capture.machine();
    let redacted = capture.redacted();
    let (saved, replayed) = (redacted.to_json().to_lowercase(), reopened(&redacted));
    assert_none(&differences(&live, &replayed, anonymous));
    assert_ne!(replayed.host_name(), live.host_name());
    for (gpu, replayed) in gpus_and_partitions(&live).zip(gpus_and_partitions(&replayed)) {
        assert_eq!(gpu.views().len(), replayed.views().len(), "{gpu}");
        assert_eq!(gpu.uuid().is_ok(), replayed.uuid().is_ok(), "{gpu}");
        let uuid_tail = gpu.uuid().map(|uuid| uuid.rsplit('-').next().unwrap().to_owned());
        for identifier in [uuid_tail, gpu.serial()].into_iter().flatten() {
            assert!(!saved.contains(&identifier.to_lowercase()), "{identifier} is left in");
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_command_answers_the_same_from_a_file() {
    let mut mismatches = Vec::new();
    for (command, redacted) in [(&["capture", "--no-redact"][..], false), (&["capture"], true)] {
        let file = NamedTempFile::new().unwrap();
        let saved = gpufacts(command);
        for gpu in Report::now().gpus {
            assert_eq!(saved.contains(&gpu.uuid), !redacted, "{} in {command:?}", gpu.uuid);
        }
        fs::write(&file, saved).unwrap();
        let properties = Property::all().filter(fixed).filter(|p| !redacted || anonymous(p));
        let names: Vec<_> = properties.map(Property::name).collect();
        let live = query(&names.join(","), &[]);
        let replayed = query(&names.join(","), &["--from", file.path().to_str().unwrap()]);
        assert!(!live.is_empty() && live.len() == replayed.len(), "{live:?}\n{replayed:?}");
        for (live, replayed) in live.iter().zip(&replayed) {
            mismatches.extend(names.iter().filter(|name| live[name] != replayed[name]).map(
                |name| {
                    format!("{command:?}: {name} is {}, replayed {}", live[name], replayed[name])
                },
            ));
        }
    }
    assert_none(&mismatches);
}
