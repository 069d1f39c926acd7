"""The spacesan command, also from an installed tree that has been moved."""

import json
import re
import shutil

import pytest
from harness import BUILD, COMMAND, CUDA_STANDIN, ENDINGS, LIBRARY, SOURCE, built, read_report, run


def test_run_keeps_the_status_and_takes_flags(tmp_path):
    path = tmp_path / "a b:c.json"
    result = run(
        COMMAND, "run", "--json", path, "--stack-depth=20", "--", ENDINGS, "return", **CUDA_STANDIN
    )
    assert result.status == 3
    assert run(COMMAND, "report", path).stdout == result.stderr.split("\n", 1)[1]


def test_run_keeps_an_existing_preload():
    result = run(COMMAND, "run", "printenv", "LD_PRELOAD", LD_PRELOAD="libm.so.6")
    assert result.stdout == f"libm.so.6:{LIBRARY}\n"


@pytest.mark.parametrize(
    "flags, variable, cause",
    [
        ("--jsn x", "", "the nearest is 'json'"),
        ("--mode=wach", "", "the nearest is 'watch'"),
        ("--error-exitcode=one", "", "takes 0..255"),
        ("--json --fence", "", "--json needs a value"),
        ("", "error_exitcod=1", "the nearest is 'error_exitcode'"),
    ],
)
def test_a_mistake_stops_run_before_it_starts(flags, variable, cause):
    result = run(COMMAND, "run", *flags.split(), "echo", "ran", SPACESAN_OPTIONS=variable)
    assert (result.status, result.stdout) == (2, "") and cause in result.stderr


def test_run_of_a_missing_program():
    result = run(COMMAND, "run", "/no/such/program")
    assert result.status == 127 and "/no/such/program" in result.stderr


@pytest.mark.parametrize(
    "text, cause",
    [
        ('{"schema": 1, "findings": [', "cut short"),
        ("hello", "not JSON"),
        ('{"name": "other"}', "neither a record nor a report"),
        ('{"schema": 99}', "newer spacesan"),
    ],
)
@pytest.mark.parametrize("words", ["report file", "merge file", "diff file file"])
def test_what_is_wrong_with_a_file_is_named(tmp_path, words, text, cause):
    (tmp_path / "file").write_text(text)
    result = run(COMMAND, *words.split(), cwd=tmp_path)
    assert result.status == 2 and cause in result.stderr


def long_report():
    """A long file is parsed in parts, and so is the long finding in this one."""
    rows = [{"é": [n, {"n": 'a "]},'}]} for n in range(5000)]
    findings = [{"kind": "novel", "severity": "note", "label": str(n)} for n in range(2000)]
    findings[7]["later_rows"] = rows
    return {"findings": findings, "later": {"rows": [rows, []]}, "totals": {}, "schema": 1}


@pytest.mark.parametrize("indent", [None, 1])
def test_a_long_file_is_read_whole(tmp_path, indent):
    report = long_report()
    (tmp_path / "in").write_text(json.dumps(report, indent=indent))
    run(COMMAND, "report", "--json", "out", "in", cwd=tmp_path)
    out = json.loads((tmp_path / "out").read_text())
    assert [f["label"] for f in out["findings"]] == [f["label"] for f in report["findings"]]
    assert out["findings"][7]["later_rows"] == report["findings"][7]["later_rows"]
    assert out["later"] == report["later"]


@pytest.mark.parametrize(
    "sound, damaged, cause",
    [
        ('"label": "1500"', '"label": 1500', "damaged: findings[1500].label is not a text"),
        ('"label": "1500"', '"label": ?', "not JSON: line {line},"),
        ('"1500"\n},', '"1500"} 7,', "not JSON: line {line},"),
        ('"1999"\n}', '"1999"},]', "not JSON: line {line},"),
        ('"1999"\n}', '"1999"}, "\\u0000{}"', "not JSON: line {line},"),
        ('"totals":', '"totals"', "not JSON: line {line},"),
        ('"totals":', "7:", "not JSON: line {line},"),
        ('"schema": 1\n}', '"schema": 1}} ', "not JSON: line {line},"),
        ('"schema": 1\n}', '"schema": 1', "cut short: it ends at line {line}"),
        ('"schema": 1\n}', '"sche', "cut short: it ends at line {line}"),
    ],
)
def test_damage_in_a_long_file_is_found(tmp_path, sound, damaged, cause):
    before, after = json.dumps(long_report(), indent=0).split(sound)
    (tmp_path / "file").write_text(before + damaged + after)
    result = run(COMMAND, "report", "file", cwd=tmp_path)
    assert result.status == 2 and cause.format(line=before.count("\n") + 1) in result.stderr


def test_a_long_record_takes_little_memory(tmp_path):
    """Parsed whole, or with a copy of the stack for each finding, it would take over 40 MiB."""
    stack = {"frames": [[address] for address in range(1000, 1100)]}
    leak = {"kind": "leak", "reason": "exit", "severity": "error", "count": 1, "bytes": 8}
    findings = [leak | {"stacks": {"at": stack, "allocated": stack}}] * 2000
    record = {"spacesan_record": 1, "totals": {}, "findings": findings}
    (tmp_path / "file").write_text(json.dumps(record))
    result = run("sh", "-c", f"ulimit -d 32768; {COMMAND} report file", cwd=tmp_path)
    assert "16000 bytes leaked in 2000 blocks" in result.stdout, result.stderr


