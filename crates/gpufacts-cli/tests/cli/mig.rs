//! MIG instances as partitions of one GPU.

use crate::support::*;

const PROFILES: &[&str] = &["3g.40gb", "2g.20gb", "1g.10gb", "1g.10gb"];

#[test]
fn instances_have_their_own_uuid_memory_and_sms() {
    let machine = Scenario::new([mig_h100(PROFILES), Gpu::t4()]).install();
    let [parent, t4] = &machine.scenario.gpus[..] else { unreachable!() };
    let whole = json!([[parent.uuid, 4, 81559 * MIB], [t4.uuid, 0, 15360 * MIB]]);
    assert_eq!(machine.query("uuid,partition.count,memory.total"), whole);

    let properties = "index,uuid,partition.profile,memory.total,compute.units,arch.target";
    let expected = json!([
        [0, parent.mig[0].uuid, "3g.40gb", 40448 * MIB, 60, "sm_90"],
        [0, parent.mig[1].uuid, "2g.20gb", 20096 * MIB, 32, "sm_90"],
        [0, parent.mig[2].uuid, "1g.10gb", 9984 * MIB, 16, "sm_90"],
        [0, parent.mig[3].uuid, "1g.10gb", 9984 * MIB, 16, "sm_90"],
        [1, t4.uuid, null, 15360 * MIB, 40, "sm_75"],
    ]);
    assert_eq!(machine.rows(&[properties, "--partitions"]), expected);
    assert_holds(&machine.run(&["list"]).exits(0).stdout, PROFILES);
}

#[test]
fn cudas_device_is_the_instance_and_not_its_parent() {
    let machine = Scenario::new([mig_h100(PROFILES)]).install();
    let uuid = &machine.scenario.gpus[0].mig[2].uuid;
    let masked = machine.env("CUDA_VISIBLE_DEVICES", uuid);
    let gpus = &masked.info()["gpus"];
    assert_eq!(column(gpus, "cuda.ordinal"), json!([null]));
    assert_fields(&gpus[0], json!({"name": H100, "compute.units": 132}));
    assert_eq!(column(&gpus[0]["partitions"], "cuda.ordinal"), json!([null, null, 0, null]));
    for name in ["cuda:0", "0.2", &uuid[..12]] {
        assert_eq!(masked.device(name)["uuid"], *uuid, "{name}");
    }
}

#[test]
fn an_instance_that_cuda_names_by_its_parent_gives_the_parent_no_figures() {
    let scenario = Scenario::new([mig_h100(PROFILES)]).without_symbols(&["cuDeviceGetUuid_v2"]);
    let gpus = &scenario.install().info()["gpus"];
    assert_eq!(column(gpus, "partition.count"), json!([4]));
    assert_fields(&gpus[0], json!({"compute.units": 132, "cuda.ordinal": null}));
}

#[test]
fn without_nvml_an_instance_gives_its_parent_no_figures() {
    let machine = Scenario::new([mig_h100(PROFILES)]).without(&[Library::Nvml]).install();
    let gpus = &machine.info()["gpus"];
    assert_eq!(column(gpus, "uuid"), json!([machine.scenario.gpus[0].uuid]));
    assert_ne!(gpus[0]["compute.units"], 60);
    assert_eq!(column(&gpus[0]["partitions"], "compute.units"), json!([60]));
}

#[test]
fn a_container_gets_its_slice_though_the_parent_is_not_permitted() {
    let machine = Scenario::new([mig_h100(&["1g.10gb"]).failing("nvmlDeviceGetMemoryInfo", 4)]);
    let machine = machine.install();
    let parent = machine.device("0");
    assert_unknown(&parent, "memory.total", "denied");
    assert_unknown(&parent, "memory.free", "denied");
    let rows = machine.rows(&["status,memory.free,cuda.ordinal", "--partitions"]);
    assert_eq!(rows, json!([["ready", 9984 * MIB, 0]]));
}

#[test]
fn an_instance_that_gives_no_handle_is_warned_of_and_spoils_the_count() {
    let second_fails = Fault::InTurn(vec![None, Some(Fault::Status(999))]);
    let scenario = Scenario::new([mig_h100(PROFILES)]);
    let machine = scenario.fault("nvmlDeviceGetMigDeviceHandleByIndex", second_fails).install();
    let saved = replay(machine.run(&["capture"]).exits(0).stdout);
    let info =
        saved.run(&["info", "--json"]).says(&["warning: nvml", "MIG instance", "999"]).json();
    let gpu = &info["gpus"][0];
    assert_eq!(
        column(&gpu["partitions"], "partition.profile"),
        json!(["3g.40gb", "1g.10gb", "1g.10gb"])
    );
    assert_unknown(gpu, "partition.count", "failed");
}
