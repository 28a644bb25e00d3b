//! NVIDIA's own libraries where they have no GPU, and a real machine's files.

use std::{fs, os::unix::fs::symlink};

use crate::support::*;

/// A machine with no GPU whose only drivers are these files of the lab.
fn with_libraries(files: &[(Library, &str)]) -> Installed {
    let machine = bare();
    for (library, file) in files {
        let link = machine.libraries().join(library.soname());
        let _ = fs::remove_file(&link);
        symlink(lab(file), link).unwrap();
    }
    machine
}

#[test]
#[ignore = "needs the CUDA toolkit's stub libraries in $GPUFACTS_LAB/cu"]
fn the_toolkits_stubs_are_named_and_their_banner_stays_out_of_the_answer() {
    let machine = with_libraries(&[
        (Library::Cuda, "cu/targets/x86_64-linux/lib/stubs/libcuda.so"),
        (Library::Nvml, "cu/targets/x86_64-linux/lib/stubs/libnvidia-ml.so"),
    ]);
    let run = machine.run(&["info", "--json"]);
    assert!(matches!(run.code, Some(0 | 3)), "{run:?}");
    let info: Json = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(info["gpus"], json!([]));
    assert_fields(&info["machine"], json!({"cuda.driver_version": null}));
    assert_holds(source(&info, "cuda")["detail"].as_str().unwrap(), &["stub"]);
    assert_ne!(source(&info, "nvml")["state"], "answered");
    assert_holds(&machine.run(&["capture"]).exits(0).stdout, &["WARNING"]);
}

#[test]
#[ignore = "needs cuda-compat 13.2 in $GPUFACTS_LAB/cu, and a machine with no NVIDIA GPU"]
fn a_real_libcuda_with_no_gpu_gives_its_version_and_no_device() {
    let machine = with_libraries(&[(Library::Cuda, "cu/cuda-compat/libcuda.so.1")]);
    assert_eq!(machine.query("gpu.count,cuda.driver_version"), json!([[0, "13.2"]]));
    machine.run(&["list"]).exits(0).says(&["No GPU found. Tried", "cuda"]);
}

#[test]
#[ignore = "needs ../shared/nvidia and tar"]
fn a_real_h100s_files_agree_with_its_nvidia_smi() {
    let root = unpack(&shared("nvidia/h100-root.tar.gz"));
    let report = fs::read_to_string(shared("nvidia/h100-nvidia-smi.xml")).unwrap();
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let report = roxmltree::Document::parse_with_options(&report, options).unwrap();
    let smi = |tag| report.descendants().find(|node| node.has_tag_name(tag)).unwrap().text();
    let number = |tag| smi(tag).unwrap().parse::<u32>().unwrap();

    let info = bare().run(&["info", "--json", "--root", root.path().to_str().unwrap()]).json();
    assert_eq!(column(&info["gpus"], "pci.address"), json!(["0000:00:06.0"]));
    assert_fields(
        &info["gpus"][0],
        json!({
            "name": smi("product_name"), "uuid": smi("uuid"), "pci.bus_id": smi("pci_bus_id"),
            "device.minor": number("minor_number"), "driver.version": smi("driver_version"),
            "pci.link.max_generation": number("max_device_link_gen"), "memory.free": null,
        }),
    );
}

fn query_dump(machine: &str, args: &[&str]) -> Json {
    let root = unpack(&shared(&format!("machines/{machine}/root.tar.gz")));
    bare().with_args(&["--root", root.path().to_str().unwrap()]).rows(args)
}

#[test]
#[ignore = "needs ../shared/machines and tar"]
fn a_virtual_machine_has_its_p100_and_a_display() {
    assert_eq!(
        query_dump(
            "nvidia-p100-vm",
            &["pci.address,pci.device_id,kind,arch.target,driver.name", "--all"]
        ),
        json!([
            ["0000:06:00.0", "0x15f8", "discrete", "sm_60", "nvidia"],
            ["0000:04:00.0", "0x1050", "display", null, "virtio-pci"],
        ])
    );
}

#[test]
#[ignore = "needs ../shared/machines and tar"]
fn a_power9s_gpus_are_near_nodes_that_have_cpus() {
    assert_eq!(
        query_dump("nvidia-power9-6xv100", &["pci.address,vendor,numa.node"]),
        json!([
            ["0004:05:00.0", "nvidia", 0],
            ["0004:06:00.0", "nvidia", 0],
            ["0006:00:00.0", "nvidia", 0],
            ["0007:00:00.0", "nvidia", 8],
            ["0035:04:00.0", "nvidia", 8],
            ["0035:05:00.0", "nvidia", 8],
        ])
    );
}

#[test]
#[ignore = "needs ../shared/machines and tar"]
fn a_servers_bmc_is_no_gpu() {
    assert_eq!(query_dump("nogpu-xeon-matrox-bmc", &["name"]), json!([]));
    assert_eq!(
        query_dump("nogpu-xeon-matrox-bmc", &["pci.address,vendor,kind,driver.name", "--all"]),
        json!([["0000:07:03.0", "matrox", "display", "mgag200"]])
    );
}
