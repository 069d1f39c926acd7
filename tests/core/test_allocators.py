"""Leaks, in processes whose malloc is not glibc's or only seems not to be."""

import pytest
from harness import (
    BUILD,
    CUDA_STANDIN,
    PYTHONS,
    SOURCE,
    built,
    check,
    compile_workload,
    kinds,
    library_after,
    only,
    read_report,
    run,
    spacesan,
    unharmed,
)

PROGRAMS = BUILD / "tests/core/programs"
SCENARIOS = BUILD / "tests/scenarios"
FAR_INSIDE = [SCENARIOS / "standin-linked", "global_holds_a_block_far_inside_an_object"]
POINTS_INSIDE = [SCENARIOS / "standin-linked", "global_points_into_the_object_that_holds_a_block"]
OTHERS = ["libjemalloc.so.2", "libtcmalloc_minimal.so.4"]  # the second exports glibc's names
UNKNOWN = str(PROGRAMS / "libheaderless_malloc.so")


def test_a_block_that_may_be_held_is_no_error_and_the_report_says_why():
    result = check(*FAR_INSIDE, "fixed", LD_PRELOAD=UNKNOWN, **CUDA_STANDIN)
    assert not result.alarms and only(result.findings, "held-at-exit")["reason"] == "malloc"
    assert "perhaps leaked" in result.stderr and not result.report["complete"]


@pytest.mark.parametrize("malloc", [*OTHERS, UNKNOWN])
@pytest.mark.parametrize(
    "scenario, status",
    [
        ("leak_in_every_step", 9),
        ("event_leaked_in_every_step", 9),
        ("event_leaked_in_every_unrolled_step", 9),
        ("leak_in_every_step fixed", 0),
        ("event_leaked_in_every_unrolled_step fixed", 0),
        ("global_list_holds_its_blocks", 0),
        ("one_stream_left_over", 0),
    ],
)
def test_the_gate_fails_only_where_a_leak_is_or_may_be(malloc, scenario, status):
    command = [SCENARIOS / "standin-linked", *scenario.split()]
    result = check(*command, options="error_exitcode=9", LD_PRELOAD=malloc, **CUDA_STANDIN)
    assert result.status == status, result.stderr
    assert bool(result.alarms) == (status and malloc != UNKNOWN), result.stderr


def gate(*flags, scenario):
    command = [SCENARIOS / "standin-linked", scenario]
    return spacesan("run", "--error-exitcode=9", *flags, *command, LD_PRELOAD=UNKNOWN)


@pytest.mark.parametrize(
    "scenario, rule, status",
    [
        ("leak_in_every_step", "leak:leak_in_every_step", 0),
        ("leak_in_every_step", "held-at-exit:leak_in_every_step", 0),
        ("leak_in_every_step", "leak:elsewhere", 9),
        ("leak_in_every_step", "resource-leak:leak_in_every_step", 9),
        ("event_leaked_in_every_step", "resource-leak:event_leaked", 0),
        ("event_leaked_in_every_step", "leak:event_leaked", 9),
    ],
)
def test_a_suppression_of_the_leak_lets_the_gate_pass(tmp_path, scenario, rule, status):
    (tmp_path / "rules").write_text(rule)
    result = gate("--suppressions", tmp_path / "rules", scenario=scenario)
    assert result.status == status, result.stderr
    assert ("leaks cannot be proved" in result.stderr) == bool(status)


def test_suppressions_are_generated_for_what_may_be_a_leak(tmp_path):
    rules = tmp_path / "rules"
    assert gate("--gen-suppressions", rules, scenario="leak_in_every_step").status == 9
    assert "\nleak:" in rules.read_text()
    assert gate("--suppressions", rules, scenario="leak_in_every_step").status == 0


@pytest.mark.parametrize(
    "scenario, notices", [("one_stream_left_over", 0), ("leak_in_every_step", 1)]
)
def test_a_merge_doubts_only_what_one_of_its_processes_did(tmp_path, scenario, notices):
    for name in "ab":
        gate("--json", tmp_path / f"{name}.json", scenario=scenario)
    result = spacesan("merge", "--error-exitcode=9", tmp_path, "--json", tmp_path / "merged")
    report = read_report(tmp_path / "merged")
    assert (result.status, len(report["notices"])) == (9 * notices, notices), result.stderr


