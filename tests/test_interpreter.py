"""The stand-in for CUDA runs kernels from their PTX, and gets what the host gets."""

import re
import signal

import pytest
from harness import BUILD, CUDA_STANDIN, SOURCE, built, run, unharmed

PROGRAM = BUILD / "tests/standins/cuda/interpreted"
CASES = re.findall(
    r"^CASE\((\w+)\)", (SOURCE / "tests/standins/ptx/kernels.cu").read_text(), re.MULTILINE
)


@pytest.mark.parametrize("build", ["interpreted", "interpreted-debug"])
@pytest.mark.parametrize("case", CASES)
def test_kernels_give_the_hosts_values(build, case):
    result = run(built(PROGRAM.with_name(build)), case, **CUDA_STANDIN)
    assert (result.status, result.stdout) == (0, ""), result.stderr


@pytest.mark.parametrize("mode", ["watch", "strict"])
def test_kernel_prints_under_spacesan(mode):
    result = unharmed(built(PROGRAM), "hello", options=f"mode={mode}")
    assert result.stdout == "hello 1 2.5 1099511627776%\n"
    assert result.report["totals"]["launches"] == 1


def test_missing_instruction_is_named():
    result = run(built(PROGRAM), "", **CUDA_STANDIN)
    assert result.status == -signal.SIGABRT
    assert "lacks 'brkpt'" in result.stderr
