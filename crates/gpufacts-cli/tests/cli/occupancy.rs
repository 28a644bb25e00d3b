//! The `occupancy` command.

use std::fs;

use crate::support::*;

fn occupancy(host: &impl Host, arguments: &str) -> Run {
    host.run(&["occupancy"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

/// Synthetic, in the form of `ptxas -v`.
const LOG: &str = "ptxas info    : Compiling entry function '_Z4gemmILi4EEvPf' for 'sm_80'
ptxas info    : Used 92 registers, used 1 barriers, 4096 bytes smem, 360 bytes cmem[0]
ptxas info    : Compiling entry function '_Z4gemmILi4EEvPf' for 'sm_90'
ptxas info    : Used 33 registers, used 1 barriers, 4096 bytes smem
ptxas info    : Compiling entry function 'copy' for 'sm_90'
ptxas info    : Used 8 registers, used 0 barriers
";

#[test]
fn one_architecture_gives_one_object_with_advice() {
    let answer = occupancy(&bare(), "--json --arch 9.0 --registers 33 --block 256").json();
    assert_fields(
        &answer,
        json!({
            "blocks_per_unit": 6, "warps_per_unit": 48, "occupancy": 0.75, "limited_by": ["registers"],
            "advice": "32 registers, not 33, gives 8 blocks, not 6", "resident_grid": null,
        }),
    );
}

#[test]
fn a_gpu_gives_grids_without_a_runtime() {
    let machine = h100().install();
    let answer =
        occupancy(&machine, "--json --registers 33 --block 256 --items 1000000 --budget 100%");
    assert_fields(
        &answer.json(),
        json!({
            "resident_grid": 792, "launch": {"grid": 3907, "waves": 5, "tail": 739},
            "budget": {"registers": 32, "shared": 28160},
        }),
    );
    assert!(!machine.called("cuInit"));
}

#[test]
fn too_big_is_an_answer_and_impossible_is_an_error() {
    let rows =
        "--json --arch sm_90,sm_120,gfx1100 --registers 32 --block 128 --dynamic-shared 104KiB";
    let rows = occupancy(&bare(), rows).json();
    assert_eq!(column(&rows, "blocks_per_unit"), json!([2, 0, 0]));
    assert_eq!(column(&rows, "unit"), json!(["sm", "sm", "wgp"]));
    assert_holds(rows[1]["reason"].as_str().unwrap(), &["5120 bytes over"]);
    for (arguments, says) in [
        ("--arch 90 --block 0", "at least 1 thread"),
        ("--arch 90 --carveout 200", "0 to 100"),
        ("--arch 90 --block -1", "-1"),
        ("--arch sm_99", "sm_99"),
        ("--block 32", "--arch"),
        ("--arch 90 --svg /no/such/folder.svg", "cannot write"),
    ] {
        occupancy(&bare(), &format!("--registers 32 {arguments}")).refuses(&[says]);
    }
}

#[test]
fn a_log_gives_each_kernel_and_the_picture_keeps_names_as_text() {
    let machine = bare();
    let [log, picture] = ["build.log", "curves.svg"].map(|name| machine.path().join(name));
    fs::write(&log, LOG).unwrap();
    let run = |more: &str| occupancy(&machine, &format!("{} --block 224 {more}", log.display()));
    assert_eq!(column(&run("--json").json(), "registers"), json!([8, 92, 33]));
    let on_ada = run("--json --kernel GEMM --arch 8.9").json();
    assert_fields(&on_ada[0], json!({"kernel": "void gemm<4>(float*)", "blocks_per_unit": 2}));
    run("--arch 12.0").refuses(&["no machine code"]);
    run("--kernel conv").refuses(&["conv"]);

    let text = run(&format!("--svg {}", picture.display())).exits(0).stdout;
    assert_eq!(text.matches('▲').count(), 9, "{text}");
    let svg = fs::read_to_string(picture).unwrap();
    let svg = roxmltree::Document::parse(&svg).unwrap();
    assert_eq!(svg.descendants().filter(|node| node.has_tag_name("polyline")).count(), 9);
    let mut texts = svg.descendants().filter_map(|node| node.text());
    assert!(texts.any(|text| text.trim() == "void gemm<4>(float*) on sm_90"));
}
