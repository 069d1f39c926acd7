"""Holds a scenario's runs against the expectations in its comments (see scenarios/scenario.h)."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from harness import SOURCE, check, run

SKIPPED = 77
SEVERITIES = ("error", "warning", "alarm", "advice", "note")
TABLES = ("totals", "traffic", "messages", "peak")
ROLES = ("allocated", "freed", "earlier", "inside", "other_inside")


@dataclass
class Expectation:
    file: str
    options: str = ""
    findings: list = field(default_factory=list)  # (line, severity, kind, fields)
    roles: dict = field(default_factory=dict)  # role: line
    tables: dict = field(default_factory=dict)  # totals, traffic or peak: {name: value}


def read_comment(expectation, comment, line):
    """Adds what one comment states. A word that means nothing must not switch a check off."""
    word, *rest = comment.split()
    plain = [item for item in rest if "=" not in item]
    fields = dict(item.split("=", 1) for item in rest if "=" in item)
    if word == "options" and len(rest) == 1:
        expectation.options = rest[0]
    elif word in SEVERITIES and len(plain) == 1:
        expectation.findings.append((line, word, plain[0], fields))
    elif word in TABLES and not plain:
        expectation.tables[word] = fields
    elif word in ROLES and not rest:
        expectation.roles[word] = line
    else:
        raise ValueError(f"{expectation.file}:{line}: '{comment}' is not a form of scenario.h")


def read_expectations(paths):
    expectations = {}
    for path in paths:
        current = None
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if name := re.match(r"SCENARIO\((\w+)\)", line):
                if name[1] in expectations:
                    raise ValueError(f"{path.name}:{number}: there are two scenarios {name[1]}")
                current = expectations[name[1]] = Expectation(path.name)
            elif current and "//" in line:
                read_comment(current, line.split("//", 1)[1].strip(), number)
    for name, expectation in expectations.items():
        if expectation.roles and not expectation.findings:
            raise ValueError(f"{expectation.file}: {name} names the stacks of no finding")
    return expectations


EXPECTATIONS = read_expectations(
    [*(SOURCE / "tests/scenarios").glob("*.[ch]*"), SOURCE / "tests/gpu/defects.cu"]
)


@dataclass
class Flavour:
    """One build of the scenarios, and what it needs to run."""

    name: str
    program: Path
    environment: dict = field(default_factory=dict)
    only: str = ""  # regular expressions for names
    without: str = "^$"
    aborts_on_defects: bool = False  # its runtime hands a bad free to libc, or gives up at a fault
    is_deep: bool = False  # all its runs are in deep mode, where each launch must be checked
    lacks: str = ""  # what it needs and this machine does not have

    def cases(self):
        if self.lacks or not self.program.exists():
            skip = pytest.mark.skip(reason=f"there is no {self.lacks or self.program.name}")
            return [pytest.param(self, None, id=self.name, marks=skip)]
        names = run(self.program, **self.environment).stdout.split()
        names = [name for name in names if re.search(self.only, name)]
        names = [name for name in names if not re.search(self.without, name)]
        assert names, f"{self.name} has no scenario"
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
        "messages": {
            f"{r['manner']}-{r['from']}": f"{r['copies']}/{r['bytes']}" for r in report["messages"]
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

    own_options = f"mode=deep:{expected.options}" if flavour.is_deep else expected.options
    for options in ("", f"mode=strict:{own_options}"):
        fixed = check(flavour.program, name, "fixed", options=options, **flavour.environment)
        assert (fixed.status, fixed.stdout) == (0, native.stdout), options + fixed.stderr
        assert fixed.reports and all(report["complete"] for report in fixed.reports), fixed.stderr
        assert not fixed.alarms, options + fixed.stderr
        advised = {kind for _, severity, kind, _ in expected.findings if severity == "advice"}
        assert not [f for f in fixed.findings if f["kind"] in advised], options + fixed.stderr
        if expected.file == "waste.c":
            assert not fixed.findings, options + fixed.stderr
        if flavour.is_deep and not options:
            continue
        if flavour.is_deep and not expected.tables:
            totals = fixed.report["totals"]
            assert totals["launches_checked"] == totals["launches"] > 0, fixed.stderr
        if expected.tables:
            assert_tables(fixed.report, expected.tables)
    if expected.findings:
        defective = check(flavour.program, name, options=own_options, **flavour.environment)
        assert_findings(defective, expected, flavour.aborts_on_defects)
