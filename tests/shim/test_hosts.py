"""Processes that make life hard for a preloaded library."""

import shutil
import signal
import sys

import pytest
from harness import (
    BUILD,
    CUDA_STANDIN,
    LIBRARY,
    SOURCE,
    WORKLOAD,
    check,
    compile_workload,
    kinds,
    library_after,
    only,
    run,
    unharmed,
)

PROGRAMS = BUILD / "tests/shim/programs"
HOSTS = PROGRAMS / "hosts"


@pytest.mark.parametrize(
    "hostility",
    "exceptions cancel pthread-exit main-exits vfork spawn dlclose before-main after-exit".split(),
)
def test_the_program_is_unharmed_and_its_leak_is_found(hostility):
    result = unharmed(HOSTS, hostility, PROGRAMS / "libthrower.so")
    assert result.status == 0 and result.report["complete"]
    assert [(f["kind"], f["bytes"]) for f in result.alarms] == [("leak", 100)]


def test_exec_replaces_the_process():
    assert unharmed(HOSTS, "exec").stdout == "replaced\n"


def test_our_own_memory_runs_out():
    result = unharmed(HOSTS, "starve")
    assert result.stderr.count("tracking stops here") == 1
    assert not result.report["complete"] and not result.alarms


def test_strict_modes_blocks_can_be_freed_after_spacesan_has_given_up():
    result = check(HOSTS, "starve-with-blocks", options="mode=strict", **CUDA_STANDIN)
    assert (result.status, result.stdout) == (0, "") and "tracking stops here" in result.stderr


def test_a_full_disk_loses_nothing():
    result = run(
        WORKLOAD,
        "leak=1",
        LD_PRELOAD=LIBRARY,
        **CUDA_STANDIN,
        SPACESAN_OPTIONS="json=/dev/full:html=/dev/full",
    )
    assert result.status == 0 and '"kind": "leak"' in result.stderr and "</html>" in result.stderr


def test_a_program_built_with_asan(tmp_path):
    program = compile_workload(tmp_path, "-fsanitize=address")
    first = {"library": library_after("asan"), "options": "mode=strict"}
    first["ASAN_OPTIONS"] = "detect_leaks=0"  # the stand-in keeps no list of its streams
    result = check(program, "leak=100", "upload=64", **first, **CUDA_STANDIN)
    assert (result.status, kinds(result.alarms)) == (0, ["leak"]), result.stderr
    # GCC 12's LeakSanitizer crashes on the stand-in's dynamic thread-locals.
    second = {"ASAN_OPTIONS": "intercept_tls_get_addr=0"}
    ended = check(program, "leak=100", *["host-leak"] * 9, **second, **CUDA_STANDIN)
    assert "LeakSanitizer: detected" in ended.stderr and kinds(ended.alarms) == ["leak"]
    supervised = run(BUILD / "spacesan", "run", program, "leak=100", **second, **CUDA_STANDIN)
    assert supervised.status == 0 and "ERROR leak" in supervised.stderr, supervised.stderr


@pytest.mark.parametrize("sanitizer", ["asan", "tsan"])
def test_a_preloaded_sanitizer_that_no_other_library_has_started(sanitizer):
    result = check(
        "/bin/echo", "alive", library=library_after(sanitizer), LSAN_OPTIONS="detect_leaks=0"
    )
    assert (result.status, result.stdout, result.stderr) == (0, "alive\n", "")


@pytest.mark.parametrize("order", ["{ours} {rival}", "{rival} {ours}"])
def test_another_hook_on_dlsym(order):
    preload = order.format(ours=LIBRARY, rival=PROGRAMS / "librival.so")
    result = check(WORKLOAD, "leak=100", library=preload, **CUDA_STANDIN)
    assert "the rival saw" in result.stdout and kinds(result.alarms) == ["leak"]


def test_a_jvm_keeps_its_own_use_of_sigsegv():
    if not shutil.which("java"):
        pytest.skip("there is no JVM")
    agent = f"-agentpath:{PROGRAMS}/libplugin.so"
    result = unharmed("java", agent, SOURCE / "tests/shim/programs/Nulls.java")
    assert result.stdout == "4\n" and result.report["totals"]["allocations"] == 1
    assert "crash" not in kinds(result.findings)


def test_pythons_faulthandler_and_the_report_both_come():
    crash = f"exec(open('{SOURCE}/tests/programs/leaks.py').read()); ctypes.string_at(8)"
    result = unharmed(sys.executable, "-X", "faulthandler", "-c", crash)
    assert result.status == -signal.SIGSEGV and "Fatal Python error" in result.stderr
    assert result.report["process"]["signal"] == signal.SIGSEGV
    assert only(result.alarms, "crash")["details"]["address"] == "0x8"


def test_everyday_tools(tmp_path):
    script = """
        cd "$(mktemp -d -p .)"; trap 'echo caught' INT; kill -INT $$
        printf 'out:\\n\\tpython3 -c "import ctypes; print(6 * 7)" > out\\n' > Makefile
        make -j2; git init -q; git add .; git write-tree; env | grep -c -e NVTX -e KOKKOS; cat out
    """
    result = unharmed("bash", "-c", script, cwd=tmp_path)
    assert (result.stdout[-3:], result.stderr, result.reports) == ("42\n", "", [])
