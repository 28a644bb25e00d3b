//! Intel's kernel drivers: real machines' files, and the query ioctls.

use std::{fs, path::PathBuf, process::Command};

use crate::support::*;

const GIB: u64 = 1 << 30;

fn dumped(name: &str) -> Json {
    let root = unpack(&shared(&format!("machines/{name}/root.tar.gz")));
    let mut info = bare().run(&["info", "--json", "--root", root.path().to_str().unwrap()]).json();
    assert_eq!(column(&info["gpus"], "vendor"), json!(["intel"]));
    info["gpus"][0].take()
}

/// Ids are from each dump's notes, and names and clocks are what LACT makes of the same files.
#[test]
#[ignore = "needs ../shared/machines and tar"]
fn real_machines_files_give_their_ground_truth() {
    let keys = "pci.address driver.name intel.device_id arch.target kind clock.core.max";
    for (name, model, board, truth) in [
        (
            "intel-a380-i915",
            "Arc A380",
            Some(["1849", "6004"]),
            json!(["0000:0b:00.0", "i915", 0x56a5, "acm-g11", "discrete", 2_450_000_000u64]),
        ),
        (
            "intel-b580-xe",
            "Arc B580",
            Some(["8086", "1100"]),
            json!(["0000:09:00.0", "xe", 0xe20b, "bmg-g21", "discrete", 2_850_000_000u64]),
        ),
        (
            "intel-tigerlake-xe",
            "Iris Xe Graphics",
            Some(["17aa", "3f19"]),
            json!(["0000:00:02.0", "xe", 0x9a49, "tgllp", "integrated", 1_300_000_000]),
        ),
        (
            "intel-alderlake-laptop",
            "Iris Xe Graphics",
            None,
            json!(["0000:00:02.0", "i915", 0x46a6, "adl-p", "integrated", null]),
        ),
    ] {
        let gpu = dumped(name);
        assert_eq!(keys.split(' ').map(|key| gpu[key].clone()).collect::<Json>(), truth, "{name}");
        assert_holds(gpu["name"].as_str().unwrap(), &[model]);
        assert_eq!(gpu["memory.unified"], gpu["kind"] == "integrated");
        let ids = ["pci.subsystem_vendor_id", "pci.subsystem_device_id"];
        for (key, id) in ids.into_iter().zip(board.into_iter().flatten()) {
            assert_holds(gpu[key].as_str().unwrap(), &[id]);
        }
    }
}

/// A synthetic machine with one Intel GPU and no library.
fn bound_to(driver: &str, device_id: &str, files: &[(&str, &str)]) -> Installed {
    let machine = bare();
    let write = |path: String, text: &str| {
        let path = machine.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    let uevent = format!("DRIVER={driver}\nPCI_CLASS=30000\nPCI_ID=8086:{device_id}\n");
    for (file, text) in [("uevent", &uevent[..]), ("drm/renderD128/dev", "")].iter().chain(files) {
        write(format!("sys/bus/pci/devices/0000:03:00.0/{file}"), text);
    }
    write(format!("sys/bus/pci/drivers/{driver}/0000:03:00.0"), "");
    write("dev/dri/renderD128".into(), "");
    write("proc/meminfo".into(), "MemTotal: 33554432 kB\nMemAvailable: 1048576 kB\n");
    machine
}

#[test]
fn tiles_are_counted_and_their_memory_is_added_up() {
    let size = "0x0000001000000000";
    let tiles = ["tile0/physical_vram_size_bytes", "tile1/physical_vram_size_bytes"];
    let machine = bound_to("xe", "0BD5", &tiles.map(|file| (file, size)));
    assert_eq!(machine.query("partition.count,memory.total"), json!([[2, 128 * GIB]]));
}

#[test]
fn a_sleeping_card_is_not_opened_and_its_clocks_are_not_read() {
    let files = [("power/runtime_status", "suspended"), ("tile0/gt0/freq0/act_freq", "400")];
    let info = bound_to("xe", "E20B", &files).info();
    assert_fields(&info["gpus"][0], json!({"status": "asleep", "clock.core.current": null}));
    assert_eq!(source(&info, "drm")["state"], "skipped");
}

#[test]
fn a_chip_that_the_table_lacks_gets_no_architecture() {
    let gpu = bound_to("xe", "E2FE", &[]).device("0");
    assert_fields(&gpu, json!({"intel.device_id": 0xe2fe, "arch.family": null, "mma": null}));
}

fn kernel_stand_in(machine: &Installed) -> PathBuf {
    let object = machine.path().join("kernel.so");
    let code = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/intel_kernel.c");
    let mut gcc = Command::new("gcc");
    gcc.args(["-shared", "-fPIC", code, "-I"]).arg(lab("zehdr/usr/include/drm"));
    Run::of(gcc.arg("-o").arg(&object)).exits(0);
    object
}

#[test]
#[ignore = "needs gcc, and the kernel's headers in $GPUFACTS_LAB/zehdr"]
fn the_queries_follow_the_kernels_headers_and_all_free_is_unknown() {
    for (driver, id, cores, eus, simd) in
        [("i915", "56A5", 7, 112, None), ("xe", "E20B", 20, 160, Some(16))]
    {
        let machine = bound_to(driver, id, &[]);
        let host = machine.env("LD_PRELOAD", kernel_stand_in(&machine));
        assert_fields(
            &host.env("USED_GIB", "2").device("0"),
            json!({
                "compute.units": cores, "intel.gpu_eu_count": eus, "intel.gpu_eu_simd_width": simd,
                "memory.total": 6 * GIB, "memory.free": 4 * GIB, "memory.used": 2 * GIB,
                "memory.shared": 32 * GIB, "intel.free_memory": 4 * GIB,
            }),
        );
        assert_eq!(host.env("USED_GIB", "6").query("memory.free"), json!([[0]]));
        let unprivileged = host.env("USED_GIB", "0").device("0");
        assert_unknown(&unprivileged, "memory.free", "denied");
        assert_unknown(&unprivileged, "memory.used", "denied");
    }
}

#[test]
#[ignore = "needs gcc, and the kernel's headers in $GPUFACTS_LAB/zehdr"]
fn a_gpu_with_no_region_of_its_own_has_the_hosts_memory() {
    let machine = bound_to("i915", "E2FE", &[]);
    let host = machine.env("LD_PRELOAD", kernel_stand_in(&machine));
    assert_fields(
        &host.env("USED_GIB", "0").env("INTEGRATED", "1").device("0"),
        json!({
            "kind": "integrated", "memory.unified": true, "memory.total": 32 * GIB,
            "memory.free": GIB,
        }),
    );
}

/// The stand-in's limit is three quarters of the RAM, as in Linux's `xe_ttm_sys_mgr.c`.
#[test]
#[ignore = "needs gcc, and the kernel's headers in $GPUFACTS_LAB/zehdr"]
fn xe_shares_only_a_part_of_the_ram() {
    let machine = bound_to("xe", "64A0", &[]);
    let host = machine.env("LD_PRELOAD", kernel_stand_in(&machine));
    let rows = host.env("USED_GIB", "0").env("INTEGRATED", "1").query("memory.shared");
    assert_eq!(rows, json!([[24 * GIB]]));
}
