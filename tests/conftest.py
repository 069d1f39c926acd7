"""Leaves out the tests that need the CUDA stand-in where that could not be built."""

from harness import BUILD

if not (BUILD / "tests/standins/cuda").exists():
    collect_ignore = ["test_accesses.py", "test_process.py", "test_reports.py", "test_command.py"]
