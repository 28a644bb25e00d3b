//! Captures of real machines, against what their vendors' tools said. `docs/captures.md` says how
//! to add one.

use std::{fs, path::Path};

use gpufacts::Capture;

use crate::support::*;

#[test]
fn each_real_machine_is_what_its_vendors_tool_says() {
    let machines = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/machines");
    let folders: Vec<_> = fs::read_dir(machines).unwrap().map(Result::unwrap).collect();
    assert!(folders.len() >= Capture::sample_names().count());
    for folder in folders {
        let name = folder.file_name().into_string().unwrap();
        println!("{name}");
        let read = |file| fs::read_to_string(folder.path().join(file)).expect(file);
        let capture = Capture::sample(&name).map_or_else(|_| read("capture.json"), |s| s.to_json());
        assert!(capture.contains(r#""redacted": true"#), "it is not redacted");
        let expected: Json = serde_json::from_str(&read("expected.json")).unwrap();
        assert!(expected["from"].is_string(), "it does not say where its values are from");

        let machine = replay(capture);
        let info = machine.info();
        let [gpus, expected] = [&info, &expected].map(|all| all["gpus"].as_array().unwrap());
        let gpus: Vec<_> = gpus
            .iter()
            .filter(|gpu| gpu["kind"] != "software" && gpu["kind"] != "display")
            .collect();
        assert_eq!(gpus.len(), expected.len());
        gpus.iter().zip(expected).for_each(|(gpu, fields)| assert_fields(gpu, fields.clone()));
        for command in ["list", "doctor", "topo", "visible"] {
            let run = machine.run(&[command]);
            assert!(matches!(run.code, Some(0 | 1 | 3)), "{command}: {}", run.stderr);
        }
    }
}
