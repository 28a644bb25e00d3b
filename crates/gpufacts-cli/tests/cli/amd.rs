//! AMD's files and HIP, on synthetic machines.

use std::fs;

use test_driver::HipDevice;

use crate::support::*;

const GIB: u64 = 1 << 30;
const CARD: &str = "sys/bus/pci/devices/0000:03:00.0";
const UNIQUE_ID: u64 = 0x0a1b_2c3d_4e5f_6789;
const UUID: &str = "GPU-0a1b2c3d4e5f6789";

fn write(machine: &Installed, path: &str, text: impl ToString) {
    let path = machine.root().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text.to_string()).unwrap();
}

fn with_hip(platform: Platform, devices: Vec<HipDevice>) -> Scenario {
    Scenario::new([]).on(platform).without(&Library::ALL).with(|scenario| scenario.hip = devices)
}

/// A machine with one amdgpu device, its render node and no `/dev/kfd`.
fn amdgpu(device_id: u16, hip: Vec<HipDevice>) -> Installed {
    let machine = with_hip(Platform::Unbound, hip).install();
    let uevent = format!("DRIVER=amdgpu\nPCI_CLASS=38000\nPCI_ID=1002:{device_id:04X}");
    write(&machine, &format!("{CARD}/uevent"), uevent);
    write(&machine, &format!("{CARD}/unique_id"), format!("{UNIQUE_ID:016x}"));
    write(&machine, &format!("{CARD}/drm/renderD128/dev"), "226:128");
    write(&machine, "dev/dri/renderD128", "");
    machine
}

fn kfd_node(machine: &Installed, function: u32, version: u32, simds: u32, per_cu: u32) {
    let properties = format!(
        "simd_count {simds}\nsimd_per_cu {per_cu}\ngfx_target_version {version}\nvendor_id 4098\n\
         location_id {}\ndomain 0\ndrm_render_minor {}\nunique_id {UNIQUE_ID}\n",
        0x300 + function,
        128 + function,
    );
    let path = format!("sys/class/kfd/kfd/topology/nodes/{}/properties", function + 1);
    write(machine, &path, properties);
}

fn pools(machine: &Installed, vram: u64, gtt: u64) {
    for (file, bytes) in
        [("vram_total", vram), ("gtt_total", gtt), ("vram_used", 0), ("gtt_used", 0)]
    {
        write(machine, &format!("{CARD}/mem_info_{file}"), bytes);
    }
    write(machine, "proc/meminfo", "MemTotal: 134217728 kB\nMemAvailable: 67108864 kB\n");
}

#[test]
fn targets_are_spelt_in_hex_and_never_guessed() {
    for (version, expected) in [
        (90_010, json!(["gfx90a", "cdna2"])),
        (90_402, json!(["gfx942", "cdna3"])),
        (110_501, json!(["gfx1151", "rdna3.5"])),
        (140_000, json!(["gfx1400", null])),
        (90_099, json!([null, null])),
        (0, json!([null, null])),
    ] {
        let machine = bare();
        kfd_node(&machine, 0, version, 16, 4);
        assert_eq!(machine.query("arch.target,arch.family"), json!([expected]), "{version}");
    }
}

#[test]
fn a_zero_from_kfd_is_not_divided_by() {
    let machine = bare();
    kfd_node(&machine, 0, 90_010, 416, 0);
    assert_unknown(&machine.device("0"), "compute.units", "implausible");
}

#[test]
fn an_apu_has_its_larger_pool_and_a_card_never_has_gtt() {
    let asked = "memory.unified,memory.dedicated,memory.shared,memory.total,memory.free";
    for (device_id, gtt, expected) in [
        (0x1586, 108, json!([true, GIB / 2, 108 * GIB, 108 * GIB, 64 * GIB])),
        (0x1586, 200, json!([true, GIB / 2, 200 * GIB, 128 * GIB, 64 * GIB])),
        (0x744c, 108, json!([false, GIB / 2, 108 * GIB, GIB / 2, GIB / 2])),
        (0xfffe, 108, json!([null, GIB / 2, 108 * GIB, null, null])),
    ] {
        let machine = amdgpu(device_id, Vec::new());
        pools(&machine, GIB / 2, gtt * GIB);
        assert_eq!(machine.query(asked), json!([expected]), "{device_id:x}");
    }
}

