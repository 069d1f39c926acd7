"""An output never costs the user a file, and is whole or absent."""

import json
import os
import re
import shutil
import stat

import pytest
from harness import (
    COMMAND,
    CUDA_STANDIN,
    LIBRARY,
    SOURCE,
    WORKLOAD,
    kinds,
    read_report,
    run,
    spacesan,
    stored,
)

REPORT_OPTIONS = re.findall(r"X\((\w+), REPORT,", (SOURCE / "core/base/options.h").read_text())
# Root ignores permissions while it has this capability.
OBEYING_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def either(supervised, options, *command, **more):
    more |= CUDA_STANDIN | {"SPACESAN_OPTIONS": options}
    if supervised:
        return run(COMMAND, "run", *command, **more)
    return run(*command, LD_PRELOAD=LIBRARY, **more)


@pytest.mark.parametrize(
    "words",
    [
        "run --html ./app input",
        "run --log-path ./app input",
        "run --html input no-such-program",
        "run --json input ./app input",
        "run --json rules --suppressions rules ./app",
        "run --html rules ./app",
        "run --json train.py true",
        "run --json input true",
        "run --json index.htm true",
        "run --json new --html new ./app",
        "report --json 0.json 0.json",
        "report --html 0.json 1.json",
        "merge --json 0.json 1.json",
        "merge --json 0.json .",
        "diff --json 1.json 0.json 1.json",
    ],
)
def test_a_slip_costs_no_file(tmp_path, words):
    shutil.copy(WORKLOAD, tmp_path / "app")
    shutil.copy(stored(tmp_path / "0.json", "upload=8"), tmp_path / "1.json")
    (tmp_path / "input").write_text("1 2 3\n")
    (tmp_path / "rules").write_text("# ours\nleak:main\n")
    (tmp_path / "train.py").write_text("import torch\n")
    (tmp_path / "index.htm").write_text("<!DOCTYPE html>\n<title>Our results</title>\n")
    before = contents(tmp_path)
    assert spacesan(*words.split(), cwd=tmp_path).status in (2, 127)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("option", REPORT_OPTIONS)
@pytest.mark.parametrize(
    "text",
    [
        '{"schema": "public", "tables": []}',
        '{\n "schema": 1,\n "tables": []\n}',
        '{"model": "ours", "regressions": [0.5]}',
        '{\n "$schema": "https://json.schemastore.org/sarif-2.1.0.json",\n "runs": []\n}',
        '<?xml version="1.0"?>\n<testsuites><testsuite name="pytest"/></testsuites>',
    ],
)
def test_the_results_of_another_tool_are_no_earlier_report(tmp_path, option, text):
    (tmp_path / "results").write_text(text)
    assert spacesan("run", f"--{option}=results", "true", cwd=tmp_path).status == 2
    assert contents(tmp_path) == {"results": text.encode()}


@pytest.mark.parametrize("option", REPORT_OPTIONS)
def test_a_file_with_a_long_verdict_is_known_as_an_earlier_report(tmp_path, option):
    path = stored(tmp_path / "r.json", "upload=8")
    reasons = [f"the peak of device memory, {n} KiB, is over max_peak=1 KiB" for n in range(200)]
    verdict = {"passed": False, "reasons": reasons}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"verdict": verdict}))
    for _ in range(2):
        assert spacesan("report", f"--{option}={tmp_path}/out", path).status == 0
    assert "199 KiB" in (tmp_path / "out").read_text()


@pytest.mark.parametrize("option", REPORT_OPTIONS)
def test_diff_replaces_its_own_file(tmp_path, option):
    old, new = stored(tmp_path / "old", "upload=8"), stored(tmp_path / "new", "leak=8")
    for reports, has_leak in [((old, old), False), ((old, new), True)]:
        spacesan("diff", f"--{option}={tmp_path}/changes", *reports)
        assert ("leak_buffer" in (tmp_path / "changes").read_text()) == has_leak


