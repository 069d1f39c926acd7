"""Skips what this build cannot run. With SPACESAN_SKIPS=fail, an unexpected skip is a failure."""

import os
import re

import pytest
from harness import BUILD, EMULATOR

# Patterns of the names of tests that may skip in CI. Each applies only under its condition.
EXPECTED_SKIPS = [
    (r"gpu/test_gpu\.py", True),  # it needs a GPU and frameworks, which CI does not install
    (r"changes_its_user|runs_as_its_owner", os.geteuid() != 0),  # only root can do that
    (r"\[large-bar\]", bool(EMULATOR)),  # hipcc does not cross-compile
    (r"was_hidden\[conditional", True),  # it needs CUDA 12.3, and the scripts install 12.1
    (r"test_scenario\[nvtx\]", True),  # likewise: NVTX's memory extension came with CUDA 12.8
]
NEEDS_NO_CUDA = r"test_(backends|coverage|gpu|harness|hooks|layers|mpi|openmp|scenarios)\.py"


def pytest_collection_modifyitems(items):
    if not (BUILD / "tests/standins/cuda").exists():
        for item in items:
            if not re.fullmatch(NEEDS_NO_CUDA, item.path.name):
                item.add_marker(pytest.mark.skip("the CUDA stand-in was not built"))


def fail_unexpected_skip(report):
    is_expected = any(
        applies and re.search(name, report.nodeid) for name, applies in EXPECTED_SKIPS
    )
    if report.skipped and os.environ.get("SPACESAN_SKIPS") == "fail" and not is_expected:
        report.outcome = "failed"
        report.longrepr = f"tests/conftest.py does not expect this skip: {report.longrepr}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    fail_unexpected_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    """A file that skips itself as a whole is reported here."""
    fail_unexpected_skip((yield).get_result())
