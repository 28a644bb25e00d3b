//! Synthetic captures, of drivers that cannot run without their hardware.

use super::*;

const GIB: u64 = 1 << 30;

fn machine(probes: &[Json]) -> Machine {
    let mut capture: Json = serde_json::from_str(&bare().run(&["capture"]).stdout).unwrap();
    capture["probes"] = json!(probes);
    Capture::from_bytes(capture.to_string().as_bytes()).unwrap().machine()
}

fn vulkan(driver: &str, devices: &[Json]) -> Json {
    let answers = json!({"vulkan": {"devices": {"ok": devices}}});
    json!({"source": "vulkan", "driver": driver, "outcome": {"answered": answers}})
}

fn radeon(name: &str, device_id: u32, ids: Json) -> Json {
    json!({
        "name": name,
        "ids": ids,
        "heaps": [{"size": 16 * GIB, "device_local": true, "budget": 15 * GIB, "usage": GIB}],
        "attributes": {"device_type": 2, "vendor_id": 0x1002, "device_id": device_id},
    })
}

fn uuid(digit: u32) -> String {
    format!("0000000{digit}-0000-0000-0000-000000000000")
}

#[test]
fn a_card_under_its_own_driver_and_under_dozen_is_one_gpu() {
    let mut native = radeon("AMD Radeon RX 6800 XT", 0x73bf, json!({"uuid": uuid(1), "luid": 7}));
    native["attributes"]["subgroup_size"] = json!(64);
    native["attributes"]["active_compute_unit_count"] = json!(72);
    let layered_name = "Microsoft Direct3D12 (AMD Radeon RX 6800 XT)";
    let mut dozen = radeon(layered_name, 0x73bf, json!({"uuid": uuid(2), "luid": 7}));
    dozen["attributes"]["driver_id"] = json!(23);
    let machine = machine(&[vulkan("dzn.json", &[dozen]), vulkan("radeon.json", &[native])]);
    let [gpu] = machine.devices() else { panic!("{machine:?}") };
    assert_eq!(gpu.views()[1].joined_by(), Some("luid"));
    assert_eq!(gpu.name().unwrap(), "AMD Radeon RX 6800 XT");
    assert_eq!(gpu.compute_units(), Ok(72));
    assert_eq!(gpu.memory_total().unwrap().get(), 16 * GIB);
    assert_eq!(gpu.memory_free().unwrap().get(), 14 * GIB);
}

#[test]
fn four_gpus_that_share_two_uuids_are_four() {
    let vega = |n| radeon("AMD Radeon Pro Vega II Duo", 0x66a3, json!({"uuid": uuid(n)}));
    let machine = machine(&[vulkan("MoltenVK_icd.json", &[1, 1, 2, 2].map(vega))]);
    let ids: std::collections::BTreeSet<_> =
        machine.gpus().iter().map(|gpu| gpu.id().unwrap()).collect();
    assert_eq!(ids.len(), 4);
    assert!(machine.gpus().iter().all(|gpu| gpu.uuid().is_err()));
}

#[test]
fn rocms_wgps_are_counted_as_cus() {
    let device = json!({
        "name": "gfx1030",
        "board_name": "AMD Radeon RX 6800",
        "attributes": {"type": 4, "vendor_id": 0x1002, "max_compute_units": 30},
    });
    let answers = json!({"opencl": {"platforms": {"ok": [{"devices": {"ok": [device]}}]}}});
    let machine = machine(&[json!({"source": "opencl", "outcome": {"answered": answers}})]);
    assert_eq!(machine.gpus()[0].compute_units(), Ok(60));
    assert_eq!(machine.gpus()[0].arch_target().unwrap(), "gfx1030");
}
