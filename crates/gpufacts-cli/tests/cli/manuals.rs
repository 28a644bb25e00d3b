//! Completions and manual pages.

use std::{fs, process::Command};

use crate::support::*;

#[test]
#[ignore = "needs bash"]
fn bash_completes_commands_and_options() {
    let script = bare().run(&["completions", "Bash"]).exits(0).stdout;
    let ask = r#"COMP_WORDS=(gpufacts "$@"); COMP_CWORD=$#
        _gpufacts gpufacts "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
    let complete = |words: &[&str]| {
        Run::of(Command::new("bash").args(["-c", &(script.clone() + ask), "bash"]).args(words))
            .exits(0)
            .stdout
    };
    assert_eq!(
        (complete(&["doc"]), complete(&["run", "--wai"])),
        ("doctor\n".into(), "--wait\n".into())
    );
}

#[test]
fn each_command_has_a_page_with_its_example() {
    let machine = bare();
    let folder = machine.path().join("man1");
    machine.run(&["man", folder.to_str().unwrap()]).exits(0);
    assert_holds(
        &fs::read_to_string(folder.join("gpufacts-run.1")).unwrap(),
        &["wait", "python train.py"],
    );
    assert_holds(&machine.run(&["man"]).exits(0).stdout, &[".TH gpufacts 1", "doctor"]);
}
