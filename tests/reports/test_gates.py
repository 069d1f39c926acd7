"""Verdicts, suppressions and comparisons, as a CI job uses them."""

import json
import sys

import pytest
from harness import (
    COMMAND,
    CUDA_STANDIN,
    ENDINGS,
    WORKLOAD,
    check,
    compile_workload,
    kinds,
    read_report,
    run,
    spacesan,
    stored,
)

BIG = "upload=2000000"


@pytest.mark.parametrize("supervised", [False, True], ids=["preloaded", "run"])
@pytest.mark.parametrize(
    "options, actions, status",
    [
        ("", "leak=1", 9),
        ("", "upload=100", 0),
        ("", "upload=100 status=3", 3),
        ("", "too-much", 0),
        ("fail_on=warning", "too-much", 9),
        ("fail_on=warning:content_hashes=1", f"{BIG} " * 5, 0),
        ("fail_on=advice:content_hashes=1", f"{BIG} " * 5, 9),
        ("max_peak=1M", BIG, 9),
        ("max_peak='2 MiB'", BIG, 0),
        ("max_copied=3MiB", f"{BIG} {BIG}", 9),
        ("max_copied=3MiB", BIG, 0),
    ],
)
def test_exit_status(options, actions, status, supervised):
    options, command = f"error_exitcode=9:{options}", [WORKLOAD, *actions.split()]
    if supervised:
        result = spacesan("run", *command, SPACESAN_OPTIONS=options)
    else:
        result = check(*command, options=options, **CUDA_STANDIN)
    assert result.status == status, result.stderr


def gate(script, *flags):
    return spacesan("run", "--error-exitcode=9", *flags, "--", "bash", "-c", script, W=WORKLOAD)


def test_a_workers_error_is_not_lost():
    result = gate("$W upload=8; $W leak=1 2>/dev/null & wait; true")
    assert result.status == 9 and result.stderr.count("SUMMARY") == 1
    assert gate("$W upload=8; $W upload=8 & wait").status == 0


def test_a_worker_without_a_report_fails_the_gate():
    result = gate(f"{ENDINGS} kill; true")
    assert result.status == 9 and "left no report" in result.stderr


def test_a_tree_without_a_gpu_fails_only_on_request():
    assert gate("true").status == 0
    assert gate("true", "--require-gpu").status == 9
    assert gate("$W upload=8", "--require-gpu").status == 0


@pytest.mark.parametrize("action, passes", [("upload=8", True), ("leak=8", False)])
def test_under_ctest(tmp_path, action, passes):
    (tmp_path / "CTestTestfile.cmake").write_text(
        f"add_test(good {WORKLOAD} upload=8)\nadd_test(other {WORKLOAD} {action})\n"
    )
    whole = spacesan("run", "--error-exitcode=9", "ctest", "-j2", cwd=tmp_path)
    assert whole.status == (0 if passes else 9), whole.stdout + whole.stderr
    each = check("ctest", options="error_exitcode=9", cwd=tmp_path, **CUDA_STANDIN)
    assert ("other (Failed)" in each.stdout) != passes and "good (Failed)" not in each.stdout


@pytest.mark.parametrize("action, passes", [("upload=8", True), ("leak=8", False)])
def test_under_pytest_with_workers(tmp_path, action, passes):
    (tmp_path / "test_it.py").write_text(
        f"import subprocess\ndef test_it(): subprocess.run(['{WORKLOAD}', '{action}'], check=True)"
    )
    result = spacesan(
        "run", "--error-exitcode=9", sys.executable, "-m", "pytest", "-n2", cwd=tmp_path
    )
    assert "1 passed" in result.stdout and result.status == (0 if passes else 9)


def suppressed(tmp_path, text, *actions):
    (tmp_path / "rules").write_bytes(text.encode())
    options = f"suppressions={tmp_path}/rules:error_exitcode=9"
    return check(WORKLOAD, *actions, options=options, **CUDA_STANDIN)


@pytest.mark.parametrize(
    "text",
    [
        "leak:leak_buffer",
        "leak:^leak_b*r$\n",
        "leak:workload.c",
        "leak:workload$",
        "leak:pressure",
        "*:pressure",
        "# ours\rleak:leak_buffer\r",
        "\ufeff# ours\r\n\r\n  leak : leak_buffer \t # why\r\n",
    ],
)
def test_a_suppression_matches(tmp_path, text):
    result = suppressed(tmp_path, text, "label=pressure", "leak=100")
    assert (result.status, result.findings, result.report["notices"]) == (0, [], [])
    assert [row["bytes"] for row in result.report["suppressions"]] == [100]


def test_a_suppression_leaves_the_rest(tmp_path):
    rules = "leak:leak_buffer\nleak:free_twice\n"
    result = suppressed(tmp_path, rules, "leak=1", "halo=2", "free-twice")
    assert (result.status, kinds(result.findings)) == (9, ["double-free", "leak"])
    assert [row["count"] for row in result.report["suppressions"]] == [1, 0]


