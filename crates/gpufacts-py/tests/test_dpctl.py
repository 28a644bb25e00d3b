"""One script, run against dpctl 0.21.1 and against gpufacts."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import copy, itertools, os, warnings
q, r = Queue(), Queue()
names = {id(q): "q", id(r): "r"}

def show(function, *arguments, **keywords):
    try:
        result = function(*arguments, **keywords)
    except Exception as error:
        result = type(error)
    print(function.__name__, names.get(id(result), result))

words = ["device", "shared", "host", "HOST", " host", "", b"host", None, 1, []]
for function, items in (u.get_coerced_usm_type, words), (u.get_execution_queue, [q, r, None, 1]):
    for count in range(4):
        for chosen in itertools.product(items, repeat=count):
            show(function, chosen), show(function, list(chosen))
    for other in items[0], {items[0]}, iter(items), None:
        show(function, other)
for word in words:
    show(u.validate_usm_type, word), show(u.validate_usm_type, word, False)
    show(u.validate_usm_type, word, allow_none=False), show(u.validate_usm_type, word, allow_none=0)
    show(u.intel_device_info, word)
print(u.ExecutionPlacementError.__bases__)

state = lambda: print(os.environ.get("PTI_ENABLE_COLLECTION"))
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    for _ in range(2):
        try:
            with u.onetrace_enabled() as given:
                u.onetrace_enabled()(state)(), state(), print(given)
                raise KeyError
        except KeyError:
            state()
        os.environ["PTI_ENABLE_COLLECTION"] = "0"
print([warning.category for warning in caught])
"""


@pytest.mark.on("one")
def test_results_and_exceptions_are_dpctls() -> None:
    def run(python: str, start: str, environment: dict[str, str]) -> list[str]:
        command = [python, "-c", start + SCRIPT]
        return subprocess.check_output(command, env=environment, text=True).splitlines()

    lab = os.environ["GPUFACTS_LAB"] + "/dpctl"
    cpu_only = {
        "OCL_ICD_VENDORS": os.environ["OCL_ICD_VENDORS"],
        "OCL_ICD_FILENAMES": f"{lab}/lib/libintelocl.so",
        "ONEAPI_DEVICE_SELECTOR": "opencl:cpu",
    }
    theirs = run(f"{lab}/bin/python", "from dpctl import utils as u, SyclQueue as Queue", cpu_only)
    ours = run(sys.executable, "import gpufacts as u; Queue = u.Queue", dict(os.environ))
    assert len(ours) == len(theirs) > 2000
    differences = [pair for pair in enumerate(zip(ours, theirs)) if len(set(pair[1])) > 1]
    assert not differences, differences
