"""Jobs of many ranks, and jobs that run for long."""

import re
import signal
import subprocess
import time

import pytest
from harness import (
    BUILD,
    CUDA_STANDIN,
    ENDINGS,
    LIBRARY,
    MPIRUN,
    WORKLOAD,
    line_of,
    only,
    read_report,
    run,
    spacesan,
    stored,
)

PROGRAMS = BUILD / "tests/reports/programs"
JOB = [WORKLOAD, "upload=1000", "free-twice", "only-rank=2", "halo=5000"]


def mpirun(folder, options):
    exports = ["-x", f"LD_PRELOAD={LIBRARY}", "-x", f"SPACESAN_OPTIONS={options}"]
    return run(*MPIRUN, "-n", 4, *exports, *JOB, cwd=folder, **CUDA_STANDIN)


def assert_merged(report):
    leak = only(report["findings"], "leak")
    assert leak["stacks"]["at"][0]["line"] == line_of("tests/programs/workload.c", "(&halo")
    assert (leak["ranks"], only(report["findings"], "double-free")["ranks"]) == ("2", "0-3")
    peak = {"name": "peak of device", "minimum": 1000, "median": 1000, "maximum": 5000}
    assert report["job"]["spread"][0] == peak | {"outlier": "rank 2"}
    assert report["complete"] and report["totals"]["copies"] == 4


@pytest.mark.parametrize("options", ["json=rank.%r.json", "json=same.json", "symbolize=0"])
def test_ranks_of_mpirun_merge(tmp_path, options):
    result = mpirun(tmp_path, options)
    assert len(list(tmp_path.iterdir())) == 4
    assert not re.search(r".==spacesan", result.stderr), "lines have run into each other"
    merged = spacesan("merge", "--json", tmp_path / "job", tmp_path)
    assert_merged(read_report(tmp_path / "job"))
    assert "rank 2" in merged.stdout


def test_run_merges_the_ranks_on_its_machine(tmp_path):
    spacesan("run", "--json", tmp_path / "job", *MPIRUN, "-n", 4, *JOB)
    assert_merged(read_report(tmp_path / "job"))


@pytest.mark.parametrize("actions", [("upload=8", "leak=8"), ("leak=8", "upload=8")])
def test_of_equal_peaks_the_one_with_a_leak_is_shown(tmp_path, actions):
    files = [stored(tmp_path / str(i), action) for i, action in enumerate(actions)]
    spacesan("merge", "--json", tmp_path / "job", *files)
    assert [usage["at_exit"] for usage in read_report(tmp_path / "job")["memory"]] == [8]


def test_a_file_that_is_named_twice_counts_once(tmp_path):
    for rank in (0, 1):
        stored(tmp_path / f"{rank}.json", "leak=8", SLURM_PROCID=rank, SLURM_NTASKS=2)
    spacesan("merge", "--json", "job", "0.json", tmp_path, "./1.json", cwd=tmp_path)
    assert only(read_report(tmp_path / "job")["findings"], "leak")["bytes"] == 16


def test_a_missing_and_a_truncated_rank_are_named(tmp_path):
    for rank in (0, 1, 3, 4):
        stored(tmp_path / f"{rank}.json", "leak=8", SLURM_PROCID=rank, SLURM_NTASKS=5)
    (tmp_path / "3.json").write_text((tmp_path / "3.json").read_text()[:300])
    result = spacesan("merge", "--error-exitcode=9", "--json", tmp_path / "job", tmp_path)
    report = read_report(tmp_path / "job")
    assert (result.status, report["complete"], report["job"]["missing_ranks"]) == (9, False, "2-3")
    assert "3.json is cut short" in result.stdout
    assert only(report["findings"], "leak")["ranks"] == "0-1,4"


def test_ranks_of_a_large_job_write_raw_records_quietly(tmp_path):
    def rank(number):
        variables = {"SLURM_PROCID": number, "SLURM_NTASKS": 5000, **CUDA_STANDIN}
        return run(WORKLOAD, "upload=8", cwd=tmp_path, LD_PRELOAD=LIBRARY, **variables)

    assert "spacesan merge" in rank(0).stderr and rank(1).stderr == ""
    assert [path.suffix for path in tmp_path.iterdir()] == [".record"] * 2
    assert "no report of ranks 2-4999" in spacesan("merge", tmp_path).stdout


def slurm(rank, job=1, size=2):
    return {"SLURM_PROCID": rank, "SLURM_NTASKS": size, "SLURM_JOB_ID": job, "SLURM_STEP_ID": 0}


@pytest.mark.parametrize("second_job, status", [(1, 0), (2, 9)])
def test_a_rank_of_another_job_stands_in_for_none(tmp_path, second_job, status):
    stored(tmp_path / "%r.json", "upload=8", **slurm(0))
    stored(tmp_path / "%r.json", "upload=8", **slurm(1, second_job))
    result = spacesan("merge", "--error-exitcode=9", tmp_path)
    assert result.status == status and ("different jobs" in result.stdout) == (status != 0)


