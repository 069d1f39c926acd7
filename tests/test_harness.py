"""A test cannot pass by accident."""

import shutil
import sys

import pytest
from harness import SOURCE, check, run
from scenario import read_expectations


def expectations_of(folder, text):
    (folder / "one.c").write_text(f"SCENARIO(one)\n{text}\n")
    return read_expectations([folder / "one.c"])


def test_a_scenarios_comments_are_read(tmp_path):
    one = expectations_of(tmp_path, "a(); // allocated\nb(); // error leak bytes=8")["one"]
    assert (one.findings, one.roles) == ([(3, "error", "leak", {"bytes": "8"})], {"allocated": 2})


@pytest.mark.parametrize(
    "text",
    [
        "// eror leak",
        "//eror leak",
        "// error",
        "// error leak bytes 8",
        "// totals copies 1",
        "// options mode=strict history=1",
        "// allocated",
        "SCENARIO(one)",
    ],
)
def test_a_mistake_in_a_scenario_is_an_error(tmp_path, text):
    with pytest.raises(ValueError, match=r"one\.c"):
        expectations_of(tmp_path, text)


def test_a_run_without_a_report_is_not_clean():
    with pytest.raises(AssertionError, match="there is no report"):
        assert not check("true").alarms


SKIPS = "def test_one():\n    pytest.skip('no HIP')"


@pytest.mark.parametrize(
    "file, text, skips, fails",
    [
        ("test_one.py", SKIPS, "", False),
        ("test_one.py", SKIPS, "fail", True),
        ("test_one.py", "pytest.skip('no HIP', allow_module_level=True)", "fail", True),
        ("gpu/test_gpu.py", SKIPS, "fail", False),
    ],
    ids=["developer", "ci", "whole-file", "expected"],
)
def test_only_ci_fails_on_a_skip_that_it_does_not_expect(tmp_path, file, text, skips, fails):
    shutil.copy(SOURCE / "tests/conftest.py", tmp_path)
    (tmp_path / "gpu").mkdir()
    (tmp_path / file).write_text(f"import pytest\n{text}\n")
    environment = {"PYTHONPATH": SOURCE / "tests", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
    result = run(sys.executable, "-m", "pytest", cwd=tmp_path, SPACESAN_SKIPS=skips, **environment)
    assert (result.status != 0, "does not expect" in result.stdout) == (fails, fails), result.stdout
