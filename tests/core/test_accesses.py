"""The rules of the machine, halting, other signal handlers, and strict mode's budget."""

import signal

import pytest
from harness import BUILD, CUDA_STANDIN, ENDINGS, HSA_STANDIN, WORKLOAD, built, check, kinds, run

PROGRAMS = BUILD / "tests/core/programs"
CUDA = BUILD / "tests/scenarios/standin-linked"
HIP = BUILD / "tests/scenarios/hip"


@pytest.mark.parametrize(
    "program, scenario, machine, kind",
    [
        (
            CUDA,
            "kernel_is_given_pageable_memory",
            CUDA_STANDIN | {"STANDIN_HMM": 1},
            "device-accessed-host",
        ),
        (
            HIP,
            "host_reads_device_memory",
            HSA_STANDIN | {"STANDIN_LARGE_BAR": 1},
            "host-accessed-device",
        ),
    ],
    ids=["hmm", "large-bar"],
)
def test_what_this_machine_allows_is_reported_only_by_portable_rules(
    program, scenario, machine, kind
):
    assert not check(built(program), scenario, **machine).alarms
    portable = check(program, scenario, options="rules=portable", **machine)
    assert (portable.status, kinds(portable.alarms)) == (0, [kind])
    assert not check(program, scenario, "fixed", options="rules=portable", **machine).alarms


def test_the_driver_is_asked_once_about_an_argument_that_stays_the_same():
    result = check(WORKLOAD, "queries=1", "queries=10", **CUDA_STANDIN)
    assert result.stdout.split() == ["256", "256"]


@pytest.mark.parametrize(
    "action, accesses, queries", [("heap=10", 20, 1), ("half-pinned-heap=10", 10, 10)]
)
def test_the_driver_is_asked_once_about_the_main_heap_unless_it_has_some(action, accesses, queries):
    result = check(WORKLOAD, action, "queries=0", **CUDA_STANDIN)
    (finding,) = result.alarms
    assert (finding["kind"], finding["count"]) == ("device-accessed-host", accesses)
    assert int(result.stdout) == queries


def test_an_unmapped_address_is_not_counted_as_the_host_address_before_it():
    (finding,) = check(WORKLOAD, "host-then-unmapped=9", **CUDA_STANDIN).alarms
    assert (finding["kind"], finding["count"]) == ("device-accessed-host", 1)
    assert not check(WORKLOAD, "unmapped=9", **CUDA_STANDIN).alarms


def test_halt_ends_with_a_failure():
    result = check(ENDINGS, "ignored-term", options="halt_on_error=1", **CUDA_STANDIN)
    assert (result.status, kinds(result.alarms)) == (1, ["double-free"])


@pytest.mark.parametrize(
    "ending, status", [("early-handler-device", 9), ("chained-handler-device", -signal.SIGSEGV)]
)
def test_the_programs_handler_runs_after_a_host_access(ending, status):
    result = check(ENDINGS, ending, **CUDA_STANDIN)
    assert (result.status, result.stdout) == (status, "handler\n")
    assert kinds(result.alarms) == ["double-free", "host-accessed-device"]


def test_strict_mode_gives_way_when_memory_runs_short():
    native = run(ENDINGS, "fills-the-gpu", **CUDA_STANDIN)
    strict = check(ENDINGS, "fills-the-gpu", options="mode=strict", **CUDA_STANDIN)
    assert (strict.status, strict.stdout) == (0, native.stdout)
    assert "out-of-memory" not in kinds(strict.findings)
    assert "strict mode gave back what it held" in strict.stderr


@pytest.mark.parametrize(
    "build, options, status, guarded, says",
    [
        ("static", "", 0, 0, "the program can export blocks by IPC"),
        ("shared", "", 0, 0, "the program can export blocks by IPC"),
        ("idle", "", 0, 1, ""),
        ("static", "guard_pages=1", 1, 1, "run with guard_pages=0"),
        ("stripped", "", 1, 1, "run with guard_pages=0"),
    ],
)
def test_guard_pages_give_way_to_ipc(build, options, status, guarded, says):
    program = PROGRAMS / f"exporter-{build}"
    result = check(program, options=f"mode=strict:{options}", **CUDA_STANDIN)
    assert (result.status, result.report["strict"]["guarded"]) == (status, guarded)
    assert says in result.stderr
