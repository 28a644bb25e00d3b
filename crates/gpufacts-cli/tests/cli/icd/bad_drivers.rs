//! A bad driver costs only its own devices, and is named.

use super::*;

#[test]
#[ignore = "needs a C compiler, PoCL and lavapipe"]
fn a_healthy_driver_is_listed_beside_one_that_misbehaves_on_load() {
    for (deed, timeout, word) in [
        ("*(volatile int *)0 = 1;", "60", "SIGSEGV"),
        ("abort();", "60", "SIGABRT"),
        ("_exit(0);", "60", "exited with code 0"),
        ("for (;;) pause();", "8", "timed out"),
        ("write(1, \"chatter\", 7);", "60", "chatter"),
    ] {
        let lavapipe = mesa("lvp");
        let bench =
            Bench::new(&format!("OCL_ICD_VENDORS=@ VK_ICD_FILENAMES=@/bad.json:{lavapipe}"));
        let headers = "#include <stdlib.h>\n#include <unistd.h>\n";
        bench.write("bad.c", format!("{headers}__attribute__((constructor)) void f() {{{deed}}}"));
        let compile = ["-shared", "-fPIC", "bad.c", "-o", "bad.so"];
        Run::of(bench.program(Path::new("cc")).args(compile)).exits(0);
        bench.write("bad.json", manifest("./bad.so"));
        bench.write("bad.icd", bench.machine.path().join("bad.so").to_str().unwrap());
        bench.write("pocl.icd", fs::read(POCL).unwrap());
        let options = ["--timeout", timeout];
        let host = bench.with_args(&options);

        let run = host.run(&["list", "--all", "--json"]);
        let list: Json = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(column(&list["gpus"], "kind"), json!(["software", "software"]), "{deed}");
        let machine = captured(&host);
        for file in ["bad.icd", "bad.json"] {
            let is_bad = |path: &str| path.ends_with(file);
            let mut all = machine.sources().iter();
            let bad = all.find(|status| status.origin().driver().is_some_and(is_bad)).unwrap();
            assert_holds(&format!("{bad} {:?}", bad.printed()), &[file, word]);
            if word != "chatter" {
                assert_holds(&run.stderr, &[file, word]);
            }
        }
    }
}