#[test]
fn the_driver_says_that_a_chip_newer_than_the_tables_is_an_apu() {
    let machine = amdgpu(0xfffe, Vec::new());
    pools(&machine, GIB, 8 * GIB);
    write(&machine, &format!("{CARD}/hwmon/hwmon3/in1_label"), "vddnb");
    assert_eq!(machine.query("kind,memory.total"), json!([["integrated", 8 * GIB]]));
}

#[test]
fn only_an_instinct_needs_dev_kfd() {
    assert_eq!(amdgpu(0x744c, Vec::new()).query("status"), json!([["ready"]]));
    let instinct = amdgpu(0x740f, Vec::new());
    assert_eq!(instinct.query("status"), json!([["hidden"]]));
    write(&instinct, "dev/kfd", "");
    assert_eq!(instinct.query("status"), json!([["ready"]]));
}

#[test]
fn a_sleeping_card_is_left_asleep() {
    let machine = amdgpu(0x744c, vec![HipDevice::rx_7900_xtx()]);
    kfd_node(&machine, 0, 110_000, 192, 2);
    write(&machine, &format!("{CARD}/power/runtime_status"), "suspended");
    let waking = ["gpu_busy_percent", "pp_dpm_sclk", "hwmon/hwmon0/temp1_input"];
    waking.iter().for_each(|file| write(&machine, &format!("{CARD}/{file}"), 7));

    let gpu = machine.device("0");
    assert_fields(&gpu, json!({"status": "asleep", "compute.units": 96, "uuid": UUID}));
    assert_unknown(&gpu, "temperature", "asleep");
    let capture = machine.run(&["capture"]).exits(0).stdout;
    assert!(waking.iter().all(|file| !capture.contains(file)), "{capture}");
    assert!(!machine.called("hipGetDeviceCount"));
    assert_holds(&machine.run(&["capture", "--wake"]).exits(0).stdout, &waking);
}

#[test]
fn hip_alone_describes_a_gpu_under_wsl_through_the_versioned_symbol() {
    let machine = with_hip(Platform::Wsl, vec![HipDevice::rx_7900_xtx()]).install();
    assert_eq!(
        machine.query("arch.target,compute.warp_width,compute.units,memory.total,hip.ordinal,uuid"),
        json!([["gfx1100", 32, 96, 24 * GIB, 0, UUID]])
    );
    assert!(!machine.called("hipGetDeviceProperties"));
    for variable in ["HSA_OVERRIDE_GFX_VERSION", "HSA_OVERRIDE_GFX_VERSION_1"] {
        let overridden = machine.env(variable, "11.0.0");
        assert_eq!(overridden.query("arch.target"), json!([[null]]), "{variable}");
    }
}

/// ROCclr's `Flag::setValue` takes `true`, or what `atoi` makes of the text.
#[test]
fn the_wgp_flag_is_read_as_rocm_reads_it() {
    let machine = with_hip(Platform::Wsl, vec![HipDevice::rx_7900_xtx()]).install();
    let off = ["0", "00", "false", "TRUE", "on", ""].map(|flag| (flag, 48));
    for (flag, units) in off.into_iter().chain(["1", "true", " -02x"].map(|flag| (flag, 96))) {
        let rows = machine.env("GPU_ENABLE_WGP_MODE", flag).query("compute.units");
        assert_eq!(rows, json!([[units]]), "{flag:?}");
    }
}

/// ROCclr sets `errorCorrectionSupport_` to false for every device.
#[test]
fn hips_constant_does_not_mean_that_ecc_is_off() {
    let machine = with_hip(Platform::Wsl, vec![HipDevice::rx_7900_xtx()]).install();
    assert_unknown(&machine.device("0"), "memory.ecc", "unsupported");
}

#[test]
fn a_hip_without_the_versioned_symbol_is_not_misread() {
    let scenario = with_hip(Platform::Wsl, vec![HipDevice::rx_7900_xtx()]);
    let machine = scenario.without_symbols(&["hipGetDevicePropertiesR0600"]).install();
    assert_eq!(source(&machine.info(), "hip")["state"], "absent");
    assert!(machine.called("hipGetDeviceCount") && !machine.called("hipGetDeviceProperties"));
}

