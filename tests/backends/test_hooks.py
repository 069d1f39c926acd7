"""Every hooked CUDA function is called by a scenario, which shows what its hook is for."""

import re

import pytest
from harness import BUILD, CUDA_STANDIN, LIBRARY, built, check, run
from scenario import Flavour, judge

HOOKS = Flavour("cuda-hooks", BUILD / "tests/scenarios/cuda-hooks", CUDA_STANDIN)
LINKED = BUILD / "tests/scenarios/standin-linked"
INSIDE = BUILD / "tests/scenarios/inside"


def functions_in(text):
    """A function and its twin for per-thread default streams share a hook, and count as one."""
    return {re.sub("_pt(sz|ds)$", "", name) for name in re.findall(r"\bcu[A-Z]\w+", text)}


@pytest.mark.parametrize("flavour, name", HOOKS.cases())
def test_scenario(flavour, name):
    judge(flavour, name)


def test_each_prefetch_is_counted_for_its_target():
    report = check(built(HOOKS.program), "each_prefetch", **CUDA_STANDIN).report
    rows = {(r["to"], r.get("to_device")): (r["copies"], r["bytes"]) for r in report["prefetches"]}
    assert rows == {("host", None): (1, 1), ("device", 0): (3, 10300), ("device", 1): (2, 1010)}


def test_every_hooked_function_is_called(tmp_path):
    """The scenarios run without spacesan, whose own calls to the driver must not count."""
    log = tmp_path / "calls"
    for program in map(built, [HOOKS.program, LINKED, INSIDE]):
        for name in run(program, **CUDA_STANDIN).stdout.split():
            run(program, name, "fixed", STANDIN_CALL_LOG=log, **CUDA_STANDIN)
    hooked = functions_in(run("nm", "-D", "--defined-only", LIBRARY).stdout)
    assert "cuMemAlloc_v2" in hooked
    assert sorted(hooked - functions_in(log.read_text())) == []


@pytest.mark.parametrize(
    "scenario, function",
    [
        ("late_turn_of_a_loop_overruns", "cuMemMap"),
        ("late_turn_of_a_stream_ordered_loop_writes_to_the_last_block", "cuMemAllocAsync"),
    ],
)
def test_strict_mode_spares_a_loop_the_driver(tmp_path, scenario, function):
    log = tmp_path / "calls"
    check(
        built(LINKED),
        scenario,
        "fixed",
        options="mode=strict",
        STANDIN_CALL_LOG=log,
        **CUDA_STANDIN,
    )
    assert 64 < log.read_text().split().count(function) < 110  # of 200 turns
