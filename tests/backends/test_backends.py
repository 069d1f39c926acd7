"""What the back ends promise beyond the scenarios."""

import re
from pathlib import Path

import pytest
from harness import BUILD, CUDA_STANDIN, HSA_STANDIN, check, hip_6, kinds, run
from scenario import SKIPPED

PROGRAMS = BUILD / "tests/backends/programs"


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


@pytest.mark.parametrize(
    "what, says",
    [
        ("resolved", "called cuMemcpyOfTheFuture"),
        ("looked-up", "called cuMemcpyOfTheFuture"),
        ("linked", "called cuMemcpyOfTheFuture"),
        ("history", "had left the history"),
        ("conditional", "inside conditional graph nodes"),
        ("streams", "more than 256 streams"),
    ],
)
def test_a_gap_opens_only_where_a_check_was_hidden(what, says):
    program = built("scenarios/cuda-gaps")
    hidden = check(program, what, options="history=1", **CUDA_STANDIN)
    if hidden.status == SKIPPED:
        pytest.skip("this CUDA is too old")
    assert (hidden.stdout, hidden.report["complete"]) == ("", False)
    assert says in hidden.stderr
    spared = check(program, what, "stops-short", options="history=1", **CUDA_STANDIN)
    assert (spared.stdout, spared.report["complete"], spared.alarms) == ("", True, [])


def test_strict_modes_blocks_can_be_freed_after_spacesan_has_given_up():
    result = check(built("scenarios/cuda-gaps"), "gives-up", options="mode=strict", **CUDA_STANDIN)
    assert (result.stdout, result.report["complete"]) == ("", False)
    assert "tracking stops here" in result.stderr and result.report["strict"]["guarded"] == 1


def test_a_launch_failure_is_a_fault_from_rocm_7_on():
    if not hip_6():
        pytest.skip("ROCm 6 is not installed")
    command = [built("scenarios/hip"), "legacy_memset_returns_before_it_is_over", "fixed"]
    rocm_7 = hip_6()
    rocm_7["LD_PRELOAD"] += f" {built('scenarios/librocm7.so')}"
    assert kinds(check(*command, STANDIN_FAULT=719, **rocm_7).alarms) == ["kernel-fault"]
    assert not check(*command, **rocm_7).alarms


def test_any_number_of_blocks_is_followed():
    result = check(built("bench/scale"), "launch", 70000, 70000)
    assert not result.findings and all(report["complete"] for report in result.reports)
    assert "unchecked" not in result.stderr


def test_a_prefetch_after_a_discard_is_counted():
    result = check(built("scenarios/standin-linked"), "discard_and_prefetch", **CUDA_STANDIN)
    assert [(row["to"], row["bytes"]) for row in result.report["prefetches"]] == [("device", 4096)]


def test_a_kernel_that_leaks_tensor_memory_has_faulted():
    command = [built("scenarios/standin-linked"), "kernel_is_given_pageable_memory"]
    result = check(*command, STANDIN_FAULT=721, **CUDA_STANDIN)
    assert "tensor memory" in result.stderr and "kernel-fault" in kinds(result.alarms)


def test_guard_pages_return_after_a_failed_capture():
    if not hip_6():
        pytest.skip("ROCm 6 is not installed")
    command = [built("scenarios/hip"), "capture_fails_before_an_allocation"]
    assert check(*command, options="mode=strict", **hip_6()).report["strict"]["guarded"] == 2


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
    result = check(built("backends/programs/shared_memory"))
    totals = result.report["totals"]
    assert (result.status, result.alarms) == (0, [])
    assert (totals["allocations"], totals["copies"], totals["launches"]) == (0, 0, 1)
