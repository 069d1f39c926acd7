"""No process of a run escapes its verdict, and the run's signals are the program's own."""

import os
import select
import shutil
import signal
import subprocess
import sys

import pytest
from harness import (
    BUILD,
    COMMAND,
    CUDA_STANDIN,
    LIBRARY,
    WORKLOAD,
    check,
    kinds,
    read_report,
    run,
    spacesan,
)

PROGRAMS = BUILD / "tests/reports/programs"
STARTER = PROGRAMS / "starter"
WAYS = ["execve", "execle", "fexecve", "execvp", "posix_spawn", "system", "popen"]


def gate(*command, **more):
    return spacesan("run", "--error-exitcode=9", *command, **more)


@pytest.mark.parametrize("way", WAYS)
def test_a_program_with_an_environment_of_its_own_is_checked(way):
    leaky = gate(STARTER, "nothing", way, WORKLOAD, "leak=8")
    assert leaky.status == 9 and "leak_buffer" in leaky.stderr
    assert gate(STARTER, "use", way, WORKLOAD, "upload=8").status == 0


def test_that_environment_looks_as_it_was_given():
    result = gate("env", "-i", "A=1", "LD_PRELOAD=libm.so.6", "env", "B=2", "printenv")
    assert (result.status, result.stdout) == (0, "A=1\nLD_PRELOAD=libm.so.6\nB=2\n")


@pytest.mark.parametrize(
    "before, way, status",
    [("leak", way, 9) for way in ("execvp", "execve", "execle", "fexecve")]
    + [("use", "execvp", 0), ("hold", "execvp", 0)],
)
def test_a_leak_before_exec(before, way, status):
    command = [STARTER, before, way, shutil.which("true")]
    assert gate(*command).status == status
    alone = check(*command, options="error_exitcode=9", **CUDA_STANDIN)
    assert alone.status == status and kinds(alone.alarms) == ["leak"] * (status != 0)


def test_a_stale_path_to_the_library_does_not_end_the_checks():
    stale = ["env", "LD_PRELOAD=/no/such/libspacesan.so", WORKLOAD]
    assert (gate(*stale, "leak=8").status, gate(*stale, "upload=8").status) == (9, 0)


def test_the_checks_go_on_after_an_exec_of_no_known_format(tmp_path):
    (tmp_path / "script").write_text("true\n")
    (tmp_path / "script").chmod(0o755)
    result = check(STARTER, "use", "execve", tmp_path / "script", **CUDA_STANDIN)
    assert result.report["complete"] and kinds(result.alarms) == ["leak"]


def test_the_checks_go_on_after_an_exec_of_nothing():
    result = check(STARTER, "use", "execvp", "no-such-program", **CUDA_STANDIN)
    assert result.report["complete"] and kinds(result.alarms) == ["leak"]


@pytest.mark.parametrize("straggler, status", [(f"(cat; {WORKLOAD})", 9), ("cat", 0)])
def test_a_process_that_outlives_the_run_and_may_use_a_gpu(tmp_path, straggler, status):
    os.mkfifo(tmp_path / "hold")
    with os.fdopen(os.open(tmp_path / "hold", os.O_RDWR)):
        result = gate("sh", "-c", f"{straggler} <hold >/dev/null 2>&1 &", cwd=tmp_path)
    assert result.status == status and ("outlived the run" in result.stderr) == (status != 0)


def test_a_process_that_ends_soon_after_the_program_is_waited_for():
    assert gate("sh", "-c", f"{WORKLOAD} upload=8 &").status == 0
    assert "leak_buffer" in gate("sh", "-c", f"{WORKLOAD} leak=8 &").stderr


def test_the_shells_own_children_have_not_outlived_the_run():
    script = f"exec {COMMAND} run --error-exitcode=9 true 2> >(cat)"
    assert run("bash", "-c", script).status == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")
@pytest.mark.parametrize(
    "code, status", [("os.setuid(54321)", 9), ("os.seteuid(54321); os.seteuid(0)", 0)]
)
def test_a_process_that_changes_its_user(code, status):
    result = gate("sh", "-c", f"{sys.executable} -c 'import os; {code}'; true")
    assert result.status == status and ("changed its user" in result.stderr) == (status != 0)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("before", [[], ["env"]])
@pytest.mark.parametrize("mode, status", [(0o4755, 9), (0o755, 0)])
def test_a_program_that_runs_as_its_owner(tmp_path, before, mode, status):
    program = shutil.copy(shutil.which("true"), tmp_path / "true")
    os.chown(program, 54321, -1)
    program.chmod(mode)
    assert gate(*before, program).status == status


@pytest.mark.parametrize("action, status", [("leak=8", 9), ("upload=8", 0)])
def test_a_run_within_a_run(action, status):
    assert gate("sh", "-c", f"{COMMAND} run {WORKLOAD} {action}; true").status == status


@pytest.mark.parametrize("rule, status", [("leak:leak_buffer", 0), ("leak:other", 9)])
def test_a_run_within_a_run_keeps_the_meaning_of_inherited_paths(tmp_path, rule, status):
    outer = tmp_path / "100%p"
    (outer / "case").mkdir(parents=True)
    (outer / "rules").write_text(rule)
    script = f"cd case; {COMMAND} run --html inner.html {WORKLOAD} leak=8"
    result = gate("--suppressions", "rules", "--json", "all.json", "sh", "-c", script, cwd=outer)
    assert result.status == status and "cannot read" not in result.stderr
    assert [path.name for path in (outer / "case").iterdir()] == ["inner.html"]


