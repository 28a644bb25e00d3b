//! Which drivers are asked. The manifests are synthetic, and name libraries that do not exist.

use super::*;

/// The file names of a source's drivers, sorted.
fn asked(bench: &Bench, source: &str) -> Vec<String> {
    let machine = captured(bench);
    let origins = machine.sources().iter().map(|status| status.origin());
    let files = origins.filter(|origin| origin.source() == source).filter_map(|o| o.driver());
    let mut names: Vec<_> = files.map(|file| file.rsplit('/').next().unwrap().to_owned()).collect();
    names.sort();
    names
}

#[test]
fn vulkan_follows_the_loaders_variables() {
    let mut bench = Bench::new("");
    for (folder, name) in [("one", "a"), ("one", "b"), ("two", "c"), ("data/vulkan/icd.d", "d")] {
        bench.write(&format!("{folder}/{name}.json"), manifest(&format!("lib{name}.so")));
    }
    bench.write(".config/vulkan/icd.d/e.json", manifest("libe.so"));
    let search = "VK_ICD_FILENAMES= XDG_DATA_DIRS=@/data VK_LOADER_DRIVERS_SELECT=a*,c*,d*,e*";
    for (settings, expected) in [
        ("VK_ICD_FILENAMES=@/one:@/two/c.json", "abc"),
        ("VK_ICD_FILENAMES=@/one VK_DRIVER_FILES=@/two VK_ADD_DRIVER_FILES=@/one", "c"),
        ("VK_DRIVER_FILES=@/one:@/two VK_LOADER_DRIVERS_DISABLE=A*,c.json", "b"),
        ("VK_DRIVER_FILES=@/one VK_LOADER_DRIVERS_DISABLE=* VK_LOADER_DRIVERS_SELECT=*a.json", "a"),
        (&format!("{search} VK_ADD_DRIVER_FILES=@/two"), "cde"),
    ] {
        bench.settings = settings.to_owned();
        let expected: Vec<_> = expected.chars().map(|name| format!("{name}.json")).collect();
        assert_eq!(asked(&bench, "vulkan"), expected, "{settings}");
    }
}

#[test]
fn opencl_takes_a_folder_a_file_a_name_or_a_library() {
    let mut bench = Bench::new("");
    bench.write("vendors/a.icd", "liba.so.1\n");
    bench.write("vendors/b.icd", "libb.so\n");
    for (settings, expected) in [
        ("OCL_ICD_VENDORS=@/vendors", &["a.icd", "b.icd"][..]),
        ("OCL_ICD_VENDORS=@/vendors/b.icd", &["b.icd"]),
        ("OCL_ICD_VENDORS=a.icd OPENCL_VENDOR_PATH=@/vendors", &["a.icd"]),
        ("OCL_ICD_VENDORS=libc3.so", &["libc3.so"]),
        ("OCL_ICD_VENDORS=@/vendors OCL_ICD_FILENAMES=liba.so:x.so", &["b.icd", "liba.so", "x.so"]),
    ] {
        bench.settings = settings.to_owned();
        assert_eq!(asked(&bench, "opencl"), expected, "{settings}");
    }
}

#[test]
fn duplicates_and_other_architectures_are_skipped() {
    let bench = Bench::new("VK_DRIVER_FILES=@/icd");
    bench.write("icd/a.json", manifest("liba.so"));
    bench.write("icd/again.json", manifest("liba.so"));
    bench.write("icd/b.i686.json", manifest("libb.so"));
    bench.write("icd/c.json", r#"{"ICD": {"library_path": "libc3.so", "library_arch": "32"}}"#);
    bench.write("icd/d.json", manifest("./elf32.so"));
    let i386 = b"\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0\x03\0\x03\0";
    bench.write("icd/elf32.so", [&i386[..], &[0; 32]].concat());
    assert_eq!(asked(&bench, "vulkan"), ["a.json"]);
}

#[test]
fn a_manifest_is_read_as_saved_and_a_broken_one_is_named() {
    let bench = Bench::new("VK_DRIVER_FILES=@/icd OCL_ICD_VENDORS=@/icd");
    let utf16 = "\u{feff} libwide.so\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    bench.write("icd/wide.icd", utf16.collect::<Vec<_>>());
    bench.write("icd/bom.json", format!("\u{feff}{}", manifest("libbom.so")));
    bench.write("icd/cut.json", "{");
    let said: String = captured(&bench).sources().iter().map(|s| format!("{s}\n")).collect();
    assert_holds(&said, &["(libwide.so)", "(libbom.so)", "cut.json", "is not JSON"]);
}

#[test]
fn a_sleeping_gpu_holds_back_only_drivers_that_could_wake_it() {
    let mut bench = Bench::new("OCL_ICD_VENDORS=@/icd");
    bench.machine = Scenario::new([Gpu::h100().with(|gpu| gpu.asleep = true)]).install();
    for name in ["nvidia", "intel", "pocl", "rusticl"] {
        bench.write(&format!("icd/{name}.icd"), format!("lib{name}-missing.so"));
    }
    let machine = captured(&bench);
    let opencl = machine.sources().iter().filter(|status| status.origin().source() == "opencl");
    let states: Json = opencl.map(|status| json!(status.state())).collect();
    assert_eq!(states, json!(["absent", "skipped", "absent", "skipped"]));
}
