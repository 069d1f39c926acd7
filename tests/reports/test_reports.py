"""What reports say, and where they go."""

import json
import shutil

import pytest
from harness import (
    BUILD,
    COMMAND,
    CUDA_STANDIN,
    ENDINGS,
    LIBRARY,
    SOURCE,
    THREADS,
    WORKLOAD,
    check,
    line_of,
    run,
)

PROGRAMS = BUILD / "tests/reports/programs"


def preloaded(*command, options, library=LIBRARY, **more):
    return run(*command, LD_PRELOAD=library, SPACESAN_OPTIONS=options, **CUDA_STANDIN, **more)


def test_inlined_frames_are_expanded_and_demangled():
    result = check(PROGRAMS / "solver", **CUDA_STANDIN)
    (leak,) = result.findings
    source = "tests/reports/programs/solver.cpp"
    assert result.status == 0
    assert [(frame["function"], frame["line"]) for frame in leak["stacks"]["at"]] == [
        ("physics::Field<double>::Field(int)", line_of(source, "cudaMalloc")),
        ("physics::Solver::step(int)", line_of(source, "temperature")),
        ("main", line_of(source, "Solver::step(100")),
    ]
    assert f"solver.cpp:{line_of(source, 'cudaMalloc')}    cudaMalloc\n" in result.stderr


def test_a_stripped_binary_gives_offsets_that_addr2line_reads(tmp_path):
    run("strip", "-o", tmp_path / "bare", PROGRAMS / "solver")
    result = check(tmp_path / "bare", **CUDA_STANDIN)
    frame = result.findings[0]["stacks"]["at"][0]
    assert f"bare+{frame['offset']}" in result.stderr and "line" not in frame
    position = run("addr2line", "-e", PROGRAMS / "solver", frame["offset"]).stdout
    assert f"solver.cpp:{line_of('tests/reports/programs/solver.cpp', 'cudaMalloc')}" in position


@pytest.mark.parametrize("runtime", ["static", "shared"])
def test_a_function_that_is_named_like_the_runtimes_keeps_its_frame(runtime):
    result = check(PROGRAMS / f"namesakes-{runtime}", **CUDA_STANDIN)
    functions = [leak["stacks"]["at"][0]["function"] for leak in result.alarms]
    assert functions == ["cudaSetUpGrid(unsigned long)", "cuda_set_up_halo"]
    assert result.stderr.count("    cudaMalloc\n") >= 2


def test_a_file_name_cannot_steer_the_terminal(tmp_path):
    program = tmp_path / 'a\x1b[2J"\n'
    run("strip", "-o", program, PROGRAMS / "solver")
    result = check(program, **CUDA_STANDIN)
    assert result.findings[0]["stacks"]["at"][0]["module"] == program.name
    assert "\x1b" not in result.stderr and 'a\\x1b[2J"\\x0a+0x' in result.stderr


@pytest.mark.parametrize(
    "library, action, owner", [("c10_cuda", "pool", "PyTorch"), ("cublas", "work", "cuBLAS")]
)
def test_what_a_known_owner_keeps_is_a_note(library, action, owner):
    result = check(PROGRAMS / f"user-of-{library}", action, **CUDA_STANDIN)
    (note,) = result.findings
    assert (note["kind"], note["owner"]) == ("held-at-exit", owner)
    assert f"NOTE held-at-exit: {owner} keeps" in result.stderr


def test_a_pool_does_not_cover_for_the_program():
    kept = check(PROGRAMS / "user-of-c10_cuda", "pool", "keep", **CUDA_STANDIN)
    assert [f.get("global") for f in kept.findings] == [None, "kept_block"]
    (leak,) = check(PROGRAMS / "user-of-c10_cuda", "pool", "drop", **CUDA_STANDIN).alarms
    assert (leak["kind"], leak["bytes"]) == ("leak", 50)


def test_a_library_handle_is_a_leak_only_when_dropped():
    assert not check(PROGRAMS / "user-of-cublas", "keep", **CUDA_STANDIN).alarms
    (leak,) = check(PROGRAMS / "user-of-cublas", "drop", **CUDA_STANDIN).findings
    assert (leak["kind"], leak["bytes"], leak["calls"]["at"]) == ("leak", 1100, "cublasCreate")
    assert leak["stacks"]["at"][0]["function"] == "main"


def test_out_of_memory_names_the_holders():
    result = check(BUILD / "tests/scenarios/standin-static", "out_of_memory", **CUDA_STANDIN)
    (holder,) = result.findings[0]["holders"]
    assert holder["bytes"] == 1 << 20
    assert holder["stack"][0]["line"] == line_of("tests/scenarios/frees.c", "&held")


