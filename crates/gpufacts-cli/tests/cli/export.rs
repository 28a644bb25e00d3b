//! The `export` command.

use std::{fs, os::unix::fs::symlink, process::Command};

use crate::support::*;

const H100_LINE: &str = "NodeName=synthetic-node-17 Name=gpu Type=nvidia_h100_80gb_hbm3";

/// Synthetic: two sockets of four two-thread cores, whose CPUs Linux numbers in turn, with a linked
/// pair of GPUs on each. The device files run against PCI order.
fn two_sockets() -> Installed {
    let sockets = ["0,2,4,6,8,10,12,14", "1,3,5,7,9,11,13,15"];
    let gpus = (0..4).map(|at| Gpu::h100().with(|gpu| gpu.minor = Some(3 - at)));
    let scenario = Scenario::new(gpus).nvlinked(&[0, 1], 12).nvlinked(&[2, 3], 6);
    let machine = scenario.sockets(&sockets).install();
    for cpu in 0..16 {
        let folder = machine.root().join(format!("sys/devices/system/cpu/cpu{cpu}/topology"));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("core_siblings_list"), sockets[cpu % 2]).unwrap();
        let threads = format!("{},{}", cpu % 8, cpu % 8 + 8);
        fs::write(folder.join("thread_siblings_list"), threads).unwrap();
    }
    machine
}

fn slurm(host: &impl Host, more: &[&str]) -> String {
    host.run(&[&["export", "slurm"], more].concat()).exits(0).stdout
}

#[test]
fn cores_are_slurms_and_links_are_in_pci_order() {
    let machine = two_sockets();
    let expected = format!(
        "# In slurm.conf: Gres=gpu:nvidia_h100_80gb_hbm3:4
{H100_LINE} File=/dev/nvidia3 Cores=0-3 Links=-1,12,0,0 Flags=nvidia_gpu_env
{H100_LINE} File=/dev/nvidia2 Cores=0-3 Links=12,-1,0,0 Flags=nvidia_gpu_env
{H100_LINE} File=/dev/nvidia1 Cores=4-7 Links=0,0,-1,6 Flags=nvidia_gpu_env
{H100_LINE} File=/dev/nvidia0 Cores=4-7 Links=0,0,6,-1 Flags=nvidia_gpu_env
"
    );
    assert_eq!(slurm(&machine, &[]), expected);
    assert_eq!(slurm(&machine.env("CUDA_VISIBLE_DEVICES", "1"), &[]), expected);
    assert!(!machine.called("cuInit"));
    let redacted = replay(machine.run(&["capture"]).stdout);
    assert_eq!(slurm(&redacted, &[]), expected.replace("NodeName=synthetic-node-17 ", ""));
    assert_eq!(slurm(&redacted, &["--node", "synthetic-node-17"]), expected);
    machine.run(&["export", "slurm", "--node", "a Count=9"]).refuses(&["no node name"]);
}

#[test]
fn what_is_not_known_is_left_out_with_a_comment() {
    let text = slurm(&mixed().without(&Library::ALL).install(), &[]);
    assert_holds(&text, &["# Cores is left out", "# Links is left out", "File=/dev/nvidia3 Flags"]);

    let gpus = [Gpu::h100(), Gpu::h100().with(|gpu| gpu.lost = true), mig_h100(&["3g.40gb"])];
    let text = slurm(&Scenario::new(gpus).install(), &[]);
    assert_holds(&text, &["# GPU 1 is left out: it is lost", "# GPU 2 is left out", "Links=-1 "]);
    let all_mig = Scenario::new([mig_h100(&["3g.40gb"])]).install();
    all_mig.run(&["export", "slurm"]).exits(1).says(&["AutoDetect=nvml"]);
}

#[test]
fn labels_are_valid_whatever_the_gpu_is_called() {
    let long = format!("{} b", "a".repeat(62));
    for (name, label) in [
        (H100, Some("NVIDIA-H100-80GB-HBM3")),
        ("(R) Grafik™ a=b/c #1.", Some("R-Grafik-a-b-c-1")),
        (&long, Some(&long[..62])),
        ("显卡", None),
    ] {
        let machine = h100().with(|s| s.gpus[0].name = name.to_owned()).install();
        let text = machine.run(&["export", "nfd"]).exits(0).stdout;
        let labels = text.lines().map(|line| {
            line.strip_prefix("feature.node.kubernetes.io/").unwrap().split_once('=').unwrap()
        });
        for word in labels.clone().flat_map(|(name, value)| [name, value]) {
            let is_plain = |c: char| c.is_ascii_alphanumeric();
            assert!(word.len() <= 63 && word.starts_with(is_plain) && word.ends_with(is_plain));
            assert!(word.chars().all(|c| is_plain(c) || "-_.".contains(c)), "{word}");
        }
        let named = labels.clone().find(|label| label.0 == "gpufacts.nvidia.name");
        assert_eq!(named.map(|label| label.1), label);
    }
}