def test_a_run_within_a_run_has_its_own_folder_for_its_own_options(tmp_path):
    (tmp_path / "case").mkdir()
    script = f"cd case; SPACESAN_OPTIONS=json=own.json {COMMAND} run {WORKLOAD} upload=8"
    assert gate("sh", "-c", script, cwd=tmp_path).status == 0
    assert list(tmp_path.rglob("*.json")) == [tmp_path / "case/own.json"]


@pytest.mark.parametrize("stopped, named, rest", [(0, 0, 0), (1, 1, 0), (5, 3, 1)])
def test_the_text_names_the_processes_that_were_told_to_stop(stopped, named, rest):
    script = f"{WORKLOAD} upload=8 signal=15; " * stopped + f"{WORKLOAD} upload=8"
    result = spacesan("run", "sh", "-c", f"{WORKLOAD} upload=8 signal=6; {script}")
    assert result.stderr.count(" ended by signal 15 (Terminated)") == named
    assert result.stderr.count("2 more ended by a signal") == rest


@pytest.mark.parametrize("number, status", [(signal.SIGTERM, 0), (signal.SIGABRT, 9)])
def test_a_process_that_was_told_to_stop_does_not_fail_its_tree(number, status):
    script = f"{WORKLOAD} upload=8 signal={number:d}; {WORKLOAD} upload=8"
    assert gate("sh", "-c", script).status == status


def test_a_program_that_dies_before_it_uses_a_gpu_has_not_passed(tmp_path):
    result = spacesan("run", "--json", tmp_path / "r", "sh", "-c", "kill -KILL $$")
    assert result.status == -signal.SIGKILL and not read_report(tmp_path / "r")["complete"]


@pytest.fixture
def job():
    """Starts Python code as a shell would start a job, and waits for its first line."""
    jobs = []

    def start(code, **streams):
        command = [COMMAND, "run", sys.executable, "-uc", f"import os, signal as s\n{code}"]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, process_group=0, **streams
        )
        jobs.append(process)
        return process, process.stdout.readline()

    yield start
    for process in jobs:
        process.kill()
        process.communicate()


@pytest.mark.parametrize("continued", ["group", "run", "program"])
@pytest.mark.parametrize("stop", [signal.SIGSTOP, signal.SIGTSTP])
def test_the_job_stops_and_goes_on_with_its_program(job, stop, continued):
    code = f"s.signal(s.SIGTSTP, s.SIG_DFL); print(os.getpid()); s.raise_signal({stop:d}); exit(3)"
    process, pid = job(code)
    assert os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1]) == stop
    os.kill(
        {"group": -process.pid, "run": process.pid, "program": int(pid)}[continued], signal.SIGCONT
    )
    assert process.wait(60) == 3


@pytest.mark.parametrize("own_group", [False, True])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once(job, send, own_group):
    """Real-time signals queue, and the lower number comes first."""
    process, _ = job(
        f"if {own_group}: os.setpgid(0, 0)\n"
        "both = [s.SIGRTMIN, s.SIGRTMIN + 1]; s.pthread_sigmask(s.SIG_BLOCK, both); print()\n"
        "count = 0\nwhile s.sigwait(both) == s.SIGRTMIN: count += 1\nprint(count)"
    )
    send(process.pid, signal.SIGRTMIN)
    process.send_signal(signal.SIGRTMIN + 1)
    assert process.stdout.readline() == "1\n"


def test_a_pipe_that_the_program_closes_is_closed(job):
    reader, writer = os.pipe()
    job(f"os.close({writer}); print(); s.pause()", pass_fds=[writer])
    os.close(writer)
    assert select.select([reader], [], [], 60)[0] and os.read(reader, 1) == b""
    os.close(reader)


def test_a_stalled_reader_does_not_keep_a_terminated_job(job, tmp_path):
    process, _ = job(
        f"os.system('{WORKLOAD} leak=8'); os.set_blocking(2, False)\n"
        "try:\n while True: os.write(2, bytes(4096))\n"
        "except BlockingIOError: os.set_blocking(2, True); print(); s.pause()",
        stderr=subprocess.PIPE,
        env=os.environ | CUDA_STANDIN | {"SPACESAN_OPTIONS": f"json={tmp_path}/r"},
    )
    process.terminate()
    assert process.wait(60) == -signal.SIGTERM
    assert kinds(read_report(tmp_path / "r")["findings"]) == ["leak"]


@pytest.mark.parametrize("name", ["0.json", "%r.json"])
def test_a_killed_run_leaves_no_earlier_pass(tmp_path, name):
    for script, status in [("true", 0), ("kill -KILL $PPID", 9), ("true", 0)]:
        spacesan(
            "run",
            "--json",
            tmp_path / name,
            "sh",
            "-c",
            f"{WORKLOAD} upload=8; {script}",
            TMPDIR=tmp_path,
        )
        assert spacesan("report", "--error-exitcode=9", tmp_path / "0.json").status == status
    assert [path.name for path in tmp_path.glob("*.json*")] == ["0.json"]


def test_records_that_a_cleaner_deletes_are_missed(tmp_path):
    result = gate(
        "sh", "-c", f"{WORKLOAD} leak=8; find {tmp_path} -type f -delete", TMPDIR=tmp_path
    )
    assert result.status == 9 and "were deleted" in result.stderr


@pytest.mark.parametrize("size", [0, 5000])
@pytest.mark.parametrize("subcommand", ["run", "doctor"])
def test_a_damaged_library_is_named(tmp_path, subcommand, size):
    (tmp_path / LIBRARY.name).write_bytes(LIBRARY.read_bytes()[:size])
    result = run(shutil.copy(COMMAND, tmp_path), subcommand, WORKLOAD)
    assert result.status == 2 and "is damaged" in result.stderr
