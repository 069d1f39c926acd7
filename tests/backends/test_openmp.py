"""What spacesan makes of OpenMP's constructs, and of OpenACC's."""

import json

import pytest
from harness import BUILD, COMMAND, GOMP_STANDIN, built, check, kinds, line_of, lines, only, run

PROGRAMS = BUILD / "tests/backends/programs"
BOTH_COMPILERS = pytest.mark.parametrize("name", ["figures", "figures-gcc"])
# Fills all freed memory with a byte that makes glibc abort at the unlock of a mutex in it.
FILLING = {"MALLOC_PERTURB_": 192, "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}


def figures(name, which, **environment):
    return check(built(PROGRAMS / name), which, **GOMP_STANDIN, **environment)


def test_no_hook_waits_for_the_loader():
    result = check(built(PROGRAMS / "waiting-host"), PROGRAMS / "waiting-plugin", timeout=60)
    assert (result.status, result.alarms) == (0, [])
    assert result.report["totals"]["allocations"] == 4


@pytest.mark.parametrize("binding", [{}, {"LD_BIND_NOW": 1}, {"LD_BIND_NOT": 1}], ids=str)
@pytest.mark.parametrize("options", ["mode=strict", "mode=strict:stale_data=0"])
def test_llvm_touches_no_freed_memory_when_strict_mode_unmaps(options, binding):
    result = check(built(PROGRAMS / "figures"), "two", options=options, **FILLING, **binding)
    assert (result.status, result.alarms) == (0, []), result.stderr
    assert "100% more had red zones" in result.stderr


def reloading(host, *defect, mode):
    command = [built(PROGRAMS / host), PROGRAMS / "reloading-plugin", *defect]
    native, result = run(*command), check(*command, options=f"mode={mode}", **FILLING)
    assert (result.status, result.stdout) == (0, native.stdout), result.stderr
    assert result.report["complete"]
    return result


@pytest.mark.parametrize("mode", ["watch", "strict"])
@pytest.mark.parametrize("host", ["reloading-host", "reloading-host-with-image"])
def test_a_plugin_that_offloads_is_loaded_again(host, mode):
    assert reloading(host, mode=mode).alarms == []


@pytest.mark.parametrize("mode", ["watch", "strict"])
def test_mappings_end_with_the_runtime_and_are_leaks(mode):
    (leak,) = reloading("reloading-host", "leak", mode=mode).alarms
    assert (leak["kind"], leak["label"], leak["count"]) == ("leak", "input", 3)
    source = "tests/backends/programs/reloading.c"
    assert lines(leak, "reloading.c")[0] == line_of(source, "enter data")


def test_llvm_is_checked_beside_a_libgomp_that_was_loaded_first():
    result = check(built(PROGRAMS / "figures"), "copy-to-device", LD_PRELOAD="libgomp.so.1")
    assert result.report["complete"] and result.report["totals"]["allocations"] == 1


def test_gccs_code_keeps_its_own_routines_beside_llvms_runtime():
    command = [built(PROGRAMS / "two-runtimes"), built(PROGRAMS / "reloading-plugin")]
    result = check(*command)
    assert run(*command).stdout == result.stdout == "0\n"
    assert "libgomp's omp_target routines are not checked" in result.stderr
    assert "libgomp" not in figures("figures", "copy-to-device", LD_PRELOAD="libgomp.so.1").stderr


def test_a_second_runtime_that_offloads_is_a_gap():
    result = check(built(PROGRAMS / "reloading-host-gcc"), built(PROGRAMS / "reloading-plugin"))
    assert (result.status, result.alarms) == (0, [])
    assert not result.report["complete"] and "only the first is checked" in result.stderr


def test_strict_mode_goes_on_in_the_next_runtime():
    (overrun,) = reloading("reloading-host", "overrun", mode="strict").alarms
    assert (overrun["kind"], overrun["count"]) == ("out-of-bounds", 3)


@pytest.mark.parametrize(
    "name, environment",
    [("figures", {"OMP_TARGET_OFFLOAD": "disabled"}), ("figures-gcc", {})],
    ids=["disabled", "no-image"],
)
def test_a_region_on_the_host_is_no_gpu_use(name, environment):
    result = figures(name, "region", **environment)
    assert result.status == 0
    for report in result.reports:  # a process that uses no GPU need not write one
        assert not report["findings"] and not any(report["totals"].values())


@pytest.mark.parametrize("which, status", [("copy-to-host", 9), ("copy-to-device", 0)])
def test_a_copy_on_the_host_is_no_gpu_use(which, status):
    command = ["run", "--error-exitcode=9", "--require-gpu", built(PROGRAMS / "figures"), which]
    assert run(COMMAND, *command).status == status


def test_a_region_on_a_device_is_counted_but_its_copies_are_not_timed():
    result = figures("figures", "region")
    assert kinds(result.alarms) == ["device-accessed-host"]
    assert [row["nanoseconds"] for row in result.report["traffic"]] == [0, 0]


@BOTH_COMPILERS
def test_an_update_is_timed(name):
    rows = figures(name, "two").report["traffic"]
    assert {row["from"]: row["nanoseconds"] > 0 for row in rows} == {"host": False, "device": True}


@BOTH_COMPILERS
def test_only_a_pragma_that_runs_again_grows(name):
    at_once, in_steps = figures(name, "at-once"), figures(name, "in-steps")
    assert sum(leak["bytes"] for leak in at_once.alarms) == 24
    assert "keeps growing" not in at_once.stderr
    assert "keeps growing" in in_steps.stderr


def test_each_variable_has_its_share_of_the_peak():
    (memory,) = figures("figures", "two").report["memory"]
    holders = {site["label"]: site["bytes"] for site in memory["peak_holders"]}
    assert holders == {"grid": 1 << 18, "weights": 16}


@BOTH_COMPILERS
def test_a_data_construct_has_its_own_name(name):
    leak = only(figures(name, "in-steps").findings, "leak")
    (memory,) = figures(name, "two").report["memory"]
    assert leak["calls"]["at"] == "target enter data"
    assert {site["call"] for site in memory["peak_holders"]} == {"target data"}


def test_zero_copy_has_no_traffic_and_no_warning():
    result = check(built(PROGRAMS / "zero-copy"), HSA_XNACK=1)
    totals = result.report["totals"]
    assert (result.status, result.alarms) == (0, [])
    assert (totals["allocations"], totals["copies"], totals["launches"]) == (0, 0, 1)


def test_a_device_that_copies_is_not_taken_for_an_apu():
    result = figures("figures", "region", HSA_XNACK=1)
    assert kinds(result.alarms) == ["device-accessed-host"]
    assert result.report["totals"]["copies"] == 2


def test_openacc_is_a_gap():
    program = built(PROGRAMS / "openacc")
    result = check(program)
    assert (result.status, result.stdout) == (0, "81\n")
    assert not result.report["complete"] and "OpenACC" in result.stderr
    doctor = run(COMMAND, "doctor", program)
    assert doctor.status == 1 and "cannot be checked: it uses OpenACC" in doctor.stdout
    assert run(COMMAND, "doctor", built(PROGRAMS / "figures-gcc")).status == 0


@pytest.mark.parametrize("compiler", ["gfortran", "flang"])
def test_fortrans_variables_have_the_names_and_lines_of_the_source(compiler):
    program, source = built(PROGRAMS / f"fields-{compiler}"), "tests/backends/programs/fields.f90"
    fixed = check(program, "fixed", options="mode=strict", **GOMP_STANDIN)
    assert (fixed.stdout, fixed.alarms) == ("8192\n", []), fixed.stderr
    alarms = check(program, options="mode=strict", **GOMP_STANDIN).alarms
    stale, leak = only(alarms, "stale-data"), only(alarms, "leak")
    assert stale["label"] == "temperature"
    assert lines(stale, "fields.f90")[0] == line_of(source, "target map")
    assert sorted(leak["label"].split(", ")) == ["pressure", "temperature"]
    assert lines(leak, "fields.f90")[0] == line_of(source, "enter data")


@pytest.mark.parametrize("compiler", ["gfortran", "flang"])
def test_fortran_may_end_inside_a_data_region(compiler):
    result = check(built(PROGRAMS / f"fields-{compiler}"), "fixed", "early", **GOMP_STANDIN)
    assert result.alarms == [], result.stderr
    note = only(result.findings, "held-at-exit")
    assert (note["label"], note["reason"]) == ("pressure", "construct")
    assert set(note["calls"].values()) == {"target data"}


def test_one_pragmas_variables_are_suppressed_and_compared_one_by_one(tmp_path):
    program = built(PROGRAMS / "fields-gfortran")
    rules, both, one = tmp_path / "rules", tmp_path / "both.json", tmp_path / "one.json"

    def leaks(path, *flags):
        run(COMMAND, "run", "--json", path, *flags, program, **GOMP_STANDIN)
        return [finding["label"] for finding in json.loads(path.read_text())["findings"]]

    assert len(leaks(both, "--gen-suppressions", rules)) == 1
    assert leaks(one, "--suppressions", rules) == []
    assert run(COMMAND, "report", "--error-exitcode=9", "--suppressions", rules, both).status == 0
    rules.write_text("leak:^pressure$\n")
    assert run(COMMAND, "report", "--error-exitcode=9", "--suppressions", rules, both).status == 9
    assert leaks(one, "--suppressions", rules) == ["temperature"]
    assert run(COMMAND, "diff", "--error-exitcode=9", both, one).status == 0


def test_a_region_has_pointers_and_no_arguments():
    result = figures("figures", "region")
    assert 'the pointer "' in result.stderr and "argument" not in result.stderr
    assert "remedy: map what the pointer points to" in result.stderr


def test_the_remedy_for_a_halo_does_not_overwrite_the_devices_results():
    result = figures("figures", "halo", options="mode=strict")
    assert "remedy: add target update to(only the changed part of grid)" in result.stderr


@pytest.mark.parametrize(
    "scenario, kind",
    [
        ("update_to_is_missing_before_a_change_in_place", "stale-data"),
        ("from_stands_for_tofrom_with_integers", "uninitialized-read"),
    ],
)
def test_what_only_a_missing_source_could_settle_is_a_note(tmp_path, scenario, kind):
    program = tmp_path / "moved"
    built_here = built(BUILD / "tests/scenarios/openmp-clang").read_bytes()
    program.write_bytes(built_here.replace(b"tests/scenarios", b"tests/elsewhere"))
    program.chmod(0o755)
    result = check(program, scenario, options="mode=strict")
    assert result.alarms == [] and only(result.findings, kind)["severity"] == "note"
    assert f"NOTE {kind}: unconfirmed: " in result.stderr and "keep the source" in result.stderr
    assert check(program, scenario, "fixed", options="mode=strict").findings == []