def test_a_bad_line_is_named_and_the_others_apply(tmp_path):
    result = suppressed(tmp_path, "# ours\nlaek:main\nmain\nleak:main\n", "leak=1")
    assert f"{tmp_path}/rules:2: " in result.stderr and f"{tmp_path}/rules:3: " in result.stderr
    assert not result.findings


def test_generated_suppressions_silence_that_run(tmp_path):
    actions = ["halo=1", "free-twice", "label=a #b\nleak:*", "leak=1"]
    spacesan("run", "--gen-suppressions", tmp_path / "made", WORKLOAD, *actions)
    text = (tmp_path / "made").read_text()
    assert suppressed(tmp_path, text, *actions).status == 0
    assert suppressed(tmp_path, text, "leak=1").status == 9


def test_halting_passes_over_what_is_suppressed(tmp_path):
    (tmp_path / "rules").write_text("double-free:free_twice")
    actions = [WORKLOAD, "free-twice", "status=3"]
    assert (
        spacesan("run", "--halt-on-error", "--suppressions", tmp_path / "rules", *actions).status
        == 3
    )
    assert spacesan("run", "--halt-on-error", *actions).status == 1


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    """The workload, with all of its lines moved."""
    return compile_workload(tmp_path_factory.mktemp("rebuilt"), preamble="int moved;\n" * 17)


@pytest.mark.parametrize(
    "old, new, changes, status",
    [
        ("leak=100 upload=1000", "leak=100 upload=1000", (0, 0, 0), 0),
        ("leak=100 upload=9000", "leak=100 halo=8 upload=9000", (1, 0, 0), 9),
        ("leak=100 halo=8", "leak=100", (0, 0, 1), 0),
        ("upload=9000 leak=100", "upload=9000 leak=500", (0, 1, 0), 9),
        ("upload=1000", "upload=1020", (0, 0, 0), 0),
        ("upload=1000", "upload=1000 upload=1000", (0, 0, 0), 9),
    ],
)
def test_diff_across_a_rebuild(tmp_path, rebuilt, old, new, changes, status):
    files = (
        stored(tmp_path / "old", *old.split()),
        stored(tmp_path / "new", *new.split(), program=rebuilt),
    )
    result = run(COMMAND, "diff", "--error-exitcode=9", "--json", tmp_path / "diff", *files)
    found = json.loads((tmp_path / "diff").read_text())
    assert tuple(len(found[change]) for change in ("new", "worse", "fixed")) == changes
    assert result.status == status and run(COMMAND, "diff", *files).status == 0
    assert read_report(files[1])["process"]["program"] == str(rebuilt)


@pytest.mark.parametrize("action, status", [("leak=8", 9), ("upload=8", 0)])
def test_a_gate_holds_without_symbols(tmp_path, action, status):
    flags = ["--symbolize=0", "--json", tmp_path / "r.json"]
    assert gate(f"$W {action}; true", *flags).status == status
    assert len(list(tmp_path.glob("*.record"))) == 1
    spacesan("merge", "--json", tmp_path / "merged", tmp_path)
    assert read_report(tmp_path / "merged")["totals"]["allocations"] == 1
    alone = check(WORKLOAD, action, options="symbolize=0:error_exitcode=9", **CUDA_STANDIN)
    assert alone.status == status


@pytest.mark.parametrize("words", ["report r", "merge r", "diff r r"])
@pytest.mark.parametrize("limit, status", [("1M", 9), ("3M", 0)])
def test_a_stored_failure_stands(tmp_path, words, limit, status):
    stored(tmp_path / "r", BIG, SPACESAN_OPTIONS=f"max_peak={limit}")
    assert spacesan(*words.split(), "--error-exitcode=9", cwd=tmp_path).status == status


def test_a_new_budget_or_a_suppression_lifts_a_stored_failure(tmp_path):
    stored(tmp_path / "r", BIG, "too-much", SPACESAN_OPTIONS="max_peak=1M:fail_on=warning")
    (tmp_path / "rules").write_text("*:ask_too_much")

    def status(*flags):
        return spacesan("report", "--error-exitcode=9", *flags, "r", cwd=tmp_path).status

    assert status("--max-peak=3M") == status("--suppressions=rules") == 9
    assert status("--max-peak=3M", "--suppressions=rules") == 0


@pytest.mark.parametrize("words", ["report r", "merge r", "diff r r"])
@pytest.mark.parametrize("ending, status", [({"signal": 11}, 9), ({"running": True}, 9), ({}, 0)])
def test_a_process_that_did_not_reach_its_end_fails(tmp_path, words, ending, status):
    report = read_report(stored(tmp_path / "r", "upload=8"))
    report["process"] |= ending
    (tmp_path / "r").write_text(json.dumps(report))
    assert spacesan(*words.split(), "--error-exitcode=9", cwd=tmp_path).status == status
