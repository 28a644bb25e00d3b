//! What is read from compiled code, against the driver and `cuobjdump`.

use std::{collections::BTreeSet, ffi::CString, fs, path::Path, process::Command, time::Instant};

use gpufacts::{binary, targets::Target};
use tempfile::TempDir;

use crate::{
    native::CUDA,
    support::{alone, assert_none, stdout_of},
};

/// Each is compiled alone, and all together: a kernel's neighbours change its sections.
const KERNELS: [&str; 6] = [
    "plain(float *p) { p[threadIdx.x] *= 2; }",
    "fixed(int *p) { __shared__ int s[1024]; s[p[0]] = 1; __syncthreads(); p[1] = s[p[2]]; }",
    "odd(char *p) { __shared__ char s[5]; s[p[0]] = 1; __syncthreads(); p[1] = s[p[2]]; }",
    "dynamic(int *p) { extern __shared__ int d[]; d[p[0]] = 1; __syncthreads(); p[1] = d[p[2]]; }",
    "both(int *p) { __shared__ int s[25]; extern __shared__ int d[]; \
     s[p[0]] = d[p[1]] = 1; __syncthreads(); p[1] = s[p[2]] + d[p[3]]; }",
    "__launch_bounds__(192) bounded(double *p) { p[0] = pow(p[1], sin(p[2])); }",
];

#[test]
#[ignore = "needs an NVIDIA GPU and nvcc"]
fn resources_equal_the_drivers_attributes() {
    alone(|| {
        CUDA.call("cuInit", &[0]);
        CUDA.call("cuCtxSetCurrent", &[CUDA.get("cuDevicePrimaryCtxRetain", &[0])]);
        let [major, minor] = [75, 76].map(|key| CUDA.get("cuDeviceGetAttribute", &[key, 0]));
        let (folder, mut mismatches) = (TempDir::new().unwrap(), Vec::new());
        for kernels in KERNELS.chunks(1).chain([&KERNELS[..]]) {
            let source = kernels.iter().map(|it| format!("extern \"C\" __global__ void {it}\n"));
            fs::write(folder.path().join("k.cu"), source.collect::<String>()).unwrap();
            let arguments = ["-cubin", "k.cu", &format!("-arch=sm_{major}{minor}")];
            stdout_of(Command::new("nvcc").current_dir(&folder).args(arguments));
            let cubin = fs::read(folder.path().join("k.cubin")).unwrap();
            let module = CUDA.get("cuModuleLoadData", &[cubin.as_ptr() as usize]);
            let read = binary::kernels_from_bytes(&cubin).unwrap();
            assert_eq!(read.len(), kernels.len());
            for kernel in read {
                let name = CString::new(kernel.name()).unwrap();
                let function = CUDA.get("cuModuleGetFunction", &[module, name.as_ptr() as usize]);
                // MAX_THREADS_PER_BLOCK, SHARED_SIZE_BYTES and NUM_REGS.
                let theirs = [0, 1, 4].map(|key| CUDA.get("cuFuncGetAttribute", &[key, function]));
                let (block, shared) = (kernel.max_block().unwrap_or(1024), kernel.static_shared());
                if theirs != [block as usize, shared.get() as usize, kernel.registers() as usize] {
                    mismatches.push(format!("{kernel:?}, but the driver has {theirs:?}"));
                }
            }
        }
        assert_none(&mismatches);
    });
}

#[test]
#[ignore = "needs PyTorch and cuobjdump"]
fn pytorchs_targets_equal_cuobjdumps() {
    let script = "import importlib.util as u; print(u.find_spec('torch').origin)";
    let origin = stdout_of(Command::new("python3").args(["-c", script]));
    let library = Path::new(origin.trim()).with_file_name("lib").join("libtorch_cuda.so");
    // `-lelf` would drop the suffix `f`, which the plain listing shows.
    let listing = stdout_of(Command::new("cuobjdump").arg(&library));
    let images = listing.split("Fatbin ").filter_map(|image| {
        let kind =
            [("elf", "sm"), ("ptx", "compute")].into_iter().find(|it| image.starts_with(it.0));
        let number = image.split_once("arch = sm_")?.1.split_whitespace().next()?;
        Some(format!("{}_{number}", kind?.1).parse::<Target>().unwrap())
    });
    let theirs: Vec<_> = images.collect::<BTreeSet<_>>().into_iter().collect();
    let start = Instant::now();
    let code = binary::code(&library).unwrap();
    let size = fs::metadata(&library).unwrap().len();
    println!("{size} bytes in {:?}: {:?}", start.elapsed(), code.modules());
    assert_eq!(code.targets(), theirs);
}
