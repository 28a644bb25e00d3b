//! Device control beside the CUDA runtime.
#![allow(unsafe_code)]

use std::{ffi::CStr, process::Command};

use gpufacts::{Api, ErrorKind, runtime::*};

use crate::{
    native::{CUDA, Native, in_fork},
    support::{alone, every_source, stdout_of, this_test},
};

const RUNTIME: Native = Native(c"libcudart.so.13");

fn context() -> usize {
    CUDA.get("cuCtxGetCurrent", &[])
}

fn has_primary_context() -> bool {
    let (mut flags, mut active) = (0u32, 0u32);
    let places = [0, (&raw mut flags) as usize, (&raw mut active) as usize];
    CUDA.call("cuDevicePrimaryCtxGetState", &places);
    active != 0
}

#[test]
#[ignore = "needs an NVIDIA GPU and libcudart"]
fn guards_agree_with_the_runtime_and_restore_any_context() {
    alone(|| {
        let (device, machine) = (Api::Cuda.device(0).unwrap(), every_source().run());
        assert_eq!(Api::Cuda.device_count(), Ok(RUNTIME.get("cudaGetDeviceCount", &[]) as u32));
        assert_eq!(Device::of(machine.find("cuda:0").unwrap()), Ok(device));
        assert_eq!(device.gpu(&machine), machine.find("cuda:0"));
        assert_eq!(Api::Cuda.locate(&0), Ok(Location::default()));
        assert_eq!((Api::Cuda.current_device(), has_primary_context()), (Ok(None), false));

        let guard = DeviceGuard::new(device);
        let primary = guard.run(|| {
            assert_eq!(RUNTIME.get("cudaGetDevice", &[]), 0);
            let ours = context();
            RUNTIME.call("cudaSetDevice", &[0]);
            assert_eq!(context(), ours);
            ours
        });
        assert_eq!((context(), has_primary_context()), (0, true));

        let second = CUDA.get("cuCtxCreate_v2", &[0, 0]);
        assert_eq!(guard.run(context), primary);
        assert!(context() == second && Ok(second) != primary);
        CUDA.call("cuCtxDestroy_v2", &[second]);

        let mut total = 0usize;
        let free = RUNTIME.get("cudaMemGetInfo", &[(&raw mut total) as usize]);
        let memory = device.memory().unwrap();
        assert_eq!((memory.free().get(), memory.total().get()), (free as u64, total as u64));

        RUNTIME.call("cudaDeviceReset", &[]);
        guard.run(|| RUNTIME.get("cudaMalloc", &[64])).unwrap();
        RUNTIME.call("cudaDeviceReset", &[]);
        device.synchronize().unwrap();
    });
}

#[test]
#[ignore = "needs an NVIDIA GPU and libcudart"]
fn pointers_are_classified_and_streams_told_apart() {
    alone(|| {
        let device = Api::Cuda.device(0).unwrap();
        let allocators = ["cudaMalloc", "cudaMallocManaged", "cudaMallocHost"];
        let pointers = allocators.map(|allocator| RUNTIME.get(allocator, &[64, 1]) + 8);
        let stream = RUNTIME.get("cudaStreamCreate", &[]);
        CUDA.call("cuCtxSetCurrent", &[0]);
        let places = pointers.map(|pointer| Api::Cuda.locate(pointer as *const u8).unwrap());
        assert_eq!(
            places.map(|place| place.kind().unwrap().as_str()),
            ["device", "shared", "host"]
        );
        assert_eq!(places.map(Location::device), [Some(device); 3]);
        assert_eq!(Api::Cuda.locate(vec![0u8; 64].as_ptr()), Ok(Location::default()));

        let (a, b) = (Queue::new(device).unwrap(), Queue::new(device).unwrap());
        // SAFETY: these streams outlive the queues.
        let [theirs, again, default] = [stream, a.as_raw() as usize, 0]
            .map(|handle| unsafe { Queue::from_raw(device, handle as _) }.unwrap());
        assert_eq!(execution_queue([&a, &again]), Some(&a));
        for other in [&b, &theirs, &default] {
            assert_eq!(execution_queue([&a, other]), None);
            other.synchronize().unwrap();
        }
        assert_eq!(context(), 0);
    });
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_forked_child_is_told_so_whoever_started_cuda() {
    alone(|| {
        let fails = || (Api::Cuda.device_count().unwrap_err().kind() != ErrorKind::Forked).into();
        CUDA.call("cuInit", &[0]);
        assert_eq!(in_fork(fails), 0);
        Api::Cuda.device(0).unwrap().set_current().unwrap();
        assert_eq!(in_fork(fails), 0);
    });
}

const KERNELS: &CStr = c".version 7.0\n.target sm_75\n.address_size 64
.entry before_scope() { ret; }\n.entry within_scope() { ret; }\n.entry after_scope() { ret; }";

#[test]
#[ignore = "needs an NVIDIA GPU whose counters ncu may read"]
fn ncu_sees_only_the_kernel_inside_the_scope() {
    let Some(test) = this_test() else {
        let device = Api::Cuda.device(0).unwrap();
        device.set_current().unwrap();
        let module = CUDA.get("cuModuleLoadData", &[KERNELS.as_ptr() as usize]);
        let launch = |name: &CStr| {
            let kernel = CUDA.get("cuModuleGetFunction", &[module, name.as_ptr() as usize]);
            CUDA.call("cuLaunchKernel", &[kernel, 1, 1, 1, 1, 1, 1]);
            device.synchronize().unwrap();
        };
        launch(c"before_scope");
        let scope = TraceScope::cuda(device).unwrap();
        drop(TraceScope::cuda(device).unwrap());
        launch(c"within_scope");
        drop(scope);
        return launch(c"after_scope");
    };
    let mut ncu = Command::new("ncu");
    ncu.args(["--clock-control", "none", "--profile-from-start", "off", "--cache-control", "none"]);
    ncu.args(["--metrics", "gpu__time_duration.sum"]).arg(test.get_program()).args(test.get_args());
    let report = stdout_of(ncu.envs(test.get_envs().filter_map(|(name, set)| Some((name, set?)))));
    let seen = ["before_scope", "within_scope", "after_scope"].map(|name| report.contains(name));
    assert_eq!(seen, [false, true, false], "{report}");
}
