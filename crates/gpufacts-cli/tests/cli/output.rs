//! Output that is safe wherever it goes.

use std::{fs::File, io};

use crate::support::*;

const HOSTILE: &str = "x\x1b]0;title\x07\x1b[2J\r\u{9b}31m\u{202e}y";

#[track_caller]
fn assert_inert(run: &Run) {
    let is_active = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
    assert!(!run.stdout.contains(is_active) && !run.stderr.contains(is_active), "{run:?}");
}

#[test]
fn text_from_drivers_cannot_steer_a_terminal() {
    let gpu = Gpu::h100().with(|gpu| {
        (gpu.name, gpu.serial) = (HOSTILE.into(), HOSTILE.into());
        gpu.processes = vec![Process::compute(41, HOSTILE, 1)];
    });
    let machine = Scenario::new([gpu])
        .with(|scenario| scenario.driver_version += HOSTILE)
        .fault("cuInit", Fault::Print(HOSTILE.into()))
        .fault("cuInit", Fault::Abort)
        .install();
    let commands: [&[&str]; 5] = [
        &["list"],
        &["info", "--explain", "--raw"],
        &["info", "--json", "--explain"],
        &["query", "name,serial,processes,driver.version,cache.l2"],
        &["capture", "--no-redact"],
    ];
    commands.into_iter().for_each(|args| assert_inert(&machine.run(args).exits(0)));
    assert_inert(&machine.run(&["info"]).says(&["title"]));
}

#[test]
fn text_from_users_cannot_steer_a_terminal() {
    let machine = h100().install();
    let commands: [&[&str]; 6] = [
        &[HOSTILE],
        &["info", HOSTILE],
        &["query", HOSTILE],
        &["query", "name", "--where", HOSTILE],
        &["--from", HOSTILE],
        &["--root", HOSTILE],
    ];
    commands.into_iter().for_each(|args| assert_inert(&machine.run(args).exits(2)));
}

#[test]
fn a_name_stays_one_csv_field_and_no_formula() {
    let machine = Scenario::new([Gpu::h100().with(|gpu| gpu.name = "=SUM(1,\"2\")".into())]);
    let run = machine.install().run(&["query", "name,index"]).exits(0);
    assert_eq!(run.stdout, "name,index\n\"'=SUM(1,\"\"2\"\")\",0\n");
}

#[test]
fn a_piped_table_has_no_colour_and_a_row_for_each_gpu() {
    let run = mixed().install().run(&[]).exits(0);
    assert_inert(&run);
    let row = |name| run.stdout.lines().find(|line| line.contains(name)).unwrap();
    assert_holds(row("Tesla T4"), &["sm_75"]);
    assert_holds(row(H100), &["sm_90"]);
}

#[test]
fn a_closed_pipe_ends_any_command_quietly() {
    let machine = h100().install();
    let commands: [&[&str]; 5] =
        [&["list"], &["info"], &["props"], &["capture"], &["query", "name", "--every", "10ms"]];
    for args in commands {
        let (_, writer) = io::pipe().unwrap();
        let run = Run::with_stdout(machine.command().args(args), writer).exits(0);
        assert_eq!(run.stderr, "", "{args:?}");
    }
}

#[test]
fn a_full_disk_is_reported() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let machine = h100().install();
    Run::with_stdout(machine.command().arg("capture"), full).refuses(&["No space left"]);
}