@pytest.mark.parametrize(
    "name, text",
    [
        ("r.json", "junk"),
        ("r.out", (SOURCE / "tests/fixtures/release-0.1.json").read_text()),
        ("r.py", ""),
    ],
    ids=["named", "released", "empty"],
)
def test_what_was_meant_for_a_report_is_replaced(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert kinds(read_report(stored(tmp_path / name, "leak=8"))["findings"]) == ["leak"]


def test_the_library_writes_beside_a_program(tmp_path):
    shutil.copy(WORKLOAD, tmp_path / "app")
    either(False, "json=app", WORKLOAD, "leak=8", cwd=tmp_path)
    assert (tmp_path / "app").read_bytes() == WORKLOAD.read_bytes()
    assert [kinds(read_report(path)["findings"]) for path in tmp_path.glob("app.*")] == [["leak"]]


@pytest.mark.parametrize("supervised", [False, True])
def test_paths_mean_the_folder_where_the_run_began(tmp_path, supervised):
    (tmp_path / "case").mkdir()
    (tmp_path / "rules").write_text("leak:leak_halo")
    options = "json=new/folder/r.json:log_path=logs/text:suppressions=rules"
    either(supervised, options, "sh", "-c", f"cd case; {WORKLOAD} leak=8 halo=9", cwd=tmp_path)
    assert [f["bytes"] for f in read_report(tmp_path / "new/folder/r.json")["findings"]] == [8]
    assert "SUMMARY" in (tmp_path / "logs/text").read_text() and not contents(tmp_path / "case")


def test_generated_suppressions_follow_the_lines_that_are_there(tmp_path):
    rules = tmp_path / "rules"
    rules.write_text("# ours\nleak:leak_halo")
    command = ["--suppressions", rules, "--gen-suppressions", rules, WORKLOAD, "leak=1", "halo=2"]
    assert spacesan("run", "--error-exitcode=9", *command).status == 9
    text = rules.read_text()
    assert text.startswith("# ours\nleak:leak_halo\n")
    assert spacesan("run", "--error-exitcode=9", *command).status == 0
    assert rules.read_text() == text


@pytest.mark.parametrize("exists", [False, True])
def test_a_link_and_permissions_stay(tmp_path, exists):
    (tmp_path / "link").symlink_to("file")
    if exists:
        (tmp_path / "file").touch(0o600)
    stored(tmp_path / "link", "leak=8")
    assert (tmp_path / "link").is_symlink() and sorted(contents(tmp_path)) == ["file", "link"]
    assert read_report(tmp_path / "file")["findings"]
    assert not exists or stat.S_IMODE((tmp_path / "file").stat().st_mode) == 0o600


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    stored(tmp_path / "r", "leak=8", "upload=8")
    (tmp_path / "r.html").write_text("old")
    before = contents(tmp_path)
    result = run("sh", "-c", f"ulimit -f 1; {COMMAND} report --html r.html r", cwd=tmp_path)
    assert "cannot write r.html: File too large" in result.stderr and contents(tmp_path) == before


@pytest.mark.parametrize("supervised", [False, True])
def test_json_on_standard_output(supervised):
    result = either(supervised, "json=/dev/stdout", WORKLOAD, "leak=8")
    assert kinds(json.loads(result.stdout)["findings"]) == ["leak"] and "SUMMARY" in result.stderr


def test_json_into_a_named_pipe(tmp_path):
    script = f"mkfifo pipe; {COMMAND} run --json pipe {WORKLOAD} leak=8 & cat pipe; wait"
    result = run("sh", "-c", script, cwd=tmp_path, **CUDA_STANDIN)
    assert kinds(json.loads(result.stdout)["findings"]) == ["leak"]


def test_the_named_file_ends_as_the_report_of_the_whole_run(tmp_path):
    script = f"{WORKLOAD} upload=8 report=r.json; {WORKLOAD} leak=8"
    spacesan("run", "--json", "r.json", "sh", "-c", script, cwd=tmp_path)
    assert read_report(tmp_path / "r.json")["job"]["processes"] == 2


def test_the_folder_of_a_run_is_private_and_goes_away(tmp_path):
    result = spacesan("run", "sh", "-c", "stat -c %a $SPACESAN_RUN_FOLDER", TMPDIR=tmp_path)
    assert result.stdout == "700\n" and not contents(tmp_path)


@pytest.mark.parametrize("option", REPORT_OPTIONS)
def test_each_format_replaces_its_own_file_and_shows_an_unfinished_run(tmp_path, option):
    path = tmp_path / "any.name"
    for script, is_unfinished in [("true", False), ("kill -KILL $PPID", True), ("true", False)]:
        spacesan("run", f"--{option}={path}", "sh", "-c", script, TMPDIR=tmp_path)
        assert ("had not reached its end" in path.read_text()) == is_unfinished


@pytest.mark.parametrize("option", REPORT_OPTIONS)
def test_a_killed_process_leaves_no_report_of_an_earlier_run(tmp_path, option):
    path = tmp_path / "any.name"
    for ending, is_unfinished in [([], False), (["signal=9"], True), ([], False)]:
        either(False, f"{option}={path}", WORKLOAD, "upload=8", *ending)
        assert ("had not reached its end" in path.read_text()) == is_unfinished
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("supervised", [False, True])
def test_an_earlier_report_in_a_closed_folder_is_marked_too(tmp_path, supervised):
    path = stored(tmp_path / "r.json", "upload=8")
    tmp_path.chmod(0o500)
    start = [COMMAND, "run"] if supervised else ["env", f"LD_PRELOAD={LIBRARY}"]
    for ending, is_complete in [(["signal=9"], False), ([], True)]:
        command = [*OBEYING_PERMISSIONS, *start, WORKLOAD, "upload=8", *ending]
        result = run(*command, SPACESAN_OPTIONS=f"json={path}", **CUDA_STANDIN)
        assert read_report(path)["complete"] == is_complete and "cannot" not in result.stderr


@pytest.mark.parametrize("start", [[COMMAND, "run"], ["env", f"LD_PRELOAD={LIBRARY}"]])
def test_an_earlier_report_that_cannot_be_marked_is_named(tmp_path, start):
    path = stored(tmp_path / "r.json", "upload=8")
    path.chmod(0o400)
    command = [*OBEYING_PERMISSIONS, *start, WORKLOAD, "upload=8", "signal=9"]
    result = run(*command, SPACESAN_OPTIONS=f"json={path}", **CUDA_STANDIN)
    assert f"cannot mark {path} as unfinished: Permission denied" in result.stderr


def test_a_raw_record_leaves_no_mark_of_an_unfinished_run(tmp_path):
    for options in ("json=r.json", "json=r.json:symbolize=0"):
        either(False, options, WORKLOAD, "upload=8", cwd=tmp_path)
    assert spacesan("merge", "--error-exitcode=9", tmp_path).status == 0
