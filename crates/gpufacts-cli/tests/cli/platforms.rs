//! Machines that lack a source: no driver, no GPU, WSL and Jetson.

use crate::support::*;

#[test]
fn no_driver_is_an_answer_that_says_what_was_tried() {
    let machine = bare();
    let tried = ["No GPU", "libnvidia-ml.so.1", "libcuda.so.1"];
    assert_eq!(machine.run(&[]).exits(0).says(&tried).stdout, "");
    assert_eq!(machine.run(&["query", "name", "--json"]).says(&tried).json(), json!([]));
    assert_eq!(machine.query("gpu.count,cuda.driver_version"), json!([[0, null]]));
    assert_eq!(machine.info()["gpus"], json!([]));
}

#[test]
fn a_driver_with_no_gpu_is_an_answer() {
    let not_loaded = Scenario::new([]).on(Platform::Unbound).fault("nvmlInit", Fault::Status(9));
    for scenario in [Scenario::new([]), not_loaded] {
        scenario.install().run(&["list"]).exits(0).says(&["No GPU", "nvml", "cuda"]);
    }
}

#[test]
fn a_card_with_no_driver_is_listed_as_such() {
    let gpu = h100().on(Platform::Unbound).without(&Library::ALL).install().device("0");
    assert_fields(&gpu, json!({"vendor": "nvidia", "status": "no-driver", "memory.total": null}));
    assert_holds(gpu["name"].as_str().unwrap(), &["H100"]);
}

#[test]
fn wsl_needs_no_nvidia_pci_device() {
    let machine = mixed().on(Platform::Wsl).install();
    let expected = json!([["Tesla T4", "nvidia", "ready", 1], [H100, "nvidia", "ready", 0]]);
    assert_eq!(machine.query("name,vendor,status,cuda.ordinal"), expected);
    assert_eq!(machine.query("name"), json!([["Tesla T4"], [H100]]));
    assert_eq!(machine.query("gpu.count"), json!([[2]]));
}

#[test]
fn a_jetson_is_one_gpu_with_nvml_absent_or_partial() {
    let jetpack_6 = Scenario::new([Gpu::orin()]).on(Platform::Jetson);
    for scenario in [jetpack_6.clone().without(&[Library::Nvml]), jetpack_6] {
        let machine = scenario.install();
        let rows = machine.query("arch.target,kind,memory.unified,memory.total,compute.units");
        assert_eq!(rows, json!([["sm_87", "integrated", true, 30_u64 << 30, 16]]));
        assert_eq!(column(&machine.info()["gpus"], "pci.address"), json!([null]));
        assert_holds(&machine.run(&[]).exits(0).stdout, &["Orin"]);
    }
}
