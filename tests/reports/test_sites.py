"""diff and generated suppressions know a site by the user's functions: no more, and no less."""

import copy
import json

import pytest
from harness import BUILD, COMMAND, WORKLOAD, compile_workload, run, spacesan, stored

PROGRAMS = BUILD / "tests/reports/programs"
SITES = PROGRAMS / "call_sites"
STARTER = PROGRAMS / "starter"
DIFFERENT = ["read write", "coarse fine", "float double", "whole real", "step halo", "main read"]
SAME = ["read read", "first-thread second-thread", "first-lambda second-lambda"]
PAIRS = [(*pair.split(), pair in SAME) for pair in DIFFERENT + SAME]


def diff(old, new):
    changes = old.parent / "changes"
    status = run(COMMAND, "diff", "--error-exitcode=9", "--json", changes, old, new).status
    return status, json.loads(changes.read_text())


@pytest.mark.parametrize("old, new, is_same", PAIRS)
def test_diff(tmp_path, old, new, is_same):
    status, changes = diff(
        stored(tmp_path / "old", old, program=SITES), stored(tmp_path / "new", new, program=SITES)
    )
    expected = (0, 0, 0) if is_same else (9, 1, 1)
    assert (status, len(changes["new"]), len(changes["fixed"])) == expected


@pytest.mark.parametrize("old, new, is_same", PAIRS)
def test_generated_suppression(tmp_path, old, new, is_same):
    spacesan("run", "--gen-suppressions", tmp_path / "rules", SITES, old)
    result = spacesan("run", "--error-exitcode=9", "--suppressions", tmp_path / "rules", SITES, new)
    assert result.status == (0 if is_same else 9)


@pytest.mark.parametrize("flags", [["-s"], ["-s", "-rdynamic"]])
@pytest.mark.parametrize("new, status", [("leak=8", 0), ("halo=8", 9)])
def test_generated_suppression_of_a_stripped_program(tmp_path, flags, new, status):
    bare, rules = compile_workload(tmp_path, *flags), tmp_path / "rules"
    spacesan("run", "--gen-suppressions", rules, bare, "leak=8")
    result = spacesan("run", "--error-exitcode=9", "--suppressions", rules, bare, new)
    assert result.status == status


@pytest.mark.parametrize("shift", [-1, 1])
def test_diff_names_the_new_one_of_two_like_leaks_in_a_function(tmp_path, shift):
    old = stored(tmp_path / "old", "leak=8")
    report = json.loads(old.read_text())
    added = copy.deepcopy(report["findings"][0])
    added["stacks"]["at"][0]["line"] += shift
    report["findings"].insert(shift > 0, added)
    (tmp_path / "new").write_text(json.dumps(report))
    assert [each["stacks"] for each in diff(old, tmp_path / "new")[1]["new"]] == [added["stacks"]]


@pytest.mark.parametrize("label, status", [("grid[0:count[1]]", 0), ("halo[0:n]", 9)])
def test_the_bounds_of_a_section_are_no_part_of_a_site(tmp_path, label, status):
    old = stored(tmp_path / "old", "label=grid[0:n]", "leak=8")
    assert diff(old, stored(tmp_path / "new", f"label={label}", "leak=8"))[0] == status


def test_nothing_is_fixed_by_a_run_that_did_nothing(tmp_path):
    status, changes = diff(stored(tmp_path / "old", "leak=8"), stored(tmp_path / "new"))
    assert (status, changes["fixed"], len(changes["unchecked"])) == (9, [], 1)


@pytest.mark.parametrize("before, fate", [("hold", "unchecked"), ("use", "fixed")])
def test_a_leak_is_not_fixed_by_an_exec_that_cuts_its_block_short(tmp_path, before, fate):
    old, new = (
        stored(tmp_path / action, action, "execvp", "true", program=STARTER)
        for action in ("leak", before)
    )
    assert [finding["kind"] for finding in diff(old, new)[1][fate]] == ["leak"]


@pytest.mark.parametrize("hashes, uploads, fate", [(0, 30, "unchecked"), (1, 1, "fixed")])
def test_advice_is_fixed_only_if_it_was_looked_for(tmp_path, hashes, uploads, fate):
    for name, is_on, count in [("old", 1, 30), ("new", hashes, uploads)]:
        flags = [f"--content-hashes={is_on}", "--json", tmp_path / name]
        spacesan("run", *flags, WORKLOAD, *["upload=4000000"] * count)
    status, changes = diff(tmp_path / "old", tmp_path / "new")
    assert "duplicate-copy" in [finding["kind"] for finding in changes[fate]]
    assert status == (9 if fate == "unchecked" else 0)


@pytest.mark.parametrize(
    "old, new, fate",
    [
        ("$W upload=8 leak=8; true", "$W upload=8; true", "fixed"),
        ("$W upload=8 leak=8; true", "$W upload=8; exit 1", "unchecked"),
        ("$W upload=8; $W upload=8 leak=8", "$W upload=8; $W upload=8 status=3; true", "unchecked"),
        ("$W upload=8 status=3; $W leak=8", "$W upload=8 status=3; $W upload=8", "fixed"),
    ],
)
def test_nothing_is_fixed_by_a_process_that_gave_up(tmp_path, old, new, fate):
    old = stored(tmp_path / "old", "-c", old, program="sh", W=WORKLOAD)
    _, changes = diff(old, stored(tmp_path / "new", "-c", new, program="sh", W=WORKLOAD))
    assert [finding["kind"] for finding in changes[fate]] == ["leak"]
    assert ("checked less" in str(changes["regressions"])) == (fate == "unchecked")


def test_nothing_is_fixed_by_a_suppression(tmp_path):
    (tmp_path / "rules").write_text("leak:leak_halo")
    old = stored(tmp_path / "old", "leak=8", "halo=9")
    new = stored(tmp_path / "new", "halo=9", SPACESAN_OPTIONS=f"suppressions={tmp_path}/rules")
    status, changes = diff(old, new)
    assert [[f["bytes"] for f in changes[fate]] for fate in ("fixed", "unchecked")] == [[8], [9]]
    assert status == 0
