"""Pins a PyTorch job to a GPU that no other such job has, and waits for one if it must."""

import importlib
import sys

import gpufacts

try:
    with gpufacts.lease(1, "memory.free >= 4GiB", wait=600) as lease:
        # CUDA reads its mask once, so PyTorch must first touch a GPU inside the block.
        torch = importlib.import_module("torch")
        print(lease.gpus[0].name, torch.ones(1024, device="cuda").sum().item())
except (RuntimeError, TimeoutError) as why:
    sys.exit(str(why))
