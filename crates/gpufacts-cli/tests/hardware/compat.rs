//! `compat` against what the driver loads.

use std::{fs, process::Command};

use gpufacts::Api;
use serde_json::Value as Json;

use crate::{
    native::CUDA,
    support::{alone, binary, stdout_of},
};

#[test]
#[ignore = "needs an NVIDIA GPU and nvcc"]
fn a_module_loads_exactly_where_compat_says_so() {
    alone(|| {
        Api::Cuda.device(0).unwrap().set_current().unwrap();
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        let compare = |file, what: &str| {
            let answer = Command::new(binary()).args(["compat", "--json"]).arg(path(file)).output();
            let rows: Json = serde_json::from_slice(&answer.unwrap().stdout).unwrap();
            let (image, mut module) = ([fs::read(path(file)).unwrap(), vec![0]].concat(), 0usize);
            let status = CUDA
                .status("cuModuleLoadData", &[(&raw mut module) as usize, image.as_ptr() as usize]);
            println!("{what}: status {status}, {}", rows[0]["verdict"]);
            assert_eq!(rows[0]["verdict"] != "no", status == 0, "{what}: {rows}");
        };
        fs::write(path("k.cu"), "__global__ void k(int* out) { *out = 1; }").unwrap();
        for code in
            ["sm_80", "sm_90", "sm_90a", "sm_100", "compute_80", "compute_90a", "compute_100"]
        {
            let flag = format!("-gencode=arch={},code={code}", code.replace("sm", "compute"));
            stdout_of(Command::new("nvcc").current_dir(&folder).args(["-fatbin", "k.cu", &flag]));
            compare("k.fatbin", code);
        }
        for version in ["8.8", "9.0", "9.1", "9.5"] {
            let ptx = format!(
                ".version {version}\n.target sm_80\n.address_size 64\n.entry k() {{ ret; }}"
            );
            fs::write(path("k.ptx"), ptx).unwrap();
            compare("k.ptx", version);
        }
    });
}
