"""Each fatal signal gives its report and then takes effect, and the program's handlers work."""

import shutil
import signal

import pytest
from harness import (
    BUILD,
    COMMAND,
    CUDA_STANDIN,
    LIBRARY,
    check,
    kinds,
    line_of,
    lines,
    only,
    unharmed,
)

PROGRAMS = BUILD / "tests/shim/programs"
SIGNALLED = PROGRAMS / "signalled"
SOURCE = "tests/shim/programs/signalled.c"


def sizes_of_alarms(result):
    return [(finding["kind"], finding["bytes"]) for finding in result.alarms]


@pytest.mark.parametrize("name", "TERM INT HUP QUIT PIPE ALRM XCPU USR1 RTMAX".split())
def test_what_a_terminated_process_had_lost_is_a_leak(name):
    number = signal.Signals[f"SIG{name}"].value
    result = unharmed(SIGNALLED, "raise", number)
    assert -result.status == result.report["process"]["signal"] == number
    assert sizes_of_alarms(result) == [("leak", 1000)]


@pytest.mark.parametrize("way", ["sigsuspend", "tiny-stack"])
def test_a_request_to_stop_takes_effect(way):
    result = unharmed(SIGNALLED, way)
    assert -result.status == result.report["process"]["signal"] == signal.SIGTERM


@pytest.mark.parametrize(
    "way, name, message, place",
    [
        ("fault", "SEGV", "crashed with SIGSEGV", "int *)8 = 1"),
        ("raised-again", "SEGV", "crashed with SIGSEGV", "int *)8 = 1"),
        ("raised-within", "SEGV", "crashed with SIGSEGV", "int *)8 = 1"),
        ("passed-on", "SEGV", "crashed with SIGSEGV", "int *)8 = 1"),
        ("abort-in-handler", "ABRT", "crashed with SIGSEGV", "int *)8 = 1"),
        ("abort-on-small-stack", "ABRT", "aborted", '"abort-on-small-stack"'),
        ("abort-after-recovery", "ABRT", "aborted", '"abort-after-recovery"'),
        ("overflow", "SEGV", "stack overflowed", "return depth ?"),
        ("overflow-in-thread", "SEGV", "stack overflowed", "return depth ?"),
        ("overflow-with-handler", "SEGV", "stack overflowed", "return depth ?"),
    ],
)
def test_a_crash_is_an_error_where_it_happened(way, name, message, place):
    result = unharmed(SIGNALLED, way)
    assert -result.status == signal.Signals[f"SIG{name}"]
    (crash,) = result.alarms
    assert crash["kind"] == "crash" and message in crash["message"]
    assert line_of(SOURCE, place) in lines(crash, "signalled.c")[:2]


@pytest.mark.parametrize("name", "BUS ILL FPE TRAP SYS".split())
def test_each_signal_of_a_broken_program_is_a_crash(name):
    result = unharmed(SIGNALLED, "raise", signal.Signals[f"SIG{name}"].value)
    assert only(result.alarms, "crash")["details"]["signal"] == f"SIG{name}"


def test_a_death_test_can_suppress_its_crash(tmp_path):
    (tmp_path / "expected.supp").write_text("crash:fault\n")
    options = f"suppressions={tmp_path}/expected.supp"
    assert not check(SIGNALLED, "fault", options=options, **CUDA_STANDIN).alarms
    assert kinds(check(SIGNALLED, "overflow", options=options, **CUDA_STANDIN).alarms) == ["crash"]


@pytest.mark.parametrize(
    "way",
    "recovery blocked-at-exit exit-in-handler exit-in-small-thread interrupted-read"
    " fork-in-handler main-leaves large-handler queued-signals".split(),
)
def test_a_program_that_ends_by_choice_is_checked_to_its_end(way):
    result = unharmed(SIGNALLED, way)
    assert result.status == (3 if way == "recovery" else 0) and result.report["complete"]
    assert sizes_of_alarms(result) == [("leak", 1000)]


def test_a_handler_that_exits_with_success_does_not_hide_the_fault():
    result = unharmed(SIGNALLED, "fault-then-success")
    assert result.status == 0 and kinds(result.alarms) == ["crash"]


def test_a_slow_report_does_not_set_off_the_programs_alarm(tmp_path):
    (tmp_path / "spacesan").write_text(f'#!/bin/sh\n/bin/sleep 3\nexec "{COMMAND}" "$@"\n')
    (tmp_path / "spacesan").chmod(0o755)
    result = check(SIGNALLED, "watchdog", library=shutil.copy(LIBRARY, tmp_path), **CUDA_STANDIN)
    assert result.status == 0 and sizes_of_alarms(result) == [("leak", 1000)]
