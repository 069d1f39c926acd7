"""The process ends, forks and loads as it would without spacesan, and still gets its report."""

import signal
import subprocess

import pytest
from harness import (
    BUILD,
    CUDA_STANDIN,
    ENDINGS,
    LIBRARY,
    THREADS,
    check,
    emulated,
    kinds,
    line_of,
    read_report,
    unharmed,
)

PROGRAMS = BUILD / "tests/shim/programs"


@pytest.mark.parametrize(
    "ending, status",
    [
        ("return", 3),
        ("exit", 4),
        ("_exit", 5),
        ("quick_exit", 6),
        ("thread-exit", 4),
        ("ignored-term", 0),
        ("handled-term", 0),
        ("survived-abort", 0),
        ("sees-defaults", 0),
        ("no-sigchld", 0),
        ("idle-child", 0),
    ],
)
def test_what_is_left_after_a_chosen_end_is_a_leak(ending, status):
    result = unharmed(ENDINGS, ending)
    assert result.status == result.report["process"]["status"] == status
    assert kinds(result.findings) == ["double-free", "leak"]


@pytest.mark.parametrize("way", ["exit", "_exit", "quick_exit", "errx", "return"])
def test_an_exit_handler_holds_its_block_until_it_returns(way):
    result = unharmed(ENDINGS, f"{way}-in-handler")
    late = [finding for finding in result.findings if finding.get("bytes") == 77]
    assert kinds(late) == ["leak" if way == "return" else "held-at-exit"]


@pytest.mark.parametrize("way", ["errx", "error", "return"])
def test_an_exit_within_libc_is_no_return_from_main(way):
    result = unharmed(ENDINGS, f"{way}-in-main")
    late = [finding for finding in result.findings if finding.get("bytes") == 77]
    assert kinds(late) == ["leak" if way == "return" else "held-at-exit"]


@pytest.mark.parametrize(
    "ending, status",
    [
        ("abort", -signal.SIGABRT),
        ("handled-abort", -signal.SIGABRT),
        ("segv", -signal.SIGSEGV),
        ("one-shot-handler", -signal.SIGSEGV),
        ("chained-handler", -signal.SIGSEGV),
        ("early-handler", 9),
    ],
)
def test_what_a_crashed_process_held_is_no_leak(ending, status):
    result = unharmed(ENDINGS, ending)
    assert result.status == status
    assert result.report["complete"]
    assert kinds(result.alarms) == ["crash", "double-free"]
    assert "held-at-exit" in kinds(result.findings)


def test_a_thread_is_terminated_in_the_middle_of_a_call():
    result = unharmed(ENDINGS, "term-while-busy")
    assert result.status == -signal.SIGTERM and result.report["complete"]
    assert "double-free" in kinds(result.alarms) and "crash" not in kinds(result.alarms)


def test_an_error_is_announced_before_any_report():
    result = unharmed(ENDINGS, "kill")
    assert not result.reports
    assert result.stderr.count("ERROR double-free") == 1


def test_a_process_without_a_gpu_call_is_silent():
    result = check(ENDINGS, "no-gpu", options="jsno=1", **CUDA_STANDIN)
    assert (result.status, result.stderr, result.reports) == (3, "", [])


def test_a_child_reports_only_its_own_blocks():
    reports = unharmed(ENDINGS, "leaking-child").reports
    assert sorted(report["summary"]["leaked_bytes"] for report in reports) == [77, 1000]
    assert sorted(report["totals"]["allocations"] for report in reports) == [1, 2]


def test_fork_while_another_thread_allocates():
    result = unharmed(ENDINGS, "forks-while-busy")
    assert result.status == 0 and result.report["complete"]


def test_json_is_written_with_stderr_closed():
    assert kinds(unharmed(ENDINGS, "closed-stderr").alarms) == ["double-free", "leak"]


def test_threads_that_share_addresses_raise_no_alarm():
    result = unharmed(THREADS)
    assert not result.alarms
    totals = result.report["totals"]
    assert totals["allocations"] == totals["frees"] == totals["copies"] == 16000


def test_the_loader_answers_as_before_and_an_unloaded_plugin_keeps_its_lines():
    result = unharmed(PROGRAMS / "loader", PROGRAMS / "libplugin.so")
    assert "allocation: 0" in result.stdout
    (leak,) = result.findings
    assert leak["stacks"]["at"][0]["line"] == line_of("tests/shim/programs/plugin.c", "&block, 123")


BELONGINGS = PROGRAMS / "belongings"


def test_no_text_goes_into_a_file_that_has_taken_a_descriptors_number(tmp_path):
    result = unharmed(BELONGINGS, "descriptors", cwd=tmp_path)
    assert result.status == 0 and (tmp_path / "data").read_bytes() == b""
    assert kinds(result.alarms) == ["double-free", "invalid-free"]


def test_dlerror_keeps_the_programs_message():
    result = unharmed(PROGRAMS / "loading")
    assert "no-such-library" in result.stdout and result.report["totals"]["frees"] == 1


def test_the_first_call_does_not_wait_for_a_constructor_that_waits_for_it():
    result = unharmed(PROGRAMS / "loading", PROGRAMS / "libwaiter.so")
    assert result.status == 0 and result.report["totals"]["frees"] == 2


def test_the_options_outlast_the_environment():
    result = check(BELONGINGS, "environment", options="max_peak=1", **CUDA_STANDIN)
    assert "max_peak" in str(result.report["verdict"])


def test_a_stalled_stderr_holds_up_neither_a_call_nor_the_exit(tmp_path):
    options = {"LD_PRELOAD": str(LIBRARY), "SPACESAN_OPTIONS": f"json={tmp_path}/report.json"}
    command = emulated([BELONGINGS, "full-stderr"], options)
    with subprocess.Popen(command, env=CUDA_STANDIN | options, stderr=subprocess.PIPE) as process:
        assert process.wait(timeout=100) == 0
    assert kinds(read_report(tmp_path / "report.json")["findings"]) == ["double-free"]
