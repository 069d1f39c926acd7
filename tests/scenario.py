"""Holds a scenario's runs against the expectations in its comments (see scenarios/scenario.h)."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from harness import SOURCE, check, run

SKIPPED = 77


@dataclass
class Expectation:
    file: str
    options: str = ""
    findings: list = field(default_factory=list)  # (line, severity, kind, fields)
    roles: dict = field(default_factory=dict)  # role: line
    tables: dict = field(default_factory=dict)  # totals, traffic or peak: {name: value}


def read_expectations():
    expectations = {}
    for path in [*(SOURCE / "tests/scenarios").glob("*.[ch]*"), SOURCE / "tests/gpu/defects.cu"]:
        current = None
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if name := re.match(r"SCENARIO\((\w+)\)", line):
                current = expectations[name[1]] = Expectation(path.name)
            elif current and "// " in line:
                word, *rest = line.split("// ")[1].split()
                fields = dict(pair.split("=", 1) for pair in rest if "=" in pair)
                if word == "options":
                    current.options = rest[0]
                elif word in ("error", "warning", "alarm", "advice", "note"):
                    current.findings.append((number, word, rest[0], fields))
                elif word in ("totals", "traffic", "peak"):
                    current.tables[word] = fields
                else:
                    current.roles[word] = number
    return expectations


EXPECTATIONS = read_expectations()


@dataclass
class Flavour:
    """One build of the scenarios, and what it needs to run."""

    name: str
    program: Path
    environment: dict = field(default_factory=dict)
    only: str = ""  # regular expressions for names
    without: str = "^$"
    aborts_on_defects: bool = False  # its runtime hands a bad free to libc

    def cases(self):
        if not self.program.exists():
            skip = pytest.mark.skip(reason=f"{self.program.name} was not built")
            return [pytest.param(self, None, id=self.name, marks=skip)]
        names = run(self.program, **self.environment).stdout.split()
        assert names, f"{self.program} lists no scenario"
        names = [name for name in names if re.search(self.only, name)]
        names = [name for name in names if not re.search(self.without, name)]
        return [pytest.param(self, name, id=f"{self.name}-{name}") for name in names]


def names_line(stack, file, line):
    """Only a helper of the scenario, a kernel's host stub or libc may come before the line."""
    lines = [(Path(frame.get("file", "")).name, frame.get("line")) for frame in stack[:2]]
    return (file, line) in lines


def value_of(finding, name):
    for place in (finding, finding["details"], finding.get("subject", {})):
        if name in place:
            return str(place[name])
    return "None"


def assert_findings(result, expected, may_crash):
    unexpected = [f for f in result.alarms if not (may_crash and f["kind"] == "crash")]
    for line, severity, kind, fields in expected.findings:
        found = [
            f
            for f in result.findings
            if f["kind"] == kind
            and (f["severity"] == severity or (severity == "alarm" and f in result.alarms))
            and names_line(f["stacks"]["at"], expected.file, line)
        ]
        assert len(found) == 1, f"{severity} {kind} at line {line}\n{result.stderr}"
        assert {name: value_of(found[0], name) for name in fields} == fields, result.stderr
        assert found[0]["message"] in result.stderr
        for role, role_line in expected.roles.items():
            assert names_line(found[0]["stacks"][role], expected.file, role_line), result.stderr
        unexpected = [f for f in unexpected if f is not found[0]]
    assert not unexpected, result.stderr


def assert_tables(report, tables):
    seen = {
        "totals": {name: str(report["totals"][name]) for name in tables.get("totals", {})},
        "traffic": {
            f"{r['from']}>{r['to']}": f"{r['copies']}/{r['bytes']}" for r in report["traffic"]
        },
        "peak": {f"{r['space']}{r.get('device', '')}": str(r["peak"]) for r in report["memory"]},
    }
    assert {name: seen[name] for name in tables} == tables


def judge(flavour, name):
    expected = EXPECTATIONS[name]
    native = run(flavour.program, name, "fixed", **flavour.environment)
    if native.status == SKIPPED:
        pytest.skip("this machine cannot run the scenario")
    assert native.status == 0, native.stdout + native.stderr

    for options in ("", f"mode=strict:{expected.options}"):
        fixed = check(flavour.program, name, "fixed", options=options, **flavour.environment)
        assert (fixed.status, fixed.stdout) == (0, native.stdout), options + fixed.stderr
        assert fixed.reports and all(report["complete"] for report in fixed.reports), fixed.stderr
        assert not fixed.alarms, options + fixed.stderr
        if expected.file == "waste.c":
            assert not fixed.findings, options + fixed.stderr
        if expected.tables:
            assert_tables(fixed.report, expected.tables)
    if expected.findings:
        defective = check(flavour.program, name, options=expected.options, **flavour.environment)
        assert_findings(defective, expected, flavour.aborts_on_defects)
