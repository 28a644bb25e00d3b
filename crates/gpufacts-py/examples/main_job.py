"""Lists this machine's GPUs and why any is unusable, then sizes a kernel for an H100."""

import gpufacts

machine = gpufacts.discover(["name", "memory.free"])
for gpu in machine:
    print(gpu.name, gpu.memory_free)
for finding in gpufacts.doctor().findings:
    print(finding.cause)

h100 = gpufacts.sample("h100")[0]
print(f"{h100.arch_target}: {gpufacts.occupancy(h100, registers=40).block} threads a block")
