//! Drivers that are old, or that report success and give garbage.

use crate::support::*;

const NEWER_THAN_450: &[&str] = &[
    "cuDeviceGetUuid_v2",
    "nvmlDeviceGetMemoryInfo_v2",
    "nvmlDeviceGetNumGpuCores",
    "nvmlDeviceGetMemoryBusWidth",
    "nvmlDeviceGetGpuMaxPcieLinkGeneration",
    "nvmlSystemGetConfComputeState",
    "nvmlDeviceGetComputeRunningProcesses_v3",
    "nvmlDeviceGetGraphicsRunningProcesses_v3",
    "nvmlDeviceGetComputeRunningProcesses_v2",
    "nvmlDeviceGetGraphicsRunningProcesses_v2",
];

fn busy_t4() -> Scenario {
    let processes = vec![Process::compute(41, "a", 100), Process::compute(42, "b", 200)];
    Scenario::new([Gpu::t4().with(|gpu| gpu.processes = processes)])
}

#[test]
fn an_old_driver_answers_through_its_old_symbols() {
    let machine = busy_t4()
        .with(|old| (old.driver_version, old.cuda_version) = ("450.80.02".into(), 11000))
        .without_symbols(NEWER_THAN_450)
        .without_symbols(&["nvmlDeviceGetPciInfo_v3"])
        .install();
    let run = machine.run(&["info", "--json"]);
    assert_eq!(run.stderr, "");
    let info = run.json();
    assert_fields(&info["machine"], json!({"gpu.count": 1, "cuda.driver_version": "11.0"}));
    let gpu = &info["gpus"][0];
    assert_fields(
        gpu,
        json!({
            "pci.address": "0000:1a:00.0", "nvml.index": 0, "cuda.ordinal": 0,
            "compute.units": 40, "memory.bus_width": 256, "memory.total": 15360 * MIB,
            "memory.free": (15360 - 388 - 300) * MIB,
        }),
    );
    assert_eq!(column(&gpu["processes"], "memory"), json!([100 * MIB, 200 * MIB]));
    assert!(NEWER_THAN_450.iter().all(|symbol| !machine.called(symbol)));
    assert_eq!(machine.query("compute.units"), json!([[40]]));
}

#[test]
fn processes_come_through_the_second_version_where_the_third_is_gone() {
    let third = NEWER_THAN_450.iter().copied().filter(|symbol| symbol.ends_with("_v3"));
    let machine = busy_t4().without_symbols(&third.collect::<Vec<_>>()).install();
    assert_eq!(column(&machine.query("processes")[0][0], "pid"), json!([41, 42]));
}

#[test]
fn a_library_without_its_entry_point_costs_only_itself() {
    let machine = h100().without_symbols(&["nvmlInit_v2"]).install();
    assert_eq!(machine.query("name,compute.units,memory.free"), json!([[H100, 132, null]]));
}

#[test]
fn a_garbage_name_gives_way_to_another_source() {
    for garbage in [&b"\xf8\x95\xa0\x81\x8e\xf8\x91\x80\x81\x89"[..], b"", b"\x01\x02\x1b[2J"] {
        let gpu = Gpu::h100().with(|gpu| gpu.nvml_name = Some(garbage.to_vec()));
        let machine = Scenario::new([gpu]).on(Platform::Wsl).install();
        assert_eq!(machine.query("name"), json!([[H100]]), "{garbage:?}");
        let claims =
            machine.run(&["info", "--explain", "--json"]).json()["gpus"][0]["claims"].take();
        let nvml =
            claims["name"].as_array().unwrap().iter().find(|claim| claim["source"] == "nvml");
        assert_eq!(nvml.unwrap()["reason"], "implausible");
    }
}

#[test]
fn impossible_numbers_are_unknown() {
    let gpu = Gpu::unlisted(0, 0).with(|gpu| (gpu.memory, gpu.reserved) = (0, 0));
    let gpu = Scenario::new([gpu]).install().device("0");
    assert_unknown(&gpu, "memory.total", "implausible");
    assert_unknown(&gpu, "cuda.compute_capability", "implausible");
    assert_fields(&gpu, json!({"name": H100, "arch.target": null}));
}

#[test]
fn a_failed_call_is_unknown_and_never_zero_or_empty() {
    let gpu = Gpu::h100()
        .failing("nvmlDeviceGetTemperature", 3)
        .failing("nvmlDeviceGetPowerUsage", 4242)
        .failing("nvmlDeviceGetComputeRunningProcesses", 4);
    let gpu = Scenario::new([gpu]).install().device("0");
    assert_unknown(&gpu, "temperature", "unsupported");
    assert_unknown(&gpu, "power.draw", "failed");
    assert_unknown(&gpu, "processes", "denied");
    assert_fields(&gpu, json!({"status": "ready", "power.limit": 700.0}));
}

/// `NVML_ERROR_RESET_REQUIRED`: the GPU cannot be used again until it is reset.
#[test]
fn a_gpu_that_needs_a_reset_is_not_ready() {
    let machine = Scenario::new([Gpu::h100().failing("nvmlDeviceGetName", 16)]).install();
    assert_eq!(machine.query("status"), json!([["lost"]]));
}
