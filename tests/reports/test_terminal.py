"""What the text report tells a newcomer."""

import json
import re

import pytest
from harness import (
    BUILD,
    SOURCE,
    WORKLOAD,
    built,
    compile_workload,
    line_of,
    only,
    read_report,
    spacesan,
    stored,
)


def test_each_finding_has_a_remedy_even_if_it_was_stored_without():
    text = spacesan("report", SOURCE / "tests/fixtures/release-0.1.json").stdout
    headlines = re.findall(r"== (?:ERROR|WARNING|ADVICE|NOTE) ", text)
    assert len(headlines) >= 2 and text.count("\n  remedy: ") == len(headlines)


def test_it_says_when_debug_information_would_help(tmp_path):
    stripped = compile_workload(tmp_path, "-s")
    assert "HINT build workload with -g" in spacesan("run", stripped, "leak=8").stderr
    assert "with -g" not in spacesan("run", stripped, "upload=8").stderr
    assert "with -g" not in spacesan("run", WORKLOAD, "leak=8").stderr


@pytest.mark.parametrize(
    "mode, action, hints",
    [("watch", "upload=8", 1), ("watch", "leak=8", 0), ("strict", "upload=8", 0)],
)
def test_it_says_when_strict_mode_would_find_more(mode, action, hints):
    text = spacesan("run", f"--mode={mode}", WORKLOAD, action).stderr
    assert text.count("HINT --mode=strict") == hints


def test_a_table_adds_up_the_variables_of_a_line_and_has_a_length():
    actions = ["label=a", "leak=1024", "label=b", "leak=2048", "halo=2500"]
    line = line_of("tests/programs/workload.c", "(&lost")

    def table(*flags):
        text = spacesan("run", *flags, "sh", "-c", " ".join([str(WORKLOAD), *actions])).stderr
        return text.split("was held by\n")[1].split("\n\n")[0].splitlines()

    first, second = table()
    assert first.split()[:4] == ["3.00", "KiB", "leak_buffer", f"workload.c:{line}"]
    assert "leak_halo" in second
    assert table("--rows=1")[1].strip() == "... 1 more; rows=N shows them"


@pytest.mark.parametrize("mode", ["watch", "deep"])
def test_the_stack_of_a_launch_begins_at_the_launch(tmp_path, mode):
    program = built(BUILD / "tests/scenarios/inside")
    text = spacesan("run", f"--mode={mode}", program, "null_pointer_is_followed").stderr
    file, line = re.search(r"launched at .* (\S+):(\d+)", text).groups()
    assert "<<<" in (SOURCE / "tests/scenarios" / file).read_text().splitlines()[int(line) - 1]


@pytest.mark.parametrize(
    "frame, line",
    [
        ({"function": "scale(float*)"}, 2),
        ({"function": "scale"}, 2),
        ({"function": "scale(float*, int)"}, 1),
        ({"function": "scale", "language": "python"}, 1),
    ],
)
def test_only_a_stub_is_left_out_of_a_launch(tmp_path, frame, line):
    stack = [frame | {"file": "a.cu", "line": 1}, {"function": "main", "file": "a.cu", "line": 2}]
    finding = {"kind": "kernel-fault", "severity": "error", "kernel": "scale(float*)"}
    report = {"schema": 1, "totals": {}, "findings": [finding | {"stacks": {"at": stack}}]}
    (tmp_path / "r").write_text(json.dumps(report))
    text = spacesan("report", "--json", tmp_path / "out", tmp_path / "r").stdout
    assert re.search(r"a\.cu:(\d)", text)[1] == str(line)
    assert json.loads((tmp_path / "out").read_text())["findings"][0]["stacks"]["at"] == stack


def test_a_run_without_a_gpu_call_says_so():
    assert "no process made a GPU call" in spacesan("run", "true").stderr
    assert "GPU call" not in spacesan("run", WORKLOAD, "upload=8").stderr


def test_the_processes_of_a_tree_are_named_by_test_and_command(tmp_path):
    script = f"""unset PYTEST_CURRENT_TEST PYTEST_XDIST_WORKER
        {WORKLOAD} leak=8 'label=a b'
        PYTEST_CURRENT_TEST='t.py::test_one (call)' {WORKLOAD} leak=8
        SPACESAN_TEST=two {WORKLOAD} leak=8
        {WORKLOAD} upload=8; {WORKLOAD} leak=8"""
    text = spacesan("run", "--json", tmp_path / "r", "sh", "-c", script).stderr
    names = [
        "workload leak=8 'label=a b'",
        "t.py::test_one: workload leak=8",
        "two: workload leak=8",
    ]
    assert f"in `{'`, `'.join(names)}` and 1 more" in text
    report = read_report(tmp_path / "r")
    assert only(report["findings"], "leak")["processes"] == names
    assert report["process"]["command"].startswith("sh -c 'unset ")


def test_a_killed_process_is_named_by_its_command(tmp_path):
    script = f"mkfifo in out; {WORKLOAD} grow <in >out & exec 3>in 4<out"
    script += "; echo >&3; read _ <&4; kill -9 $!"
    text = spacesan("run", "sh", "-c", script, cwd=tmp_path).stderr
    assert f"({WORKLOAD} grow) used a GPU and left no report" in text


@pytest.mark.parametrize("more, outlier", [(4, None), (1 << 20, "rank 2")])
def test_only_a_rank_that_is_far_out_is_an_outlier(tmp_path, more, outlier):
    for rank in range(3):
        size = (2 << 20) + rank // 2 * more
        stored(tmp_path / f"{rank}.json", f"upload={size}", RANK=rank, WORLD_SIZE=3)
    spacesan("merge", "--json", tmp_path / "job", tmp_path)
    assert {row.get("outlier") for row in read_report(tmp_path / "job")["job"]["spread"]} == {
        outlier
    }


def test_a_rank_with_two_processes_is_one_member(tmp_path):
    for name, rank, size in [("a", 0, 10), ("b", 1, 20), ("c", 1, 30)]:
        stored(tmp_path / f"{name}.json", f"upload={size}", RANK=rank, WORLD_SIZE=2)
    spacesan("merge", "--json", tmp_path / "job", tmp_path)
    spacesan("merge", "--json", tmp_path / "again", tmp_path / "job")
    for name in ("job", "again"):
        members = read_report(tmp_path / name)["job"]["members"]
        assert [(m["name"], m["device_peak"], m["copied"]) for m in members] == [
            ("rank 0", 10, 10),
            ("rank 1", 30, 50),
        ]