@pytest.mark.parametrize("variables", [{"RANK": 3}, slurm(0, size=500) | {"SLURM_STEP_ID": ""}])
def test_a_batch_script_or_a_stray_variable_makes_no_rank(tmp_path, variables):
    assert "rank" not in read_report(stored(tmp_path / "r", "upload=8", **variables))["process"]


def test_the_child_of_a_rank_is_no_rank(tmp_path):
    starter = PROGRAMS / "starter"
    stored(tmp_path / "%r.json", "use", "inherit", WORKLOAD, "leak=8", program=starter, **slurm(1))
    (child,) = tmp_path.glob("1.*.json")
    assert read_report(tmp_path / "1.json")["process"]["program"] == str(starter)
    assert "rank" not in read_report(child)["process"]


@pytest.mark.parametrize("name", ["%r.json", "%q{SLURM_PROCID}.json", "same.json"])
@pytest.mark.parametrize(
    "second, status", [("$W upload=8", 0), ("$W leak=8", 9), ("$ENDINGS kill", 9)]
)
def test_the_trees_of_ranks_merge(tmp_path, name, second, status):
    for rank, script in enumerate(["$W upload=8", f"$W upload=8; {second}; true"]):
        more = {"W": WORKLOAD, "ENDINGS": ENDINGS, "SPACESAN_RUN_START": 1}
        stored(tmp_path / name, "-c", script, program="sh", **more, **slurm(rank))
    assert spacesan("merge", "--error-exitcode=9", tmp_path).status == status


@pytest.mark.parametrize("action, passes", [("leak=8", False), ("upload=8", True)])
def test_run_gathers_the_ranks_of_a_large_job(tmp_path, action, passes):
    rank = ["SLURM_PROCID=7", "SLURM_NTASKS=500", WORKLOAD, action]
    report = read_report(stored(tmp_path / "r", *rank, program="env", cwd=tmp_path))
    assert report["totals"]["allocations"] == 1 and report["verdict"]["passed"] == passes


@pytest.mark.parametrize("local, status", [(1, 9), (2, 0)])
def test_run_cannot_pass_ranks_on_other_machines(local, status):
    rank = [f"OMPI_COMM_WORLD_{item}" for item in ("RANK=0", "SIZE=2", f"LOCAL_SIZE={local}")]
    assert (
        spacesan("run", "--error-exitcode=9", "env", *rank, WORKLOAD, "upload=8").status == status
    )


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def growing(tmp_path):
    """Starts processes that hold more for each line of input."""
    processes = []

    def start(options):
        variables = {"LD_PRELOAD": LIBRARY, "SPACESAN_OPTIONS": f"json={tmp_path}/now:{options}"}
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            [WORKLOAD, "leak=8", "grow"],
            env=variables | CUDA_STANDIN,
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def grow(process, path, total, request=None):
    print(file=process.stdin, flush=True)
    process.stdout.readline()
    if request:
        process.send_signal(request)
    wait_until(
        lambda: (
            path.exists()
            and path.stat().st_size
            and read_report(path)["memory"][0]["at_exit"] == total
        )
    )


def test_snapshots_on_a_signal_rotate_and_show_what_grew(tmp_path, growing):
    process = growing("report_signal=usr1:snapshots=2")
    for step in range(1, 5):
        grow(process, tmp_path / "now", 8 + 1000 * step, signal.SIGUSR1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["now", "now.1", "now.2"]
    text = spacesan("diff", tmp_path / "now.2", tmp_path / "now").stdout
    assert re.search(r"1.95 KiB +leak_halo", text) and "leak_buffer" not in text


def test_a_killed_job_leaves_its_last_report(tmp_path, growing):
    process = growing("report_interval=1")
    grow(process, tmp_path / "now", 1008)
    process.kill()
    report = read_report(tmp_path / "now")
    assert report["process"]["running"] and report["summary"]["errors"] == 0


@pytest.mark.parametrize("second, status", [("true", 0), ("kill -SEGV $$", 9)])
def test_a_rank_without_a_gpu_has_its_file(tmp_path, second, status):
    for rank in (0, 1):
        stored(tmp_path / "%r.json", "upload=8", **slurm(rank, job=1))
    stored(tmp_path / "%r.json", "upload=8", **slurm(0, job=2))
    stored(tmp_path / "%r.json", "-c", second, program="sh", **slurm(1, job=2))
    result = spacesan("merge", "--error-exitcode=9", tmp_path)
    assert result.status == status and "different jobs" not in result.stdout


def test_whole_jobs_merge_with_a_notice(tmp_path):
    for job in (1, 2):
        stored(tmp_path / "%p.json", "upload=8", **slurm(0, job, size=1))
    result = spacesan("merge", "--error-exitcode=9", tmp_path)
    assert result.status == 0 and "2 different jobs" in result.stdout


def test_snapshots_leave_other_files_alone(tmp_path, growing):
    (tmp_path / "now.2").write_text("notes")
    process = growing("report_signal=usr1:snapshots=3")
    for step in range(1, 5):
        grow(process, tmp_path / "now", 8 + 1000 * step, signal.SIGUSR1)
    assert (tmp_path / "now.2").read_text() == "notes"
    assert read_report(tmp_path / "now.1")["memory"][0]["at_exit"] == 3008
