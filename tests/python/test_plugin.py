"""`pytest --spacesan` fails the very test that has a finding."""

import os
import re
import shutil
import sys

import pytest
from harness import COMMAND, CUDA_STANDIN, SOURCE, kinds, read_report, run

PRELUDE = """
import ctypes, pytest, spacesan, unittest
def allocate(name="block"):
    return spacesan.allocate(spacesan.Space.DEVICE, name, 100)
def free_twice(name="block"):
    block = allocate(name)
    spacesan.deallocate(block), spacesan.deallocate(block)
"""
CORRECT = """
@pytest.fixture(scope="session")
def shared():
    block = allocate()
    yield block
    spacesan.deallocate(block)
@pytest.fixture
def bin():
    blocks = []
    yield blocks
    for block in blocks:
        spacesan.deallocate(block)
class Buffer:
    def __init__(self):
        self.block, self.cycle = allocate(), self
    def __del__(self):
        spacesan.deallocate(self.block)
cache = []
def test_asks_for_a_fixture(request): request.getfixturevalue("shared")
def test_leaves_the_free_to_a_fixture(bin): bin.append(allocate())
def test_leaves_it_to_the_collector(): Buffer()
@pytest.mark.spacesan_keeps_memory
def test_fills_a_cache(): cache.append(allocate())
def test_empties_it(): spacesan.deallocate(cache.pop())
def test_expects_a_finding():
    with spacesan.expect("double-free"): free_twice()
@pytest.mark.xfail
def test_is_known_to_fail():
    buffer = Buffer()
    assert not buffer
"""
FAULTY = """
@pytest.fixture
def broken(): free_twice("of the fixture")
@pytest.mark.parametrize("times", [1, 0, 1])
def test_one_site(times):
    for _ in range(times): free_twice("\\x1b[2J")
def test_innocent(): pass
def test_with_a_broken_fixture(broken): pass
def test_fails_anyway():
    free_twice("of a failure")
    assert False, "its own reason"
@pytest.mark.xfail
def test_is_known_to_fail():
    free_twice("of a known failure")
    assert False
class TestOld(unittest.TestCase):
    def test_style(self): free_twice()
"""
FAULTING = """
PTX = b'''.version 7.0
.target sm_70
.address_size 64
.visible .entry wild() { .reg .b64 %rd<2>; mov.u64 %rd1, 16; st.global.u32 [%rd1], 1; ret; }'''
def test_launches():
    spacesan.deallocate(allocate())
    cuda, module, kernel = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
    assert cuda.cuModuleLoadData(ctypes.byref(module), PTX) == 0
    assert cuda.cuModuleGetFunction(ctypes.byref(kernel), module, b"wild") == 0
    assert cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, None, None) == 0
def test_innocent(): pass
"""


def run_pytest(folder, *flags, tests=None, under=(), path=COMMAND.parent):
    if tests:
        (folder / "test_it.py").write_text(PRELUDE + tests)
    command = [*under, sys.executable, "-m", "pytest", "-p", "spacesan.pytest_plugin", "-v", *flags]
    environment = {"PYTHONPATH": SOURCE / "python", "PATH": f"{path}:{os.defpath}"}
    return run(
        *command, cwd=folder, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1, **environment, **CUDA_STANDIN
    )


def troubles(result):
    return sorted(re.findall(r"^(FAILED|ERROR) \S+?::(\S+)", result.stdout, re.M))


def test_the_example(tmp_path):
    shutil.copy(SOURCE / "examples/pytest/test_buffers.py", tmp_path)
    result = run_pytest(tmp_path, "--spacesan", "--spacesan-options=json=r.json")
    assert troubles(result) == [
        ("ERROR", "test_forgets_its_buffer"),
        ("FAILED", "test_frees_twice"),
    ]
    assert "test_buffers.py:20 in test_frees_twice" in result.stdout and "remedy:" in result.stdout
    assert "_pytest" not in result.stdout and result.status == 1
    report = read_report(tmp_path / "r.json")
    assert kinds(report["findings"]) == ["double-free", "double-free", "leak"]
    assert report["findings"][0]["range"] == "test_buffers.py::test_frees_twice"


def test_correct_tests_pass(tmp_path):
    result = run_pytest(tmp_path, "--spacesan", tests=CORRECT)
    assert result.status == 0 and "6 passed, 1 xfailed" in result.stdout, result.stdout


@pytest.mark.parametrize("workers", [[], ["-p", "xdist.plugin", "-n2"]], ids=["alone", "xdist"])
def test_each_finding_fails_its_own_test(tmp_path, workers):
    result = run_pytest(tmp_path, "--spacesan", *workers, tests=FAULTY)
    failed = ["TestOld::test_style", "test_fails_anyway", "test_is_known_to_fail"]
    failed += ["test_one_site[10]", "test_one_site[11]"]
    expected = [("ERROR", "test_with_a_broken_fixture"), *(("FAILED", name) for name in failed)]
    assert troubles(result) == expected, result.stdout
    assert "its own reason" in result.stdout and '"of a failure"' in result.stdout
    assert "\x1b" not in result.stdout


def test_a_finding_outside_the_tests_fails_the_run_and_no_test(tmp_path):
    result = run_pytest(tmp_path, "--spacesan", tests="free_twice()\ndef test_innocent(): pass")
    assert (result.status, troubles(result)) == (1, []) and "ERROR double-free" in result.stderr


def test_a_fault_that_nothing_waits_for_fails_the_test_that_launched(tmp_path):
    result = run_pytest(tmp_path, "--spacesan", tests=FAULTING)
    assert troubles(result) == [("FAILED", "test_launches")], result.stdout
    assert "kernel-fault: kernel `wild`" in result.stdout


def test_suppressions_apply(tmp_path):
    (tmp_path / "rules").write_text("double-free:free_twice\n")
    flags = ["--spacesan", "--spacesan-options=suppressions=rules"]
    assert run_pytest(tmp_path, *flags, tests="def test_it(): free_twice()").status == 0


def test_it_needs_the_flag_and_no_restart_under_spacesan_run(tmp_path):
    tests = "def test_it(): free_twice()"
    assert run_pytest(tmp_path, tests=tests).status == 0
    result = run_pytest(tmp_path, "--spacesan", under=[COMMAND, "run"], path=tmp_path)
    assert troubles(result) == [("FAILED", "test_it")]


def test_it_never_passes_unchecked(tmp_path):
    result = run_pytest(tmp_path, "--spacesan", tests="def test_it(): pass", path=tmp_path)
    assert result.status == 4 and "command is not installed" in result.stderr
    result = run_pytest(tmp_path, "--spacesan", "--spacesan-options=mode=strikt")
    assert result.status == 2 and "the nearest is 'strict'" in result.stderr