#[test]
fn a_label_holds_for_every_gpu_of_its_vendor() {
    let nfd = |scenario: Scenario| scenario.install().run(&["export", "nfd"]).exits(0).stdout;
    let text = nfd(mixed());
    assert_holds(&text, &["nvidia.count=2\n", "nvidia.memory.mib=15360\n", "nvidia.fp16=true\n"]);
    assert!(
        !text.contains("name=") && !text.contains("bf16") && !text.contains("fabric"),
        "{text}"
    );
    let text = nfd(eight_h100s().switched(18, true));
    assert_holds(&text, &["gpufacts.count=8\n", "nvidia.fabric=nvlink\n", "target=sm_90\n"]);
}

/// What `slurmd -G` says of an export. It prints and exits before it listens or connects.
fn slurmd(export: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let (path, here) = (folder.path(), folder.path().display());
    let plugins = lab("slurm/usr/lib/x86_64-linux-gnu/slurm-wlm");
    fs::create_dir_all(path.join("dev/dri")).unwrap();
    for file in export.split_whitespace().filter_map(|field| field.strip_prefix("File=/")) {
        symlink("/dev/null", path.join(file)).unwrap();
    }
    let gres = export.lines().find_map(|line| line.strip_prefix("# In slurm.conf: ")).unwrap();
    let configuration = format!(
        "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nAuthType=auth/none\n\
         CommunicationParameters=NoInAddrAny,NoCtldInAddrAny\nPluginDir={}\n\
         SlurmdSpoolDir={here}\nSlurmdPidFile={here}/pid\nSlurmdLogFile={here}/log\n\
         ProctrackType=proctrack/pgid\nSelectType=select/cons_tres\nGresTypes=gpu\n\
         NodeName=node NodeAddr=127.0.0.1 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 {gres}\n",
        plugins.display()
    );
    fs::write(path.join("slurm.conf"), configuration).unwrap();
    fs::write(path.join("gres.conf"), export.replace("File=/", &format!("File={here}/"))).unwrap();
    // The default plugin for cgroup v2 would ask systemd for a scope.
    let cgroups = format!("CgroupPlugin=cgroup/v1\nCgroupMountpoint={here}\n");
    fs::write(path.join("cgroup.conf"), cgroups).unwrap();
    // Under any other name it ignores the node's Gres.
    symlink(lab("slurm/usr/sbin/slurmd-wlm"), path.join("slurmd")).unwrap();
    let mut command = Command::new(path.join("slurmd"));
    command.env_clear().env("LD_LIBRARY_PATH", plugins).env("SLURM_CONF", path.join("slurm.conf"));
    command.env("HWLOC_SYNTHETIC", "pack:2 core:4 pu:2").current_dir(path);
    Run::of(command.args(["-D", "-G", "-N", "node"]))
}

#[track_caller]
fn accepted(export: &str) -> Vec<String> {
    let said = slurmd(export).exits(0).stderr;
    assert!(said.lines().all(|line| line.contains("Gres Name=gpu")), "{said}");
    said.lines().map(str::to_owned).collect()
}

#[test]
#[ignore = "needs the lab's Slurm"]
fn slurm_accepts_the_export_and_rejects_a_wrong_one() {
    let export = slurm(&two_sockets(), &["--node", "node"]);
    let records = accepted(&export);
    assert_eq!(records.len(), 4);
    assert_holds(&records[0], &["/dev/nvidia3", "Cores=0-3 ", "Links=-1,12,0,0"]);
    assert_holds(&records[3], &["/dev/nvidia0", "Cores=4-7 ", "Links=0,0,6,-1"]);

    slurmd(&export.replace("Cores=4-7", "Cores=1,3,5,7,9,11,13,15"))
        .says(&["error: Invalid GRES data", "Cores=1,3"]);
    slurmd(&export.replace("Links=-1,12", "Links=0,12")).says(&["-1 wasn't found"]);
}

#[test]
#[ignore = "needs ../shared and the lab's Slurm"]
fn slurm_accepts_real_amd_machines() {
    let export = |name: &str| {
        let root = unpack(&shared(&format!("machines/{name}/root.tar.gz")));
        slurm(&bare(), &["--root", root.path().to_str().unwrap()])
    };
    let hives = accepted(&export("amd-mi210-8x-kfd"));
    assert_eq!(hives.len(), 8);
    assert_holds(&hives[0], &["/dev/dri/renderD", "Links=-1,1,1,1,0,0,0,0"]);
    assert_holds(&hives[7], &["Links=0,0,0,0,1,1,1,-1"]);
    let divided = export("amd-mi300x-8x-cpx-kfd");
    assert!(divided.matches("File=").count() > 8);
    assert_eq!(accepted(&divided).len(), divided.matches("File=").count());
}