def test_a_stored_report_of_schema_1_opens():
    stored = SOURCE / "tests/fixtures/schema-1.json"
    text = run(COMMAND, "report", stored).stdout
    findings = json.loads(stored.read_text())["findings"]
    assert findings and all(finding["message"] in text for finding in findings)


@pytest.mark.parametrize("name", ["release-0.1.json", "release-0.1.record"])
def test_the_files_of_the_first_release_open_whole(tmp_path, name):
    stored = SOURCE / "tests/fixtures" / name
    original = json.loads((SOURCE / "tests/fixtures/release-0.1.json").read_text())

    def facts(report):
        findings = sorted((f["kind"], f["count"], f.get("bytes")) for f in report["findings"])
        peaks = [(usage["space"], usage["peak"]) for usage in report["memory"]]
        copied = [(row["from"], row["to"], row["bytes"]) for row in report["traffic"]]
        return findings, peaks, copied, report["totals"], report["complete"]

    for command in ("report", "merge"):
        result = run(COMMAND, command, "--error-exitcode=9", "--json", tmp_path / command, stored)
        assert result.status == 9 and facts(read_report(tmp_path / command)) == facts(original)
    same = run(COMMAND, "diff", "--error-exitcode=9", stored, stored)
    assert same.status == 0 and "0 new, 0 worse, 0 fixed" in same.stdout
    run(COMMAND, "run", "--json", tmp_path / "empty", "true")
    worse = run(COMMAND, "diff", "--error-exitcode=9", tmp_path / "empty", stored)
    assert worse.status == 9 and worse.stdout.count("NEW") >= 2


@pytest.mark.parametrize("name", ["run", "report", "merge", "diff", "doctor"])
def test_each_subcommand_has_help_and_a_place_in_the_man_page(name):
    result = run(COMMAND, name, "--help")
    assert result.status == 0 and result.stdout.startswith(f"Usage: spacesan {name} ")
    assert name in run(COMMAND, "--help").stdout
    assert f"spacesan {name}" in (SOURCE / "docs/spacesan.1").read_text()


def test_version():
    assert re.fullmatch(r"spacesan \d+\.\d+\.\d+\n", run(COMMAND, "--version").stdout)


@pytest.mark.parametrize("no_color, is_coloured", [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, is_coloured):
    command = f"{COMMAND} report {SOURCE}/tests/fixtures/schema-1.json"
    text = run("script", "-qc", command, "/dev/null", NO_COLOR=no_color, TERM="xterm").stdout
    assert "SUMMARY" in text and ("\x1b[" in text) == is_coloured


@pytest.mark.parametrize(
    "flags, mode, status, verdict",
    [
        ("-g", 0o755, 0, "can be checked, with source lines"),
        ("-s", 0o755, 0, "no debug information"),
        ("-static", 0o755, 1, "linked statically"),
        ("-g", 0o4755, 1, "setuid"),
    ],
)
def test_doctor(tmp_path, flags, mode, status, verdict):
    (tmp_path / "app.c").write_text("int main(void) { return 0; }")
    run("cc", flags, "app.c", cwd=tmp_path)
    (tmp_path / "a.out").chmod(mode)
    result = run(COMMAND, "doctor", tmp_path / "a.out", **CUDA_STANDIN)
    assert (
        result.status == status and verdict in result.stdout and "GPU 1: Stand-in" in result.stdout
    )


def test_doctor_misses_the_rewriter(tmp_path):
    shutil.copy(LIBRARY, tmp_path)
    doctor = [shutil.copy(COMMAND, tmp_path), "doctor", built(BUILD / "tests/scenarios/inside")]
    said = run(*doctor, **CUDA_STANDIN).stdout
    assert "libspacesan-rewriter.so is missing" in said and "can look inside" not in said
    shutil.copy(LIBRARY.with_name("libspacesan-rewriter.so"), tmp_path)
    said = run(*doctor, **CUDA_STANDIN).stdout
    assert "is missing" not in said and "can look inside" in said


def test_the_reference_page_lists_the_option_table():
    listed = run("true", LD_PRELOAD=LIBRARY, SPACESAN_OPTIONS="help=1").stderr.split("\n", 1)[1]
    assert listed in run(COMMAND, "run", "--help").stdout
    page = (SOURCE / "docs/options.md").read_text()
    assert re.search(r"```text\n(.*?)```", page, re.S)[1] == listed


def test_an_installed_tree_can_be_moved(tmp_path):
    installed = run(
        "meson", "install", "--no-rebuild", "-C", BUILD, "--destdir", tmp_path / "stage"
    )
    assert installed.status == 0, installed.stdout
    (command,) = (tmp_path / "stage").glob("**/bin/spacesan")
    moved = command.parent.parent.rename(tmp_path / "new place")
    result = run(moved / "bin/spacesan", "run", ENDINGS, "return", **CUDA_STANDIN)
    assert "endings.c:" in result.stderr
    script = f"LD_LIBRARY_PATH={CUDA_STANDIN['LD_LIBRARY_PATH']} {ENDINGS} return"
    result = run(moved / "bin/spacesan", "run", "sh", "-c", script)
    assert "endings.c:" in result.stderr and "ld.so" not in result.stderr
