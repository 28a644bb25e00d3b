//! ROCm's masks. Expected values are read from ROCr's `amd_filter_device.cpp` and CLR's
//! `rocdevice.cpp`.

use super::*;

const ROCR: &str = "ROCR_VISIBLE_DEVICES";
const HIP: &str = "HIP_VISIBLE_DEVICES";
const CUDA: &str = "CUDA_VISIBLE_DEVICES";

/// KFD's order is GPU 2, 1, 0.
fn three() -> Installed {
    let machine = bare();
    add_radeons(&machine, &[0xaa00_0000_0000_0001, 0xab00_0000_0000_0002, 0]);
    machine
}

#[test]
fn each_layer_reads_its_mask_in_its_own_way() {
    let machine = three();
    for (name, mask, expected) in [
        (ROCR, "2,0", "0,2"),
        (ROCR, "", ""),
        (ROCR, " 1 , 0x0,+02", "1,2,0"),
        (ROCR, "0,0,1", "2"),
        (ROCR, "1,0abc,2", "1"),
        (ROCR, "1,-1,2", "1"),
        (ROCR, "4294967296", "2"),
        (ROCR, "gpu-AB,2", "1,0"),
        (ROCR, "GPU-a", ""),
        (ROCR, "GPU-XX", ""),
        (ROCR, "GPU-aa000000000000010", ""),
        (HIP, "2,0,", "0,2"),
        (HIP, "", "2,1,0"),
        (HIP, "0,0,1", "2,1"),
        (HIP, "0, 1", "2"),
        (HIP, "01", ""),
        (HIP, "0,3,1", "2"),
        (HIP, "GPU-a,GPU-ab", "2,1"),
        (HIP, "GPU-AB", ""),
        (CUDA, "1", "1"),
        ("GPU_DEVICE_ORDINAL", "1", "2,1,0"),
    ] {
        assert_eq!(left(&visible(&machine, &[(name, mask)], "hip")), expected, "{name}={mask}");
    }
    let variables = [(ROCR, "1,2"), (HIP, "0"), ("GPU_DEVICE_ORDINAL", "1")];
    assert_eq!(left(&visible(&machine, &variables, "rocm-opencl")), "0");
}

#[test]
fn the_upper_mask_counts_among_what_the_lower_left() {
    let machine = three();
    let both = visible(&machine, &[(ROCR, "1"), (CUDA, "1")], "hip");
    assert_eq!(column(&both["steps"], "gpus"), json!([["2", "1", "0"], ["1"], []]));
    assert_holds(both["hint"].as_str().unwrap(), &["renumbered", "unset CUDA_VISIBLE_DEVICES"]);
    assert_eq!(left(&visible(&machine, &[(ROCR, "1,2"), (HIP, "1"), (CUDA, "0")], "hip")), "0");
    let rows = machine.env(ROCR, "1").env(CUDA, "0").query("hip.ordinal,status");
    assert_eq!(rows, json!([[null, "hidden"], [0, "ready"], [null, "hidden"]]));
}

#[test]
fn gpus_that_rocm_cannot_open_are_not_numbered_and_no_mask_hides_them() {
    let machine = three();
    fs::remove_file(machine.root().join("dev/dri/renderD368")).unwrap();
    assert_eq!(machine.query("hip.ordinal"), json!([[1], [0], [null]]));
    fs::remove_file(machine.root().join("dev/kfd")).unwrap();
    let rows = machine.env(HIP, "1").query("hip.ordinal,status");
    assert_eq!(rows, json!([[null, "ready"], [null, "ready"], [null, "hidden"]]));
}

#[test]
#[ignore = "needs ../shared/machines and tar"]
fn partitions_of_a_real_machine_are_numbered_and_pinned() {
    let root = unpack(&shared("machines/amd-mi300x-8x-cpx-kfd/root.tar.gz"));
    let capture =
        run_with(&bare(), &[], &["capture", "--root", root.path().to_str().unwrap()]).json();
    let machine = under(&capture, json!({ROCR: "9"}));
    let ninth = machine.find("hip:0").unwrap();
    assert_eq!(ninth.partition_index(), Ok(1));
    let hidden = machine.gpus().iter().filter(|gpu| gpu.status() == Ok(gpufacts::Status::Hidden));
    assert_eq!(hidden.count(), machine.gpus().len() - 1);
    let pinned = super::pin::applied(json!({}), &machine, &[ninth]);
    assert_eq!(under(&capture, pinned).find("hip:0").unwrap().label(), ninth.label());
}
