"""`pytest --spacesan` fails each test in which spacesan finds an error or a warning."""

import dataclasses
import gc
from collections import Counter
from collections.abc import Generator
from typing import Any

import pytest

import spacesan
from spacesan import _devices, _library, _restart

Wrapper = Generator[None, Any, None]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("spacesan")
    group.addoption(
        "--spacesan",
        action="store_true",
        help="run under spacesan, and fail each test that has an error, a warning or a leak",
    )
    group.addoption(
        "--spacesan-options",
        default="",
        metavar="OPTIONS",
        help="options as in SPACESAN_OPTIONS, such as mode=strict:html=report.html",
    )


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Wrapper:
    """This runs before pytest captures output, and before any conftest.py can use a GPU."""
    flags = early_config.known_args_namespace
    if flags.spacesan and not _library.is_loaded() and not _restart.was_restarted():
        try:
            _restart.restart(flags.spacesan_options)
        except OSError as error:
            raise pytest.UsageError(f"--spacesan: {error}") from error
    yield


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "spacesan_keeps_memory: what the test leaves allocated is no leak of its own"
    )
    if not config.getoption("spacesan"):
        return
    if not _library.is_loaded():
        raise pytest.UsageError("--spacesan: the library could not be preloaded into this Python")
    if config.getoption("spacesan_options") and not _restart.was_restarted():
        raise pytest.UsageError("--spacesan-options: spacesan runs already; give them to it")
    config.pluginmanager.register(Judge())


def _site_of(finding: spacesan.Finding) -> object:
    """What stays the same while a finding's count and message change."""
    return (finding.kind, finding.reason, finding.label, finding.kernel, *finding.stacks.items())


def _without_pytest(finding: spacesan.Finding) -> spacesan.Finding:
    """Cuts each stack where it leaves the test for pytest's own code."""

    def cut(stack: tuple[spacesan.Frame, ...]) -> tuple[spacesan.Frame, ...]:
        ends = [index for index, frame in enumerate(stack) if "/_pytest/" in (frame.file or "")]
        return stack[: ends[0]] if ends and ends[0] else stack

    stacks = {role: cut(stack) for role, stack in finding.stacks.items()}
    return dataclasses.replace(finding, stacks=stacks)


class Judge:
    """Asks after each phase of a test what spacesan has found since it last asked."""

    def __init__(self) -> None:
        self.occurrences: Counter[object] = Counter()
        self.count = 0
        self.checkpoint: int | None = None  # None if this test's leaks are not judged

    def new_findings(self) -> list[spacesan.Finding]:
        before, self.count = self.count, spacesan.count()
        if self.count == before:  # counting is cheap, but fetching the findings is not
            return []
        findings, earlier, self.occurrences = spacesan.findings(), self.occurrences, Counter()
        for finding in findings:
            self.occurrences[_site_of(finding)] += finding.count
        return [f for f in findings if self.occurrences[_site_of(f)] > earlier[_site_of(f)]]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        self.new_findings()  # findings from imports fail the run, and not the first test
        self.checkpoint = None
        # The region omits the test's parameters, since each new name stores its stacks again.
        with spacesan.region(item.nodeid.partition("[")[0]):
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Wrapper:
        if not item.get_closest_marker("spacesan_keeps_memory"):
            self.checkpoint = spacesan.checkpoint()
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self) -> Wrapper:
        """A test may ask for a fixture while it runs, and that one may outlive it."""
        yield
        if self.checkpoint is not None:
            self.checkpoint = spacesan.checkpoint()

    def judge_leaks(self) -> None:
        if self.checkpoint is not None and self.checkpoint != spacesan.checkpoint():
            gc.collect()
            spacesan.leaks_since(self.checkpoint)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Wrapper:
        report: pytest.TestReport = (yield).get_result()
        if not report.passed:
            self.checkpoint = None  # the traceback keeps the test's variables alive
        if report.when == "teardown":
            self.judge_leaks()
        if spacesan.checkpoint():  # a wait would start a runtime that is loaded but unused
            _devices.synchronize()
        text = "\n\n".join(str(_without_pytest(finding)) for finding in self.new_findings())
        if text and report.failed:
            report.sections.append(("spacesan", text))
        elif text:
            report.outcome, report.longrepr = "failed", text
            vars(report).pop("wasxfail", None)
