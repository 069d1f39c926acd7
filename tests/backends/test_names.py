"""Reports speak in the program's own names: Kokkos labels, ranges, Python lines and spacesan.h."""

import sys

import pytest
from harness import (
    BUILD,
    CUDA_STANDIN,
    PYTHONS,
    SOURCE,
    WORKLOAD,
    built,
    check,
    kinds,
    line_of,
    lines,
    only,
    read_report,
    run,
    unharmed,
)

PROGRAMS = BUILD / "tests/backends/programs"
TOOLS = PROGRAMS / "libtools.so"


def test_kokkos_program_is_quiet():
    result = unharmed(built(PROGRAMS / "kokkos"))
    assert (result.status, result.stderr, result.reports) == (0, "", [])


@pytest.mark.parametrize(
    "defect, label, count, text",
    [("leak", "scratch", 10, 'new Field("scratch"'), ("outlives", "survivor", 1, '"survivor"')],
)
def test_view_that_outlives_finalize_is_named(defect, label, count, text):
    leak = only(check(built(PROGRAMS / "kokkos"), defect).findings, "leak")
    assert (leak["label"], leak["count"]) == (label, count)
    assert leak["stacks"]["at"][0]["line"] == line_of("tests/backends/programs/kokkos.cpp", text)
    assert leak.get("range") == ("time loop" if defect == "leak" else None)


def test_a_users_kokkos_tool_still_runs():
    result = unharmed(built(PROGRAMS / "kokkos"), "leak", KOKKOS_PROFILE_LIBRARY=TOOLS)
    assert "tool: temperature in Host" in result.stdout
    assert only(result.findings, "leak")["label"] == "scratch"


@pytest.mark.parametrize(
    "api, profiler", [("roctx", {}), ("nvtx", {}), ("nvtx", {"NVTX_INJECTION64_PATH": TOOLS})]
)
def test_ranges_are_context(api, profiler):
    result = unharmed(built(PROGRAMS / f"ranges-{api}"), **profiler)
    assert {f["bytes"]: f.get("range") for f in result.findings} == {100: "solve/halo", 200: None}
    assert [site["range"] for site in result.report["traffic_sites"]] == ["solve"]
    assert ("tool: range halo" in result.stdout) == (api == "roctx" or bool(profiler))


@pytest.mark.parametrize("python", PYTHONS)
def test_python_lines(python):
    source = "tests/programs/leaks.py"
    seen = {
        (f["stacks"]["at"][1]["function"], *lines(f, "leaks.py")[:2], f["bytes"] // f["count"])
        for f in unharmed(python, SOURCE / source).findings
    }
    assert seen == {
        (function, line_of(source, "cuMemAlloc"), line_of(source, f"allocate({size})"), size)
        for function, size in [("größe", 100), ("größe", 200), ("in_thread", 7)]
    }


def test_columns_line_up_after_a_name_that_is_not_ascii():
    stderr = unharmed(sys.executable, SOURCE / "tests/programs/leaks.py").stderr
    rows = [row for row in stderr.split("\n\n")[0].splitlines() if "leaks.py:" in row]
    assert any("größe" in row for row in rows) and len(rows) > 1
    assert len({row.index("leaks.py:") for row in rows}) == 1, stderr


def test_prefetches_are_counted_apart():
    report = unharmed(WORKLOAD, "prefetch=4096").report
    (row,) = report["prefetches"]
    assert (row["to"], row["bytes"], report["totals"]["copies"]) == ("device", 4096, 0)


def test_records_and_configuration_are_printed():
    text = unharmed(WORKLOAD, "label=pressure", "leak=1000", "list").stderr
    assert '+ 1000 "pressure" on GPU 0, made by' in text and "GPU 1: Stand-in" in text


def test_a_report_on_request_shows_the_state_then(tmp_path):
    result = unharmed(WORKLOAD, "leak=10", "free-twice", f"report={tmp_path}/now.json", "halo=20")
    early = read_report(tmp_path / "now.json")
    assert (early["summary"]["errors"], early["memory"][0]["at_exit"]) == (1, 10)
    assert kinds(result.alarms) == ["double-free", "leak", "leak"]


@pytest.mark.parametrize("compiler, language", [("cc", "c"), ("c++", "c++")])
def test_the_header_needs_no_linking_and_raises_no_warning(tmp_path, compiler, language):
    (tmp_path / "user").write_text(
        "#include <spacesan.h>\nint main(void) { return spacesan_is_active(); }\n"
    )
    flags = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-I", SOURCE / "backends/api"]
    compiled = run(compiler, *flags, "-x", language, "user", cwd=tmp_path)
    assert compiled.status == 0, compiled.stderr
    assert (run(tmp_path / "a.out").status, check(tmp_path / "a.out").status) == (0, 1)


def test_the_googletest_example(tmp_path):
    source = SOURCE / "examples/googletest/buffers_test.cpp"
    flags = ["-g", "-I", SOURCE / "backends/api", "-lgtest_main", "-lgtest"]
    compiled = run("c++", source, *flags, cwd=tmp_path)
    assert compiled.status == 0, compiled.stderr
    result = check(tmp_path / "a.out", **CUDA_STANDIN)
    assert "2 tests." in result.stdout and "FAILED  ] Buffers.ForgetsItsBuffer" in result.stdout
    assert only(result.alarms, "leak")["range"] == "ForgetsItsBuffer"
