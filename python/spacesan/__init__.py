"""spacesan.h for Python.

Unless the program runs under spacesan, each function does nothing, and returns 0, False or None.
An address is an int, such as a tensor's `data_ptr()`.
"""

import contextlib
import ctypes
import enum
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

from spacesan._findings import Finding, Frame, read_findings
from spacesan._library import RecordStruct, call

__all__ = [
    "Finding",
    "Frame",
    "Record",
    "Relation",
    "Space",
    "allocate",
    "checkpoint",
    "count",
    "deallocate",
    "deep_copy",
    "expect",
    "find_record",
    "findings",
    "is_active",
    "label",
    "leaks_since",
    "pool_allocate",
    "pool_create",
    "pool_destroy",
    "pool_free",
    "print_configuration",
    "print_records",
    "reallocate",
    "region",
    "report",
    "space_allows",
    "verify_access",
]


class Space(enum.IntEnum):
    HOST = 0
    PINNED = 1
    MANAGED = 2
    DEVICE = 3
    SCRATCH = 4


class Relation(enum.IntFlag):
    ASSIGN = 1
    ACCESS = 2
    COPY = 4


@dataclass(frozen=True)
class Record:
    """An allocation, live or freed."""

    address: int
    size: int
    label: str | None
    api: str
    space: Space
    device: int | None
    is_freed: bool
    thread: int


def is_active() -> bool:
    return bool(call("is_active"))


def label(address: int, name: str) -> bool:
    """Names the allocation that holds the address, for reports."""
    return bool(call("label", address, name))


def find_record(address: int) -> Record | None:
    """The innermost allocation that holds the address."""
    found = RecordStruct()
    if not call("find_record", address, ctypes.byref(found)):
        return None
    return Record(
        address=found.address,
        size=found.size,
        label=os.fsdecode(found.label) if found.label else None,
        api=os.fsdecode(found.api or b""),
        space=Space(found.space),
        device=found.device if found.device >= 0 else None,
        is_freed=bool(found.is_freed),
        thread=found.thread,
    )


def print_records(space: Space, *, in_detail: bool = False) -> None:
    call("print_records", space, in_detail)


def print_configuration() -> None:
    call("print_configuration")


def space_allows(source: Space, relation: Relation, target: Space) -> bool:
    return bool(call("space_allows", source, relation, target))


def verify_access(source: Space, address: int) -> bool:
    """Reports an error, and is true, if code that runs at the source may not use the address."""
    return bool(call("verify_access", source, address))


def allocate(space: Space, name: str, size: int) -> int:
    """Tracked memory on the current GPU, or 0."""
    return call("allocate", space, name, size)


def reallocate(address: int, size: int) -> int:
    return call("reallocate", address, size)


def deallocate(address: int) -> bool:
    return bool(call("deallocate", address))


def deep_copy(target: int, source: int, size: int, *, fence: bool = True) -> bool:
    return bool(call("deep_copy", target, source, size, fence))


def pool_create(base: int, size: int, name: str, *, red_zone: int = 0) -> None:
    """Declares a custom allocator, which leaves `red_zone` bytes free behind each part."""
    call("pool_create", base, size, name, red_zone)


def pool_allocate(address: int, size: int, name: str | None = None) -> None:
    call("pool_allocate", address, size, name)


def pool_free(address: int) -> bool:
    return bool(call("pool_free", address))


def pool_destroy(base: int) -> None:
    call("pool_destroy", base)


@contextlib.contextmanager
def region(name: str) -> Iterator[None]:
    """Reports give this name to what the thread does within."""
    call("region_begin", name)
    try:
        yield
    finally:
        call("region_end")


@contextlib.contextmanager
def expect(kind: str) -> Iterator[None]:
    """Findings of the kind are only notes within. If there is none, that is an error."""
    if not call("expect_begin", kind) and is_active():
        raise ValueError(f"spacesan cannot expect '{kind}': is it a kind of finding?")
    try:
        yield
    finally:
        call("expect_end", kind)


def _counted(answer: int) -> int:
    if answer < 0:
        raise RuntimeError("spacesan could not count findings: is the kind one that it knows?")
    return answer


def count(kind: str | None = None) -> int:
    """How often the kind has occurred or, without one, any error or warning."""
    return _counted(call("count", kind))


def checkpoint() -> int:
    return call("checkpoint")


def leaks_since(checkpoint: int) -> int:
    """Reports the blocks that were made since and are still live, and returns how many."""
    return _counted(call("leaks_since", checkpoint))


def findings() -> list[Finding]:
    """The errors and warnings so far, but for those that were expected or suppressed."""
    if not is_active():
        return []
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "findings.json")
        if not call("write_findings", path.replace("%", "%%")):
            raise RuntimeError("spacesan could not write its findings")
        return read_findings(path)


def report(json_path: str | os.PathLike[str] | None = None) -> bool:
    """Prints the report so far, and writes it to the path or where the options say."""
    return bool(call("report", json_path and os.fspath(json_path)))
