"""What the HIP and OpenMP back ends promise beyond the scenarios."""

import re
from pathlib import Path

import pytest
from harness import BUILD, HSA_STANDIN, PROGRAMS, check, run


def built(name):
    if not (BUILD / "tests" / name).exists():
        pytest.skip(f"{name} was not built")
    return BUILD / "tests" / name


def test_an_unknown_hip_runtime_is_a_gap():
    command = [built("scenarios/hip"), "double_free", "fixed"]
    result = check(*command, LD_PRELOAD=PROGRAMS / "libfuture_hip.so", **HSA_STANDIN)
    assert not result.report["complete"]
    assert "HIP 9.1 is a runtime that spacesan does not know" in result.stderr
    assert check(*command, **HSA_STANDIN).report["complete"]


def test_a_hip_program_that_only_registers_its_kernels_is_silent():
    result = check(built("scenarios/hip"), **HSA_STANDIN)
    assert (result.status, result.stderr, result.reports) == (0, "", [])


def test_a_users_ompt_tool_sees_what_it_always_saw():
    command = [built("scenarios/openmp-clang"), "inner_maps_copy_only_if_always"]
    # The runtime connects a tool only if it can open libomp.so by that name.
    (runtime,) = re.findall(r"libomptarget\S* => (\S+)", run("ldd", command[0]).stdout)
    tool = {
        "OMP_TOOL_LIBRARIES": PROGRAMS / "ompt_tool",
        "LD_LIBRARY_PATH": str(Path(runtime).parent),
    }
    native, checked = run(*command, **tool), check(*command, **tool)
    assert checked.stdout == native.stdout == "the tool saw 10 operations\n"
    totals = checked.report["totals"]
    assert totals["allocations"] + totals["frees"] + totals["copies"] == 10


def test_unified_shared_memory_has_no_traffic_and_no_leak():
    result = check(built("programs/shared_memory"))
    totals = result.report["totals"]
    assert (result.status, result.alarms) == (0, [])
    assert (totals["allocations"], totals["copies"], totals["launches"]) == (0, 0, 1)