@pytest.mark.parametrize("keeper", ["pool", "globals"])
@pytest.mark.parametrize("twin, status", [(["drop"], 9), ([], 0)])
def test_what_is_kept_on_purpose_neither_fails_the_gate_nor_hides_a_leak(keeper, twin, status):
    command = [PROGRAMS / "keepers", keeper, *twin]
    result = check(*command, options="error_exitcode=9", LD_PRELOAD=UNKNOWN, **CUDA_STANDIN)
    assert (result.status, result.alarms) == (status, []), result.stderr


@pytest.mark.parametrize("twin, alarms", [([], ["leak"]), (["fixed"], [])])
def test_a_leak_that_needs_no_search_is_still_an_error(twin, alarms):
    command = [built(SCENARIOS / "openmp-clang"), "mapping_enters_twice_and_leaves_once", *twin]
    result = check(*command, LD_PRELOAD=UNKNOWN)
    assert kinds(result.alarms) == alarms and result.report["complete"], result.stderr


def check_under(sanitizer, *command):
    more = CUDA_STANDIN | {"LSAN_OPTIONS": "detect_leaks=0"}
    return check(*command, library=library_after(sanitizer), **more)


@pytest.mark.parametrize("sanitizer", ["asan", "tsan"])
@pytest.mark.parametrize("scenario", [FAR_INSIDE, POINTS_INSIDE], ids=["start", "middle"])
@pytest.mark.parametrize("twin, alarms", [([], ["leak"]), (["fixed"], [])])
def test_a_sanitizers_malloc_gives_a_full_verdict(sanitizer, scenario, twin, alarms):
    result = check_under(sanitizer, *scenario, *twin)
    assert kinds(result.alarms) == alarms and result.report["complete"], result.stderr


def test_leaksanitizer_is_not_asked_about_stray_addresses():
    result = check_under("lsan", *FAR_INSIDE, "fixed")
    assert (result.status, result.alarms) == (0, []), result.stderr


@pytest.mark.parametrize("action, alarms", [("leak=100", ["leak"]), ("upload=64", [])])
def test_a_program_that_moves_mallocs_address_still_has_glibcs(tmp_path, action, alarms):
    taken = "#include <stdlib.h>\nvoid *address_of_malloc(void) { return malloc; }\n"
    program = compile_workload(tmp_path, "-fno-pie", "-no-pie", preamble=taken)
    result = check(program, action, **CUDA_STANDIN)
    assert kinds(result.alarms) == alarms and result.report["complete"], result.stderr


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("fate, kind", [("kept", "held-at-exit"), ("dropped", "leak")])
def test_a_python_object_holds_a_block_until_it_is_freed(tmp_path, python, fate, kind):
    (tmp_path / "extension.c").write_text("void *cache;\n")
    assert run("cc", "-shared", "-fPIC", "extension.c", cwd=tmp_path).status == 0
    result = unharmed(python, SOURCE / "tests/core/programs/extension.py", tmp_path / "a.out", fate)
    assert kinds(result.findings) == [kind], result.stderr


@pytest.mark.parametrize("twin, alarms", [([], ["leak"]), (["fixed"], [])])
def test_slabs_that_jemalloc_has_taken_back_do_not_stop_the_search(twin, alarms):
    command = [built(PROGRAMS / "workers-clang"), "lost-in-ended-thread", *twin]
    result = check(*command, LD_PRELOAD="libjemalloc.so.2")
    assert kinds(result.alarms) == alarms and result.report["complete"], result.stderr


@pytest.mark.parametrize(
    "scenario, alarms", [("freed_by_a_late_destructor", []), ("leak_in_every_step", ["leak"])]
)
def test_the_fill_of_freed_memory_does_not_make_a_live_object_look_free(scenario, alarms):
    filling = {"MALLOC_PERTURB_": 165, "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    result = check(SCENARIOS / "standin-linked", scenario, **filling, **CUDA_STANDIN)
    assert kinds(result.alarms) == alarms, result.stderr
