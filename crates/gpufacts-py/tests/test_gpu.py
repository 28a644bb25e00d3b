"""On a real NVIDIA GPU, beside PyTorch and CuPy: `pytest -m gpu`, or run this file."""

import gc
import os
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import gpufacts as gf

FORK = """
import os, gpufacts as gf
gf.discover(all_sources=True), gf.get_device_count(), gf.get_device_name()
gf.get_compute_capability()
assert "libcuda" not in open("/proc/self/maps").read()
os.environ["CUDA_VISIBLE_DEVICES"] = ""
assert gf.get_device_count() == 0
del os.environ["CUDA_VISIBLE_DEVICES"]
with gf.lease() as lease:
    if os.fork() == 0:
        import torch
        assert f"GPU-{torch.cuda.get_device_properties(0).uuid}" == lease.gpus[0].uuid
        print(int(torch.arange(10, device="cuda").sum()), flush=True)
        os._exit(0)
    assert os.wait()[1] == 0
"""


def test_a_forked_child_runs_a_kernel() -> None:
    assert subprocess.check_output([sys.executable, "-c", FORK], env=os.environ).split() == [b"45"]


def test_values_are_theirs() -> None:
    torch, cupy = import_module("torch"), import_module("cupy")
    gpu = gf.discover(all_sources=True).find("cuda:0")
    theirs, raw = torch.cuda.get_device_properties(0), cupy.cuda.runtime.getDeviceProperties(0)
    rows = [
        (gf.get_device_count(), torch.cuda.device_count(), cupy.cuda.runtime.getDeviceCount()),
        (gf.get_device_name(), gpu.name, theirs.name, raw["name"].decode()),
        (gf.get_compute_capability(), (theirs.major, theirs.minor), (raw["major"], raw["minor"])),
        (gpu.uuid, f"GPU-{theirs.uuid}"),
        (
            gpu.memory_allocatable,
            gf.Device(0).memory_info()[1],
            theirs.total_memory,
            raw["totalGlobalMem"],
        ),
        (gpu.compute_units, theirs.multi_processor_count, raw["multiProcessorCount"]),
        (gpu.cache_l2, theirs.L2_cache_size, raw["l2CacheSize"]),
        (gpu.compute_warp_width, raw["warpSize"]),
        (gpu.compute_threads_per_unit, raw["maxThreadsPerMultiProcessor"]),
        (gpu.shared_memory_per_block_optin, raw["sharedMemPerBlockOptin"]),
        (gpu.bf16, torch.cuda.is_bf16_supported()),
    ]
    assert all(len(set(row)) == 1 for row in rows), rows
    assert gf.compat(targets=torch.cuda.get_arch_list())[0].verdict in ("native", "jit")


def test_the_guard() -> None:
    torch, cupy = import_module("torch"), import_module("cupy")

    def on_a_new_thread() -> None:
        assert cupy.cuda.driver.ctxGetCurrent() == gf.get_device() == 0
        with gf.Device(0), gf.Device(0), gf.cuda_trace():
            assert cupy.cuda.driver.ctxGetCurrent() != 0
            assert int(torch.ones(8, device="cuda").sum()) == int(cupy.ones(8).sum()) == 8
        assert cupy.cuda.driver.ctxGetCurrent() == 0

    ThreadPoolExecutor().submit(on_a_new_thread).result()


def test_streams() -> None:
    torch, cupy = import_module("torch"), import_module("cupy")
    stream = torch.cuda.Stream()
    queue = gf.Queue(stream)
    for wait in (queue.synchronize, gf.synchronize):
        with torch.cuda.stream(stream):
            torch.cuda._sleep(10**9)
        assert not stream.query()
        wait()
        assert stream.query()
    same = gf.Queue(cupy.cuda.ExternalStream(stream.cuda_stream))
    assert gf.get_execution_queue([queue, same]) is queue
    assert gf.Queue(torch.cuda.default_stream()) == gf.Queue(cupy.cuda.Stream.null)
    kept, own = gf.Queue(cupy.cuda.Stream()), gf.Queue(0)
    gc.collect()
    kept.synchronize()
    assert gf.get_execution_queue([queue, kept]) is None
    with torch.cuda.stream(torch.cuda.ExternalStream(own.handle)):
        assert gf.Queue(torch.cuda.current_stream()) == own


def test_placement() -> None:
    torch, cupy = import_module("torch"), import_module("cupy")
    arrays = [torch.ones(4, device="cuda", requires_grad=True), torch.ones(0, device="cuda")]
    arrays += [torch.ones(4, device="cuda", dtype=torch.bfloat16), cupy.ones(4)]
    arrays += [cupy.ndarray(4, "u1", cupy.cuda.malloc_managed(4)), torch.ones(4).pin_memory()]
    kinds = [gf.locate(array).usm_type for array in [*arrays, torch.ones(4)]]
    assert kinds == ["device"] * 4 + ["shared", "host", None], kinds
    assert gf.get_execution_device(*arrays) == gf.Device(0)
    try:
        gf.get_execution_device(*arrays, bias=torch.ones(4))
    except gf.ExecutionPlacementError as error:
        assert "bias" in str(error)
    else:
        raise AssertionError("ordinary host memory was accepted")


if __name__ == "__main__":
    failed = False
    for name, test in [item for item in globals().items() if item[0].startswith("test_")]:
        try:
            test()
            print("ok", name)
        except Exception:  # noqa: BLE001
            failed = True
            print("FAILED", name, traceback.format_exc())
    sys.exit(failed)
