//! The library that a program would load.

use super::*;

const REAL: &str = "usr/lib64/libcuda.so.1";

#[test]
fn a_version_mismatch_needs_a_reboot_only_if_the_new_module_is_on_disk() {
    let scenario = eight_h100s().with(|scenario| scenario.driver_version = "550.90.07".into());
    let scenario = scenario.fault("nvmlInit", Fault::Status(18));
    let machine = scenario.fault("cuInit", Fault::Status(803)).install();
    move_library(&machine, Library::Nvml, "usr/lib64/libnvidia-ml.so.550.107.02");
    let evidence = ["module is 550.90.07", "library is 550.107.02", "usr/lib64/libnvidia-ml.so"];
    let found = assert_fault(&machine, "version-mismatch", &evidence, "modinfo");
    assert_eq!(found["gpus"].as_array().unwrap().len(), 8);

    write(&machine, "proc/sys/kernel/osrelease", "6.8.0");
    let listed = "updates/nvidia-uvm.ko: updates/nvidia.ko\nupdates/nvidia.ko:\n";
    write(&machine, "lib/modules/6.8.0/modules.dep", listed);
    for (version, fix) in [("550.107.02", "reboot:"), ("550.90.07", "reinstall the driver:")] {
        let module = format!("\x7fELF\0srcversion=1.2\0version={version}\0");
        write(&machine, "lib/modules/6.8.0/updates/nvidia.ko", module);
        assert_fault(&machine, "version-mismatch", &[&format!("nvidia.ko is {version}")], fix);
    }

    // A Zstandard frame with one raw block.
    let text = b"version=550.107.02\0";
    let size = text.len() as u8;
    let frame = [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, size, size << 3 | 1, 0, 0], &text[..]].concat();
    let built = format!("var/lib/dkms/nvidia/kernel-6.8.0-{}", std::env::consts::ARCH);
    symlink("550.54.14/6.8.0", place(&machine, &built)).unwrap();
    for (file, version) in [("nvidia.ko.zst", "550.107.02"), ("nvidia.ko.xz", "550.54.14")] {
        write(&machine, "lib/modules/6.8.0/modules.dep", format!("{file}:"));
        write(&machine, &format!("lib/modules/6.8.0/{file}"), &frame);
        assert_fault(&machine, "version-mismatch", &[&format!("{file} is {version}")], "");
    }
}

#[test]
fn a_stub_is_named_with_its_path_entry_and_the_real_driver() {
    let machine = h100().fault("cuInit", Fault::Status(34)).install();
    move_library(&machine, Library::Cuda, "cuda/stubs/libcuda.so.1");
    fs::remove_file(machine.libraries().join("libcuda.so.1")).unwrap();
    write(&machine, REAL, "");
    let host = machine.env("LD_LIBRARY_PATH", ahead(&machine, &machine.root().join("cuda/stubs")));
    let evidence = ["cuda/stubs/libcuda.so.1", "LD_LIBRARY_PATH has", REAL];
    assert_fault(&host, "stub-library", &evidence, "cuda/stubs\" from LD_LIBRARY_PATH");
}

#[test]
#[ignore = "needs the CUDA toolkit's stub libraries in $GPUFACTS_LAB/cu"]
fn the_real_stub_is_found_under_either_name() {
    let stubs = lab("cu/targets/x86_64-linux/lib/stubs");
    let machine = h100().install();
    // The real driver answers under its versioned name, and the machine is still not well.
    let host = machine.env("LD_LIBRARY_PATH", ahead(&machine, &stubs));
    assert_fault(&host, "stub-library", &["stubs/libcuda.so", "real driver is"], "stubs\" from");

    let link = place(&machine, "conda/libcuda.so.1");
    symlink(stubs.join("libcuda.so"), &link).unwrap();
    let path = ahead(&machine, link.parent().unwrap());
    let evidence = ["CUDA error 34", "conda/libcuda.so.1", "stubs/libcuda.so", "real driver is"];
    let found =
        assert_fault(&machine.env("LD_LIBRARY_PATH", &path), "stub-library", &evidence, "conda");
    assert_eq!(found["severity"], "error");
    assert_fault(&bare().env("LD_LIBRARY_PATH", &path), "stub-library", &evidence, "conda");
}