#[test]
fn impossible_values_and_placeholder_ids_from_hip_are_refused() {
    let garbled = |bus_id: &str| HipDevice {
        warp_size: 1_760_000,
        multiprocessors: 1,
        target: String::new(),
        uuid: "XX".to_owned(),
        bus_id: bus_id.to_owned(),
        ..HipDevice::rx_7900_xtx()
    };
    let devices = vec![garbled("0000:03:00.0"), garbled("0000:04:00.0")];
    let machine = with_hip(Platform::Wsl, devices).install();
    assert_eq!(machine.query("uuid,compute.units"), json!([[null, null], [null, null]]));
    assert_unknown(&machine.device("0"), "compute.warp_width", "implausible");
    assert_unknown(&machine.device("0"), "arch.target", "implausible");
}

#[test]
fn hips_partitions_go_under_their_card() {
    let partition = |function: u32| HipDevice {
        target: "gfx942:sramecc+:xnack-".to_owned(),
        bus_id: format!("0000:03:00.{function}"),
        ..HipDevice::rx_7900_xtx()
    };
    let machine = amdgpu(0x74a1, vec![partition(1), partition(0)]);
    write(&machine, "dev/kfd", "");
    write(&machine, &format!("{CARD}/current_compute_partition"), "DPX");
    (0..2).for_each(|function| kfd_node(&machine, function, 90_402, 608, 4));

    assert_eq!(machine.query("compute.units,partition.count,uuid"), json!([[304, 2, UUID]]));
    let expected = |ordinal: u32, status: &str| {
        json!({
            "hip.ordinal": ordinal, "status": status, "compute.units": 152,
            "pci.address": "0000:03:00.0", "partition.profile": "DPX",
        })
    };
    assert_fields(&machine.device("0.0"), expected(1, "ready"));
    assert_fields(&machine.device("0.1"), expected(0, "hidden"));
}

#[test]
fn the_one_partition_that_a_mask_leaves_does_not_take_its_cards_id() {
    let (target, bus_id) = ("gfx942".to_owned(), "0000:03:00.1".to_owned());
    let machine = amdgpu(0x74a1, vec![HipDevice { target, bus_id, ..HipDevice::rx_7900_xtx() }]);
    write(&machine, "dev/kfd", "");
    write(&machine, "dev/dri/renderD129", "");
    (0..2).for_each(|function| kfd_node(&machine, function, 90_402, 608, 4));
    let masked = machine.env("ROCR_VISIBLE_DEVICES", "1");
    assert_fields(&masked.device("0.1"), json!({"hip.ordinal": 0, "uuid": null}));
}

/// The layout of AMD's patch to `kfd_topology_add_device`: the node's id in bits 28 to 31.
#[test]
fn a_partitions_number_in_the_top_of_its_location_is_no_bus() {
    let machine = amdgpu(0x74a1, Vec::new());
    for node in 0..2 {
        let properties = format!(
            "simd_count 608\nsimd_per_cu 4\ngfx_target_version 90402\nlocation_id {}\n",
            node << 28 | 0x300
        );
        write(&machine, &format!("sys/class/kfd/kfd/topology/nodes/{node}/properties"), properties);
    }
    let rows = machine.query("pci.address,compute.units,partition.count");
    assert_eq!(rows, json!([["0000:03:00.0", 304, 2]]));
}

#[test]
fn a_container_with_one_partition_does_not_take_it_for_the_card() {
    let machine = amdgpu(0x74a1, Vec::new());
    write(&machine, "sys/class/kfd/kfd/topology/nodes/1/properties", "");
    kfd_node(&machine, 3, 90_402, 152, 4);
    assert_eq!(machine.query("pci.address,compute.units"), json!([["0000:03:00.0", null]]));
    assert_fields(&machine.device("0.0"), json!({"compute.units": 38}));
}

#[test]
fn redaction_changes_the_unique_id_alike_everywhere() {
    let machine = amdgpu(0x744c, vec![HipDevice::rx_7900_xtx()]);
    kfd_node(&machine, 0, 110_000, 192, 2);
    let masked = machine.env("ROCR_VISIBLE_DEVICES", UUID);
    let capture = masked.run(&["capture"]).exits(0).stdout;
    assert!(!capture.contains(&UUID[4..]) && !capture.contains(&UNIQUE_ID.to_string()));
    // KFD's decimal gives the UUID; sysfs, HIP and the mask each hold its digits.
    let rows = replay(&capture).query("uuid,hip.ordinal");
    let uuid = rows[0][0].as_str().unwrap();
    assert_eq!(rows, json!([[uuid, 0]]));
    assert_eq!(capture.matches(&uuid[4..]).count(), 3, "{capture}");
}
