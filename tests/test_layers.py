"""Each folder uses only those below it, and no modules form a circle."""

import ctypes
import functools
import graphlib
import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, run

CORE = [
    "core/base",
    "core/interface",
    "core/host",
    "core/stacks",
    "core/heap",
    "core/model",
    "core/queries",
    "core/findings",
    "core/checks/waste",
    "core/checks/access",
    "core/checks/inside",
    "core/checks/leaks",
    "core/strict",
    "core/record",
    "core/events",
]
SHIM = ["shim/loader", "shim/delivery", "shim/process", "shim/hooks"]
REPORTS = [
    "reports/support",
    "reports/model",
    "reports/symbols",
    "reports/wording",
    "reports/analysis",
    "reports/formats/html",
    "reports/formats",
    "reports/supervisor",
    "reports/commands",
]
SHARED = ["core/base", "core/interface"]
FOR_HOOKS = [*SHARED, "core/host", "core/events/events"]
# The macros of shim/hooks expand to calls of re-entry and of the start.
FOR_BACKENDS = [*FOR_HOOKS, "shim/loader", "shim/hooks", "backends/common"]
FOR_BACKENDS += ["shim/process/reentry", "shim/process/start"]


def stacked(folders, ground):
    return {folder: [*ground, *folders[:index]] for index, folder in enumerate(folders)}


# What each folder may use besides itself: whole folders, or single modules.
MAY_USE = {
    **stacked(CORE, []),
    **stacked(SHIM, FOR_HOOKS),
    **stacked(REPORTS, [*SHARED, "rewriter/rewriter", "rewriter/programs"]),
    "backends/common": FOR_BACKENDS,
    "rewriter": SHARED,
    "backends/cuda": [*FOR_BACKENDS, "backends/cuda/deep"],
    "backends/cuda/deep": [
        *FOR_BACKENDS,
        "rewriter/rewriter",
        *(
            f"backends/cuda/{name}"
            for name in ("backend", "context_table", "own_work", "driver", "hooks", "topology")
        ),
    ],
    "backends/hip": FOR_BACKENDS,
    "backends/mpi": FOR_BACKENDS,
    "backends/openmp": FOR_BACKENDS,
    "backends/frameworks/kokkos": FOR_BACKENDS,
    "backends/frameworks/nvtx": FOR_BACKENDS,
    "backends/frameworks/pytorch": FOR_BACKENDS,
    "backends/frameworks/cupy": [*FOR_BACKENDS, "backends/frameworks/python/c_api"],
    # The interpreter's frames and pools are read by the unwinder and the leak search.
    "backends/frameworks/python": [*FOR_BACKENDS, "core/stacks", "core/heap"],
    "backends/api": [*FOR_BACKENDS, "shim/delivery"],
}
PRODUCT = ("core", "rewriter", "shim", "backends", "reports")


def module_of(path):
    """A source file and its header are one module, named by their path without the suffix."""
    return str(Path(path).with_suffix(""))


def folder_of(module):
    return str(Path(module).parent)


def includes():
    """Pairs of a module and one that it includes."""
    return {
        (module_of(path.relative_to(SOURCE)), module_of(included))
        for top in PRODUCT
        for path in (SOURCE / top).rglob("*.[ch]")
        for included in re.findall(r'^ *#include "(.*?)"', path.read_text(), re.MULTILINE)
    }


def nearest(user, definers):
    """The library and the command are linked apart, so each may define the same name."""
    return max(definers, key=lambda module: Path(module).parts[0] == Path(user).parts[0])


@functools.cache
def references():
    """Pairs of a module and one whose function or variable its object file uses."""
    defined, used = defaultdict(list), []
    modules = {
        unit["output"]: module_of((BUILD / unit["file"]).resolve().relative_to(SOURCE))
        for unit in json.loads((BUILD / "compile_commands.json").read_text())
        if not unit["output"].startswith("tests/")
    }
    listing = run("nm", "--extern-only", "--portability", "--print-file-name", *modules, cwd=BUILD)
    assert listing.status == 0 and listing.stdout, listing.stderr
    for file, name, kind, *_ in map(str.split, listing.stdout.splitlines()):
        module = modules[file.removesuffix(":")]
        if kind == "U":
            used.append((module, name))
        else:
            defined[name].append(module)
    libc = ctypes.CDLL(None)  # the library interposes some of its functions
    return {
        (module, nearest(module, defined[name]))
        for module, name in used
        if name in defined and not hasattr(libc, name)
    }


def is_allowed(user, used):
    allowed = [folder_of(user), *MAY_USE[folder_of(user)]]
    return used in allowed or folder_of(used) in allowed


def wrong_way(pairs):
    return sorted(f"{user} -> {used}" for user, used in pairs if not is_allowed(user, used))


def circle(pairs):
    """The modules of some circle, or an empty list."""
    graph = defaultdict(set)
    for user, used in pairs:
        graph[user] |= {used} - {user}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return []


def test_includes_point_down():
    assert wrong_way(includes()) == []


def test_references_point_down():
    def as_declared(user, used):
        """Other folders know each event from events.h, whichever file defines it."""
        is_event = folder_of(used) == "core/events" != folder_of(user)
        return user, "core/events/events" if is_event else used

    assert wrong_way({as_declared(*pair) for pair in references()}) == []


def test_no_circle_of_modules():
    assert circle(includes() | references()) == []


@pytest.mark.parametrize(
    "user, used",
    [
        ("core/model/blocks", "core/checks/access/races"),
        ("backends/cuda/memory", "core/strict/policy"),
        ("backends/cuda/memory", "core/events/transfers"),
        ("reports/formats/text", "core/model/blocks"),
    ],
)
def test_a_wrong_dependency_is_noticed(user, used):
    assert wrong_way({(user, used)}) == [f"{user} -> {used}"]
    assert set(circle({(user, used), (used, user)})) == {user, used}