#[test]
fn a_compat_library_is_named_with_its_configuration_file() {
    for (code, version, need) in [
        (803, "570.124.06", "not needed here"),
        (803, "590.44.01", "needed only for a newer CUDA"),
        (804, "590.44.01", "cannot work here"),
    ] {
        let machine = h100().fault("cuInit", Fault::Status(code)).install();
        move_library(
            &machine,
            Library::Cuda,
            &format!("usr/local/cuda/compat/libcuda.so.{version}"),
        );
        write(&machine, "etc/ld.so.conf", "include /etc/ld.so.conf.d/*.conf\ninclude ld.so.conf");
        write(&machine, "etc/ld.so.conf.d/cuda-compat.conf", "# CUDA\n/usr/local/cuda/compat\n");
        let evidence = ["compat/libcuda.so", version, "580.178.04", "cuda-compat.conf", need];
        assert_fault(&machine, "compat-library", &evidence, "/etc/ld.so.conf.d/cuda-compat.conf");
    }
    let working = h100().install();
    move_library(&working, Library::Cuda, "usr/local/cuda/compat/libcuda.so.590.44.01");
    assert_eq!(faults(&working), NONE);
}

#[test]
#[ignore = "needs cuda-compat 13.2 in $GPUFACTS_LAB/cu, and a machine with no NVIDIA GPU"]
fn the_real_compat_library_is_found() {
    for (machine, fact) in [(h100().install(), "580.178.04"), (bare(), "no kernel module")] {
        let host = machine.env("LD_LIBRARY_PATH", ahead(&machine, &lab("cu/cuda-compat")));
        let evidence = ["cuda-compat/libcuda.so.595.45.04", "library is 595.45.04", fact];
        assert_fault(&host, "compat-library", &evidence, "cuda-compat\" from LD_LIBRARY_PATH");
    }
}

#[test]
fn a_missing_library_is_looked_for_elsewhere() {
    let machine = h100().without(&[Library::Cuda]).install();
    let container = machine.env("NVIDIA_DRIVER_CAPABILITIES", "utility");
    assert_fault(&container, "library-missing", &["libcuda.so.1", "lacks `compute`"], "`compute`");
    write(&machine, "usr/local/nvidia/lib64/libcuda.so.1", "");
    assert_fault(&machine, "library-missing", &["on no search path"], "usr/local/nvidia/lib64");
}

#[test]
fn wsl_is_healthy_until_a_linux_library_hides_its_own() {
    let healthy = h100().on(Platform::Wsl).install();
    move_library(&healthy, Library::Cuda, "usr/lib/wsl/lib/libcuda.so.1");
    assert_eq!(faults(&healthy), NONE);
    healthy.run(&["doctor", "--expect", "1"]).exits(0);
    let off_the_path = edited(&healthy, |capture| {
        let libraries = capture["evidence"]["libraries"].as_array_mut().unwrap();
        libraries.iter_mut().for_each(|library| library["route"] = json!("none"));
    });
    assert_fault(&off_the_path, "wsl-library", &["no search path"], "add /usr/lib/wsl/lib");

    let hidden = h100().on(Platform::Wsl).fault("nvmlInit", Fault::Status(9));
    let hidden = hidden.fault("cuInit", Fault::Status(100)).install();
    write(&hidden, "usr/lib/wsl/lib/libcuda.so.1", "");
    assert_fault(
        &hidden,
        "wsl-library",
        &["LD_LIBRARY_PATH has", "/dev/dxg"],
        "/usr/lib/wsl/lib first",
    );
}

#[test]
fn a_static_build_says_what_it_could_not_ask() {
    let machine = h100().install();
    let built_static = edited(&machine, |capture| {
        let probes = capture["probes"].as_array_mut().unwrap().iter_mut();
        for probe in probes.filter(|probe| probe["library"].is_string()) {
            probe["outcome"] =
                json!({"not-installed": ["a statically linked program cannot load drivers"]});
        }
    });
    let text = built_static.run(&["doctor"]).exits(3).stdout;
    assert_holds(&text, &["not-checked", "nvml:", "cuda:", "dynamically linked"]);
    assert!(!text.contains("library-missing"), "{text}");
}