def test_traffic_is_listed_by_site():
    program = BUILD / "tests/scenarios/standin-static"
    busiest = check(program, "traffic_in_every_direction", **CUDA_STANDIN).report["traffic_sites"][
        0
    ]
    assert (busiest["copies"], busiest["bytes"], busiest["call"]) == (3, 3000, "cudaMemcpy")
    assert busiest["stack"][0]["line"] == line_of("tests/scenarios/copies.c", "(first, host")


@pytest.mark.parametrize(
    "options, action, said",
    [
        ("", "deep=60", "a stack was cut at 48 frames"),
        ("history=0", "upload=8", "the history of freed blocks filled up"),
        ("", "label=" + "x" * 5000, "a name was cut to 4096 bytes"),
    ],
    ids=["depth", "history", "label"],
)
def test_a_limit_that_is_reached_is_said(options, action, said):
    assert said in check(WORKLOAD, action, "leak=1", options=options, **CUDA_STANDIN).stderr
    assert said not in check(WORKLOAD, "deep=5", "upload=8", "leak=1", **CUDA_STANDIN).stderr


def test_a_bad_option_is_named_once_and_the_program_runs():
    result = check(ENDINGS, "leaking-child", options="histroy=5", **CUDA_STANDIN)
    assert result.stderr.count("unknown option 'histroy'; the nearest is 'history'") == 1
    assert (result.status, len(result.reports)) == (0, 2)


def test_relative_paths_outlast_a_chdir(tmp_path):
    result = preloaded(
        ENDINGS, "chdir", options="json=o.%r.json log_path=log", cwd=tmp_path, RANK=7, WORLD_SIZE=8
    )
    assert result.stderr == ""
    assert json.loads((tmp_path / "o.7.json").read_text())["process"]["rank"] == 7
    assert "SUMMARY 2 errors" in (tmp_path / "log").read_text()


@pytest.mark.parametrize("path", ["/dev/null/file", "/dev/full"])
def test_an_unwritable_path_falls_back_to_stderr(path):
    result = preloaded(ENDINGS, "return", options=f"json={path}:log_path={path}")
    assert result.status == 3
    assert '"schema": 1' in result.stderr and "SUMMARY 2 errors" in result.stderr
    assert f"cannot write {path}" in result.stderr


def test_processes_of_one_run_keep_their_files_and_a_new_run_replaces_them(tmp_path):
    options = f"json={tmp_path}/out.json"
    preloaded(ENDINGS, "exit", options=options)
    preloaded(ENDINGS, "return", options=options)
    assert [path.name for path in tmp_path.iterdir()] == ["out.json"]
    preloaded("bash", "-c", f"{ENDINGS} exit; {ENDINGS} _exit; true", options=options)
    statuses = [json.loads(path.read_text())["process"]["status"] for path in tmp_path.iterdir()]
    assert sorted(statuses) == [4, 5]


@pytest.mark.parametrize("cause", ["symbolize=0", "no command"])
def test_a_raw_record_gives_the_report_later(tmp_path, cause):
    alone = cause == "no command"
    library = shutil.copy(LIBRARY, tmp_path) if alone else LIBRARY
    result = preloaded(
        ENDINGS, "return", options="" if alone else cause, library=library, cwd=tmp_path
    )
    (record,) = tmp_path.glob("*.record")
    assert "SUMMARY" in result.stderr and str(record) in result.stderr
    line = line_of("tests/programs/endings.c", "&held")
    assert f"endings.c:{line}" in run(COMMAND, "report", record).stdout


def test_a_rebuilt_binary_is_not_given_the_wrong_lines(tmp_path):
    program = shutil.copy(ENDINGS, tmp_path / "app")
    preloaded(program, "return", options="symbolize=0", cwd=tmp_path)
    shutil.copy(THREADS, program)
    text = run(COMMAND, "report", *tmp_path.glob("*.record")).stdout
    assert "was rebuilt" in text and "app+0x" in text and "threads.c" not in text


@pytest.mark.parametrize("kind", ["stale-data", "uninitialized-read"])
def test_findings_past_the_limit_of_sites_do_not_ask_for_a_source(tmp_path, kind):
    record = json.loads((SOURCE / "tests/fixtures/release-0.1.record").read_text())
    counted = {"kind": kind, "severity": "note", "reason": "other", "count": 7, "bytes": 0}
    record["findings"] = [counted | {"stacks": {}}]
    (tmp_path / "record").write_text(json.dumps(record))
    result = run(COMMAND, "report", tmp_path / "record")
    text = result.stdout + result.stderr
    assert f"NOTE {kind}: found at sites beyond the limit" in text and "keep the source" not in text
