//! CUDA's masks.

use gpufacts::{Discovery, Reason, visibility};

use super::*;

const MASK: &str = "CUDA_VISIBLE_DEVICES";
const ORDER: &str = "CUDA_DEVICE_ORDER";

#[test]
#[ignore = "needs ../shared/nvidia and tar"]
fn every_answer_of_the_real_driver_is_derived_from_files() {
    let root = unpack(&shared("nvidia/h100-root.tar.gz"));
    let rows = fs::read(shared("nvidia/visible-devices.json")).unwrap();
    let rows: Vec<Json> = serde_json::from_slice(&rows).unwrap();
    let machine = bare();
    let args = ["--root", root.path().to_str().unwrap()];
    let host = machine.with_args(&args);
    assert_eq!(rows.len(), 67);
    for row in rows {
        let value = row["value"].as_str().unwrap();
        let cuda = visible(&host, &[(MASK, value)], "cuda");
        assert_eq!(
            [&cuda["cu_init"], &cuda["count"]],
            [&row["cu_init"], &row["count"]],
            "{value:?}"
        );
        let answer = host.env(MASK, value).query("cuda.ordinal,status");
        let is_seen = row["count"] == 1;
        assert_eq!(answer[0][0], json!(is_seen.then_some(0)), "{value:?}");
        assert_eq!(answer[0][1] == "hidden", !is_seen, "{value:?}");
    }
}

/// What `cuInit` returned on an H200. `U` stands for its UUID, `H` for that without `GPU-`, and `P`
/// for the first eight digits.
#[test]
fn corners_that_the_real_driver_showed() {
    let machine = h100().install();
    let (capture, uuid) = (captured(&machine, &[]), &machine.scenario.gpus[0].uuid);
    let seen = "{U},0,0|0,{U},{U}|{U},0,{U}|MIG-{H}/1/0|GPU--|GPU---{P}|{U}0|{U}, {U}|{U},GPU-,{U}|0x1|\
                0, ,0|-4294967296|9223372036854775808|MIG-{U}/-1/-1|{U},MIG-{U}/-1/-1/5|\
                MIG-{U}/-1/-1,{U},{U}";
    let none = "MIG-|MIG-{U}|MIG-{U}/0/0|GPU-{P} |GPU-{P}/1/0|GPU- {H}|GPU-{U}|010|+ 0|-+0|\
                18446744073709551616|MIG-GPU-{P}/-1/-1";
    let invalid = "{U},MIG-{H}|{U} x,{U}|0abc,0|0, 0|0,-0|0-3,0|0,0,abc";
    for (code, masks) in [(0, seen), (100, none), (101, invalid)] {
        for mask in masks.split('|') {
            let value =
                mask.replace("{U}", uuid).replace("{H}", &uuid[4..]).replace("{P}", &uuid[4..12]);
            let masked = under(&capture, json!({MASK: value}));
            let cuda = visibility::Visibility::of(&masked, gpufacts::Api::Cuda);
            assert_eq!(cuda.cu_init(), Some(code), "{mask}");
        }
    }
}

#[test]
fn a_bad_entry_ends_the_list_and_a_repeated_one_voids_it() {
    let machine = eight_h100s().install();
    for (mask, gpus, code, flaw, hint) in [
        ("3,1", "3,1", 0, None, None),
        ("0,1,2,3,0", "", 101, Some("repeated"), Some("=0,1,2,3")),
        ("8", "", 100, Some("out-of-range"), Some("0 to 7")),
        ("0,1,8,2,3", "0,1", 0, Some("out-of-range"), Some("0 to 7")),
        ("0-3", "0", 0, None, Some("=0,1,2,3")),
        ("4 5", "4", 0, None, Some("=4,5")),
        ("\"0\"", "", 100, Some("malformed"), Some("quotes")),
        ("all", "", 100, Some("malformed"), Some("unset")),
        ("", "", 100, None, Some("unset")),
        ("-1", "", 100, Some("out-of-range"), None),
        ("GPU--", "", 100, Some("ambiguous"), Some("more of the UUID")),
        ("2,GPU-1", "2", 0, Some("mixed-forms"), Some("every GPU by index")),
    ] {
        let cuda = visible(&machine, &[(MASK, mask)], "cuda");
        assert_eq!((&*left(&cuda), &cuda["cu_init"]), (gpus, &json!(code)), "{mask}");
        assert_eq!(cuda["steps"][2]["rejected"][0]["flaw"].as_str(), flaw, "{mask}");
        assert_eq!(cuda["hint"].is_null(), hint.is_none(), "{mask}: {cuda}");
        assert_holds(cuda["hint"].as_str().unwrap_or_default(), hint.as_slice());
    }
    let typo = visible(&machine, &[(ORDER, "pci_bus_id")], "cuda");
    assert_fields(&typo, json!({"count": 0, "cu_init": 101}));
    assert!(!machine.called("cuInit"));
}

#[test]
fn the_text_names_the_entry_and_escapes_it() {
    let run = run_with(&eight_h100s().install(), &[(MASK, "1,\x1b[2J,2")], &["visible"]).exits(0);
    assert_holds(
        &run.stdout,
        &["cuda: 1 device", "entry 2", "ends there", "cuda:0  GPU 1", "hidden  GPU 2"],
    );
    assert!(!run.stdout.contains('\x1b'));
}

