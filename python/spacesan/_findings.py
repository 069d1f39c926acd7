"""The findings of a JSON report, as objects."""

import json
from dataclasses import dataclass
from typing import Any

MOST_FRAMES = 10


@dataclass(frozen=True)
class Frame:
    function: str | None
    file: str | None
    line: int | None
    module: str | None
    offset: str | None

    def __str__(self) -> str:
        position = f"{self.file}:{self.line}" if self.line else f"{self.module}+{self.offset}"
        return f"{position} in {self.function}" if self.function else position


@dataclass(frozen=True)
class Finding:
    """docs/report.schema.json describes the fields. Stacks begin with their innermost frame."""

    kind: str
    severity: str
    reason: str | None
    count: int
    bytes: int
    label: str | None
    kernel: str | None
    message: str
    explanation: tuple[str, ...]
    stacks: dict[str, tuple[Frame, ...]]

    def __str__(self) -> str:
        lines = [f"{self.severity.upper()} {self.kind}: {self.message}"]
        lines += [f"  {sentence}" for sentence in self.explanation]
        for role, stack in self.stacks.items():
            if role == "at" and stack == self.stacks.get("allocated"):
                continue
            titles = [role.replace("_", " "), *[""] * (MOST_FRAMES - 1)]
            lines += [f"  {title:<13}{frame}" for title, frame in zip(titles, stack, strict=False)]
        return "\n".join(map(_printable, lines))


def _printable(line: str) -> str:
    """A label must not steer the terminal or forge a line."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)


def _frame_of(row: dict[str, Any]) -> Frame:
    return Frame(*map(row.get, ("function", "file", "line", "module", "offset")))


def _finding_of(row: dict[str, Any]) -> Finding:
    return Finding(
        kind=row["kind"],
        severity=row["severity"],
        reason=row.get("reason"),
        count=row["count"],
        bytes=row["bytes"],
        label=row.get("label"),
        kernel=row.get("kernel"),
        message=row["message"],
        explanation=tuple(row["explanation"]),
        stacks={role: tuple(map(_frame_of, stack)) for role, stack in row["stacks"].items()},
    )


def read_findings(path: str) -> list[Finding]:
    with open(path, encoding="utf-8") as file:
        rows = json.load(file)["findings"]
    return [_finding_of(row) for row in rows if row["severity"] in ("error", "warning")]
