//! The `select` command.

use std::{fs, path::Path};

use crate::support::*;

/// H100s with so many GiB in use.
fn busy(used: &[u64]) -> Installed {
    Scenario::new(used.iter().map(|gib| {
        Gpu::h100().with(|gpu| gpu.processes = vec![Process::compute(7, "job", gib * 1024)])
    }))
    .install()
}

fn select(host: &impl Host, args: &[&str]) -> Json {
    host.run(&[&["select", "--json"], args].concat()).json()
}

fn chosen(host: &impl Host, args: &[&str]) -> Json {
    column(&select(host, args)["gpus"], "index")
}

#[test]
fn the_most_free_memory_wins_unless_an_order_is_given() {
    let machine = busy(&[60, 10, 30, 10]);
    assert_eq!(chosen(&machine, &["-n", "3"]), json!([1, 3, 2]));
    assert_eq!(chosen(&machine, &["--order", "Memory.Free"]), json!([0]));
    assert_eq!(chosen(&machine, &["-n", "2", "--order", "-index"]), json!([3, 2]));
    assert_eq!(chosen(&machine, &["--where", "memory.free < 60 gib"]), json!([2]));
    assert!(!machine.called("cuInit"));
    machine.run(&["select", "--order", "name"]).refuses(&["no order"]);
    machine.run(&["select", "--where", "memory.free > 20"]).refuses(&["unit", "^"]);
    machine.run(&["select", "-n", "0"]).refuses(&["0"]);
}

#[test]
fn when_too_few_fit_each_gpu_has_its_reason() {
    let machine = busy(&[60, 10, 0]);
    let host = machine.env("CUDA_VISIBLE_DEVICES", "0,1");
    let run = host.run(&["select", "-n", "2", "--where", "bf16 and memory.free >= 40GiB"]).exits(1);
    let lines: Vec<_> = run.stderr.lines().collect();
    assert_holds(lines[0], &["2 GPUs are wanted, and only 1 fits"]);
    assert_holds(lines[1], &["GPU 0", "memory.free is 19"]);
    assert_holds(lines[2], &["GPU 2", "hidden"]);
    assert!(!run.stderr.contains("bf16") && run.stdout.is_empty());
    bare().run(&["select"]).exits(1).says(&["no GPU"]);
}

#[test]
fn a_partition_is_chosen_and_never_its_gpu() {
    let machine = Scenario::new([mig_h100(&["1g.10gb", "3g.40gb"])]).install();
    let answer = select(&machine, &[]);
    assert_fields(&answer["gpus"][0], json!({"index": 0, "partition.index": 1}));
    assert_eq!(answer["env"]["CUDA_VISIBLE_DEVICES"], machine.scenario.gpus[0].mig[1].uuid);
    assert_eq!(chosen(&machine, &["-n", "2"]), json!([0, 0]));
    machine.run(&["select", "-n", "3"]).exits(1);
}

#[test]
fn mig_instances_are_combined_only_as_cuda_lists_them() {
    let scenario = Scenario::new([mig_h100(&["3g.40gb", "3g.40gb"]), Gpu::t4(), Gpu::t4()]);
    assert_eq!(chosen(&scenario.clone().install(), &["-n", "2"]), json!([1, 2]));
    let old = scenario.with(|scenario| scenario.driver_version = "550.90.07".into()).install();
    old.run(&["select", "-n", "2", "--where", "bf16"]).exits(1).says(&["MIG mode"]);
}

#[test]
#[ignore = "needs ../shared/machines and tar"]
fn real_machines_give_their_best_linked_sets() {
    let root = unpack(&shared("machines/amd-mi210-8x-kfd/root.tar.gz"));
    let hive = ["--root", root.path().to_str().unwrap(), "-n", "4", "--where", "index != 1"];
    assert_eq!(chosen(&bare(), &hive), json!([4, 5, 6, 7]));
    assert_eq!(chosen(&bare(), &[&hive[..], &["--order", "index"]].concat()), json!([0, 2, 3, 4]));
    let power8 = shared("machines/nvidia-power8-4xp100/hwloc.xml");
    let pair = ["--from", power8.to_str().unwrap(), "-n", "2", "--where", "index > 0"];
    assert_eq!(chosen(&bare(), &pair), json!([2, 3]));
}

/// Synthetic: an iGPU with more memory than the card beside it, and a CPU renderer.
fn laptop(with_card: bool) -> Installed {
    let machine = Scenario::new(with_card.then(Gpu::t4)).install();
    let write = |path: &str, text| {
        let path = machine.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    write(
        "sys/bus/pci/devices/0000:00:02.0/uevent",
        "DRIVER=i915\nPCI_CLASS=30000\nPCI_ID=8086:46A6",
    );
    write("proc/meminfo", "MemTotal: 67108864 kB\nMemAvailable: 60000000 kB\n");
    machine
}

#[test]
fn a_card_beats_a_roomier_igpu_which_is_still_chosen_alone() {
    assert_eq!(
        column(&select(&laptop(true), &["-n", "2"])["gpus"], "kind"),
        json!(["discrete", "integrated"])
    );
    assert_eq!(select(&laptop(false), &[])["gpus"][0]["kind"], "integrated");
}

#[test]
#[ignore = "needs mesa-vulkan-drivers"]
fn a_software_device_is_chosen_only_when_asked_for() {
    let machine = bare();
    let host = machine.env("VK_ICD_FILENAMES", "/usr/share/vulkan/icd.d/lvp_icd.x86_64.json");
    host.run(&["select"]).exits(1).says(&["software"]);
    host.run(&["select", "--where", "kind != discrete"]).exits(1);
    assert_eq!(select(&host, &["--where", "kind == software"])["gpus"][0]["kind"], "software");
}

#[test]
fn a_sycl_filter_selects() {
    let machine = busy(&[0, 10]);
    assert_eq!(chosen(&machine, &["--where", "cuda:gpu:1"]), json!([1]));
}

#[test]
fn the_shell_gets_the_variables_or_a_failure() {
    let machine = busy(&[60, 10]);
    let script =
        r#"eval "$("$0" select --env -n "$1")" && "$0" query index --where 'status == ready'"#;
    let eval =
        |count| Run::of(machine.program(Path::new("/bin/sh")).args(["-c", script, BINARY, count]));
    assert_eq!(eval("1").exits(0).stdout, "index\n1\n");
    assert_eq!(eval("3").exits(1).stdout, "");
}