#[test]
fn a_job_numbers_only_the_gpus_that_it_was_given() {
    let gpus = (0..3).map(|at| Gpu::h100().with(|gpu| gpu.minor = Some((at + 1) % 3)));
    let machine = Scenario::new(gpus).install();
    let root = machine.root();
    for minor in [1, 2] {
        fs::remove_file(machine.root().join(format!("dev/nvidia{minor}"))).unwrap();
    }
    let args = ["--root", root.to_str().unwrap()];
    let host = machine.with_args(&args);
    let rows = json!([[1, null, "hidden"], [2, null, "hidden"], [0, 0, "ready"]]);
    assert_eq!(host.query("device.minor,cuda.ordinal,status"), rows);
    assert_eq!(host.device("cuda:0"), host.device("/dev/nvidia0"));
    let forwarded = visible(&host, &[(MASK, "2")], "cuda");
    assert_fields(&forwarded, json!({"count": 0, "hidden": ["2"]}));
    assert_holds(forwarded["hint"].as_str().unwrap(), &["container", "=0"]);
}

#[test]
fn every_uuid_and_mig_form_names_its_device() {
    let machine = Scenario::new([Gpu::t4(), mig_h100(&["3g.40gb", "1g.10gb"])]).install();
    let capture = captured(&machine, &[]);
    let [whole, divided] = &machine.scenario.gpus[..] else { unreachable!() };
    let plain = under(&capture, json!({}));
    let nvml = plain.find("1.1").unwrap().view("nvml").unwrap();
    let ids = ["gpu_instance_id", "compute_instance_id"].map(|name| nvml.attribute(name).unwrap());
    let old = format!("MIG-{}/{}/{}", divided.uuid, ids[0], ids[1]);
    let slice = &divided.mig[1].uuid;
    for (mask, label) in
        [(&*whole.uuid, "0"), (&whole.uuid[..30], "0"), (slice, "1.1"), (&old, "1.1")]
    {
        let masked = under(&capture, json!({MASK: mask}));
        assert_eq!(masked.find("cuda:0").unwrap().label(), label, "{mask}");
    }
    let statuses = |host: Json| column(&host, "status");
    let rows = |variables| {
        run_with(&machine, variables, &["query", "status", "--partitions", "--json"]).json()
    };
    assert_eq!(statuses(rows(&[])), json!(["ready", "ready", "ready"]));
    assert_eq!(statuses(rows(&[(MASK, slice)])), json!(["hidden", "hidden", "ready"]));
    assert_eq!(machine.env(MASK, slice).query("status"), json!([["hidden"], ["ready"]]));
}

#[test]
fn cuda_is_asked_only_for_an_order_that_cannot_be_derived() {
    let machine = mixed().install();
    let ask = |variables: Variables| {
        machine.forget_calls();
        let rows = run_with(
            &machine,
            variables,
            &["query", "cuda.ordinal,status", "--partitions", "--json"],
        )
        .json();
        (json!([column(&rows, "cuda.ordinal"), column(&rows, "status")]), machine.called("cuInit"))
    };
    let (first, second) =
        (json!([[0, null], ["ready", "hidden"]]), json!([[null, 0], ["hidden", "ready"]]));
    assert_eq!(ask(&[]), (json!([[1, 0], ["ready", "ready"]]), true));
    assert_eq!(ask(&[(MASK, "0")]), (second.clone(), true));
    assert_eq!(ask(&[(MASK, "0"), (ORDER, "PCI_BUS_ID")]), (first, false));
    assert_eq!(ask(&[(MASK, &machine.scenario.gpus[1].uuid)]), (second, false));
    assert_eq!(ask(&[(MASK, "2")]), (json!([[null, null], ["hidden", "hidden"]]), false));
}

#[test]
fn without_workers_what_an_index_hides_among_mixed_models_is_unknown() {
    in_child(mixed(), &[(MASK, "0")], || {
        let machine = Discovery::new().run();
        let cuda = visibility::Visibility::of(&machine, gpufacts::Api::Cuda);
        assert_eq!(cuda.count(), Ok(1));
        assert_eq!(cuda.hidden().unwrap_err().reason(), Reason::NeedsWorker);
        for gpu in machine.gpus() {
            let reasons = [gpu.status().unwrap_err(), gpu.cuda_ordinal().unwrap_err()];
            assert_eq!(reasons.map(|why| why.reason()), [Reason::NeedsWorker; 2]);
        }
    });
}

#[test]
fn a_card_that_vulkan_lists_stays_hidden() {
    let machine = Scenario::new(vec![Gpu::h100(); 2]).install();
    let mut capture = captured(&machine, &[(MASK, "0")]);
    let device = |gpu: &Gpu| json!({"name": H100, "attributes": {"device_type": 2, "vendor_id": 0x10de}, "ids": {"uuid": gpu.uuid[4..]}});
    let devices: Json = machine.scenario.gpus.iter().map(device).collect();
    let outcome = json!({"answered": {"vulkan": {"devices": {"ok": devices}}}});
    capture["probes"].as_array_mut().unwrap().push(json!({"source": "vulkan", "outcome": outcome}));
    let masked = machine_of(&capture);
    let seen = |gpu: &gpufacts::Gpu| json!([gpu.view("vulkan").is_some(), gpu.status().unwrap()]);
    assert_eq!(
        masked.gpus().iter().map(seen).collect::<Json>(),
        json!([[true, "ready"], [true, "hidden"]])
    );
}
