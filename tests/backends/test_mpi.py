"""Real MPI libraries: between two ranks, from Fortran, and beside a user's tool."""

import pytest
from harness import (
    BUILD,
    GOMP_STANDIN,
    LIBRARY,
    LONE_RANK,
    MPIRUN,
    built,
    check,
    line_of,
    lines,
    only,
    read_report,
    run,
)

PROGRAMS = BUILD / "tests/backends/programs"
HALOS = "tests/backends/programs/halos.c"
TOOL = PROGRAMS / "libcounting-tool.so"


def messages(report):
    return {row["manner"]: (row["copies"], row["bytes"]) for row in report["messages"]}


def on_two_ranks(folder, program, *arguments, preload=LIBRARY):
    options = f"SPACESAN_OPTIONS=mode=strict:json={folder}/%r.json"
    command = ["-n", 2, "env", f"LD_PRELOAD={preload}", options, built(PROGRAMS / program)]
    shared_memory = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}
    result = run(*MPIRUN, *command, *arguments, **GOMP_STANDIN, **shared_memory)
    result.reports = [read_report(folder / f"{rank}.json") for rank in range(2)]
    assert result.status == 0, result.stderr
    return result


def test_a_halo_exchange_is_quiet_and_unharmed(tmp_path):
    result = on_two_ranks(tmp_path, "halos")
    assert (result.stdout, result.alarms) == ("16\n", [])
    for report in result.reports:
        assert messages(report) == {"sent": (3, 3 << 17), "received": (3, 3 << 17)}
        assert report["totals"]["copies"] == 13  # messages are no copies


@pytest.mark.parametrize(
    "left_out, reason, text", [("from", "host", "MPI_Send"), ("to", "device", "target map(total)")]
)
def test_each_update_of_a_halo_is_missed(tmp_path, left_out, reason, text):
    for report in on_two_ranks(tmp_path, "halos", left_out).reports:
        found = [f for f in report["findings"] if f["kind"] == "stale-data"]
        assert {finding["reason"] for finding in found} == {reason}
        assert [line_of(HALOS, text)] in [lines(finding, "halos.c") for finding in found]


@pytest.mark.parametrize(
    "program, preload",
    [("halos", f"{LIBRARY} {TOOL}"), ("halos", f"{TOOL} {LIBRARY}"), ("halos-with-tool", LIBRARY)],
    ids=["after-us", "before-us", "linked-in"],
)
def test_a_users_tool_sees_each_call_and_so_do_we_once(tmp_path, program, preload):
    result = on_two_ranks(tmp_path, program, preload=preload)
    assert result.stderr.count("the tool saw 3 sends") == 2
    assert [messages(report)["sent"] for report in result.reports] == [(3, 3 << 17)] * 2


@pytest.mark.parametrize("binding", ["header", "module", "f08"])
@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_fortrans_calls_are_seen(mpi, binding):
    program, environment = built(PROGRAMS / f"{mpi}-{binding}"), GOMP_STANDIN | LONE_RANK
    fixed = check(program, "fixed", options="mode=strict", **environment)
    assert (fixed.stdout, fixed.alarms) == ("100\n", []), fixed.stderr
    assert messages(fixed.report) == {"sent": (2, 808), "received": (2, 808)}
    finding = only(check(program, options="mode=strict", **environment).alarms, "stale-data")
    send = line_of("tests/backends/programs/bindings.F90", "call MPI_Send")
    assert (finding["label"], finding["calls"]["at"]) == ("edge", "MPI_Send")
    assert lines(finding, "bindings.F90")[0] == send


def test_no_mpi_is_linked_and_none_seems_to_be_there():
    assert "mpi" not in run("ldd", LIBRARY).stdout
    exported = run("nm", "-D", "--defined-only", LIBRARY).stdout.split()
    assert "MPI_Send" in exported
    assert not {"MPI_Init", "MPI_Initialized", "MPI_Comm_rank"} & set(exported)
