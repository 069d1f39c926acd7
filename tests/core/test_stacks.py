"""Each stack is its own call's, and keeps its names whatever becomes of the files."""

import os
import shutil

import pytest
from harness import BUILD, CUDA_STANDIN, check, only, read_report, run, spacesan, unharmed

PROGRAMS = BUILD / "tests/core/programs"
ODD_FRAMES = PROGRAMS / "odd_frames"
HOST = PROGRAMS / "plugin_host"
LOST = 4321


def functions(finding):
    return [frame.get("function") for frame in finding["stacks"]["at"]]


@pytest.mark.parametrize("frame", ["array", "alloca", "realignment"])
def test_a_frame_of_varying_size_does_not_borrow_another_callers_stack(frame):
    leak = only(unharmed(ODD_FRAMES, frame).alarms, "leak")
    assert functions(leak) == ["allocate", f"with_{frame}", "careless", "vary", "main"]
    assert leak["count"] == 16


def test_a_stack_leads_out_of_a_signal_handler():
    (finding,) = unharmed(ODD_FRAMES, "handler").findings
    names = functions(finding)
    assert names[:2] == ["allocate", "in_handler"] and names[-2:] == ["interrupted", "main"]


def test_a_fibers_stack_ends_with_the_fiber():
    (finding,) = unharmed(ODD_FRAMES, "fiber").findings
    assert functions(finding) == ["allocate", "in_fiber"]


def test_unwinding_touches_no_descriptor():
    result = unharmed(ODD_FRAMES, "descriptors")
    assert (result.stdout, result.findings) == ("0\n", [])


def test_a_live_thread_costs_little_memory():
    native, checked = (how(ODD_FRAMES, "threads", **CUDA_STANDIN) for how in (run, check))
    assert int(checked.stdout) - int(native.stdout) < 100  # KiB


def test_a_new_site_does_not_wait_for_the_loader():
    (finding,) = unharmed(ODD_FRAMES, "loader").findings
    assert functions(finding) == ["allocate", "with_alloca", "at_new_site"]


def test_leaks_keep_their_device():
    leaks = unharmed(ODD_FRAMES, "devices").alarms
    assert {(f["subject"]["device"], f["bytes"]) for f in leaks} == {(0, LOST), (1, 2 * LOST)}


def test_a_suppression_covers_thousands_of_stacks(tmp_path):
    (tmp_path / "rules").write_text("leak:^branch$")
    flags = ["--error-exitcode=9", "--suppressions", tmp_path / "rules"]
    assert spacesan("run", *flags, ODD_FRAMES, "sites", 13).status == 0
    assert spacesan("run", *flags, ODD_FRAMES, "devices").status == 9


def plugin(folder, name, *flags):
    """All have the same layout, so each is loaded where the last one was."""
    (folder / f"{name}.c").write_text(
        f"static void {name}(void (*call)(void)) {{ call(); }}\n"
        f"void enter(void (*call)(void)) {{ {name}(call); }}\n"
    )
    compiled = run("cc", "-g", "-shared", "-fPIC", *flags, f"{name}.c", "-o", name, cwd=folder)
    assert compiled.status == 0, compiled.stderr


def losers(findings):
    return {finding["bytes"]: functions(finding)[1] for finding in findings}


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize(
    "change, second",
    [("true", "new"), ("rm old", "new"), ("mv new old", "old"), ("cp new old", "old")],
)
def test_a_plugin_that_is_replaced_keeps_its_names(tmp_path, build_id, change, second):
    for name in ("old", "new"):
        plugin(tmp_path, name, f"-Wl,--build-id={build_id}")
    first = ["load=./old", *["use"] * 5, "use=10", "unload", f"shell={change}"]
    result = check(HOST, *first, f"load=./{second}", "use=20", cwd=tmp_path, **CUDA_STANDIN)
    assert losers(result.alarms) == {10: "old", 20: "new"}
    assert len(set(result.stdout.split())) == 1, "the two were not at one address"


def test_a_plugin_that_is_deleted_while_it_is_loaded_keeps_its_names(tmp_path):
    plugin(tmp_path, "gone")
    result = check(HOST, "load=./gone", "use=10", "shell=rm gone", cwd=tmp_path, **CUDA_STANDIN)
    assert losers(result.alarms) == {10: "gone"}


@pytest.mark.parametrize("afterwards", ["rm app", f"cp {HOST} app"], ids=["removed", "rebuilt"])
def test_a_program_that_its_script_replaces_keeps_its_names(tmp_path, afterwards):
    shutil.copy(ODD_FRAMES, tmp_path / "app")
    (tmp_path / "scratch").mkdir()
    script = f"./app devices; {afterwards}"
    spacesan("run", "--json=report", "sh", "-c", script, cwd=tmp_path, TMPDIR=tmp_path / "scratch")
    assert functions(read_report(tmp_path / "report")["findings"][0])[0] == "allocate"
    assert not list((tmp_path / "scratch").iterdir())


def test_a_folder_whose_name_is_not_utf8(tmp_path):
    folder = tmp_path / os.fsdecode(b"gr\xfcn")
    folder.mkdir()
    plugin(folder, "abroad")
    spacesan("run", "--html=%p.html", HOST, "load=./abroad", "use=10", cwd=folder)
    (page,) = folder.glob("*.html")
    assert "abroad.c:1" in page.read_text()
