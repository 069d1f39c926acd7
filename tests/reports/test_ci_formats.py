"""SARIF, JUnit and Markdown, as other people's readers see them."""

import json
import os
from pathlib import Path
from urllib.parse import unquote, urljoin

import jsonschema
import pytest
from harness import (
    BUILD,
    CUDA_STANDIN,
    ENDINGS,
    SOURCE,
    WORKLOAD,
    built,
    check,
    compile_workload,
    line_of,
    spacesan,
    stored,
)

HOSTILE = "<img src=x>]]>&amp;\x01\ufffe|`*a*`[b](http://c) www.d.e {0}\n# f"
LOST = line_of("tests/programs/workload.c", "(&lost")
SCHEMA = os.environ.get("SPACESAN_SARIF_SCHEMA")


def made(format, folder, subcommand, *arguments, **more):
    path = folder / f"out.{format}"
    spacesan(subcommand, f"--{format}", path, *arguments, **more)
    return path


def sarif(*arguments, **more):
    """The one run of a log that is valid."""
    if not SCHEMA:
        pytest.skip("the schema of SARIF is not installed")
    log = json.loads(made("sarif", *arguments, **more).read_text())
    checker = jsonschema.FormatChecker()
    jsonschema.Draft4Validator(
        json.loads(Path(SCHEMA).read_text()), format_checker=checker
    ).validate(log)
    (run,) = log["runs"]
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    return run


def place_of(result):
    place = result["locations"][0]["physicalLocation"]
    return place["artifactLocation"]["uri"], place.get("region", {}).get("startLine")


def fingerprints(run):
    return {place_of(r)[1]: r["partialFingerprints"]["spacesan/v1"] for r in run["results"]}


def junit(*arguments):
    """Each case, and the names of the classes of its results."""
    (suite,) = pytest.importorskip("junitparser").JUnitXml.fromfile(str(made("junit", *arguments)))
    cases = [(case, [type(result).__name__ for result in case.result]) for case in suite]
    results = [name for _, names in cases for name in names]
    counts = (len(cases), results.count("Failure"), results.count("Skipped"))
    assert (suite.tests, suite.failures, suite.skipped) == counts
    return cases


def markdown(*arguments):
    """The HTML that a service would make of it."""
    parser = pytest.importorskip("markdown_it").MarkdownIt("commonmark").enable("table")
    return parser.render(made("markdown", *arguments).read_text())


def test_sarif_has_each_finding_at_its_line(tmp_path):
    actions = [f"label={HOSTILE}", "leak=8", "free-twice", "too-much"]
    run = sarif(tmp_path, "run", "--source-root", SOURCE, WORKLOAD, *actions)
    twice, leak, _ = run["results"]
    assert [result["level"] for result in run["results"]] == ["error", "error", "warning"]
    assert place_of(leak) == ("tests/programs/workload.c", LOST)
    assert "remedy: free it" in leak["message"]["text"]
    assert "[b] (http://c) www.d.e {{0}}" in leak["message"]["text"]
    titles = [location["message"]["text"] for location in twice["relatedLocations"]]
    assert titles == ["called at", "freed at", "allocated at"]
    assert run["invocations"][0]["executionSuccessful"]


def test_the_help_of_a_sarif_rule_fits_the_whole_kind(tmp_path):
    path = stored(tmp_path / "r.json", "leak=8")
    report = json.loads(path.read_text())
    report["findings"][0]["explanation"] = ["remedy: free this very block"]
    path.write_text(json.dumps(report))
    run = sarif(tmp_path, "report", path)
    assert "free this very block" in run["results"][0]["message"]["text"]
    assert run["tool"]["driver"]["rules"][0]["help"]["text"].startswith("free it on every path")


@pytest.mark.parametrize("mode, text", [("watch", "// error"), ("deep", "// inside")])
def test_a_kernels_finding_is_at_its_launch_or_inside_it(tmp_path, mode, text):
    program = built(BUILD / "tests/scenarios/inside")
    run = sarif(tmp_path, "run", f"--mode={mode}", program, "null_pointer_is_followed", cwd=SOURCE)
    file, line = place_of(run["results"][0])
    assert text in (SOURCE / file).read_text().splitlines()[line - 1]


def test_sarif_finds_the_checkout_and_keeps_fingerprints_over_a_rebuild(tmp_path):
    runs = []
    for name, blank_lines, actions in [("a", 0, "leak=8 halo=9"), ("b c", 5, "halo=1 leak=7")]:
        (tmp_path / name / ".git").mkdir(parents=True)
        (tmp_path / name / "src é").mkdir()
        program = compile_workload(tmp_path / name / "src é", preamble="\n" * blank_lines)
        runs.append(sarif(tmp_path, "run", program, *actions.split(), cwd=tmp_path))
        uri, _ = place_of(runs[-1]["results"][0])
        root = runs[-1]["originalUriBaseIds"]["SRCROOT"]["uri"]
        assert uri == "src%20%C3%A9/workload.c"
        assert unquote(urljoin(root, uri)) == f"file://{program}.c"
    before, after = map(fingerprints, runs)
    assert len(set(before.values())) == 2
    assert {line + 5: name for line, name in before.items()} == after


def test_findings_of_one_function_have_fingerprints_in_the_order_of_their_lines(tmp_path):
    path = stored(tmp_path / "r.json", "leak=8")
    report = json.loads(path.read_text())
    leak = json.dumps(report["findings"][0])
    found = []
    for lines in [(1, 2), (20, 10)]:
        copies = [leak.replace(f'"line": {LOST},', f'"line": {line},') for line in lines]
        path.write_text(json.dumps(report | {"findings": list(map(json.loads, copies))}))
        found.append(
            [name for _, name in sorted(fingerprints(sarif(tmp_path, "report", path)).items())]
        )
    # Users have stored fingerprints, so these must not change.
    assert found[0] == found[1] == ["leak-e2abc4f85101", "leak-e2abc4f85101-2"]


def test_sarif_names_a_file_even_without_lines_and_says_what_is_missing(tmp_path):
    program = compile_workload(tmp_path, "-s")
    stored(tmp_path / "0.json", "leak=8", program=program, RANK=0, WORLD_SIZE=2)
    run = sarif(tmp_path, "merge", "--source-root", tmp_path, tmp_path / "0.json")
    assert [place_of(result) for result in run["results"]] == [("workload", None)]
    (invocation,) = run["invocations"]
    assert not invocation["executionSuccessful"] and "no report of rank 1" in json.dumps(invocation)


def test_the_library_writes_each_format_by_itself(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    compile_workload(tmp_path)
    options = "sarif=r.sarif:junit=r.xml:markdown=r.md:source_root=.."
    script = "cd elsewhere; ../workload leak=8"
    check("sh", "-c", script, options=options, cwd=tmp_path, **CUDA_STANDIN)
    for name in ("r.sarif", "r.xml", "r.md"):
        text = (tmp_path / name).read_text().replace("\\_", "_")
        assert f"{tmp_path.name}/workload.c" in text and f"{tmp_path}/workload.c" not in text


@pytest.mark.parametrize("fail_on, result", [("error", "Skipped"), ("warning", "Failure")])
def test_junit_fails_the_findings_that_fail_the_verdict(tmp_path, fail_on, result):
    flags = ["--fail-on", fail_on, "--source-root", SOURCE]
    cases = junit(tmp_path, "run", *flags, WORKLOAD, f"label={HOSTILE}", "leak=8", "too-much")
    assert [(case.classname, results) for case, results in cases] == [
        ("spacesan", ["Failure"]),
        ("spacesan.leak", ["Failure"]),
        ("spacesan.out-of-memory", [result]),
    ]
    (failure,) = cases[1][0].result
    assert "<img src=x>]]>&amp;" in failure.message and f"workload.c:{LOST}" in failure.text


@pytest.mark.parametrize(
    "command, results",
    [
        ([WORKLOAD, "upload=8"], []),
        (["--max-peak=4", WORKLOAD, "upload=8"], ["Failure"]),
        ([ENDINGS, "segv"], ["Failure"]),
    ],
)
def test_junit_has_the_verdict_as_a_case(tmp_path, command, results):
    verdict, found = junit(tmp_path, "run", *command)[0]
    assert (verdict.name, found) == ("verdict", results)


def test_markdown_keeps_the_users_text_as_text(tmp_path):
    page = markdown(
        tmp_path, "run", "--source-root", SOURCE, WORKLOAD, f"label={HOSTILE}", "leak=8"
    )
    assert "<h2>spacesan: Failed: 1 error</h2>" in page
    assert f"<td>tests/programs/workload.c:{LOST}</td>" in page
    assert "|`*a*`[b](http://c) www.d.e {0} # f" in page.split("<td>")[4]
    assert not any(tag in page for tag in ("<img", "<a ", "<em>", "<h1>"))


def test_a_comparison_shows_only_what_has_changed(tmp_path):
    old = stored(tmp_path / "old.json", "leak=100", "free-twice", "too-much")
    new = stored(tmp_path / "new.json", "leak=900", "halo=5", "too-much")
    states = [result["baselineState"] for result in sarif(tmp_path, "diff", old, new)["results"]]
    assert states == ["new", "updated"]
    assert [results for _, results in junit(tmp_path, "diff", old, new)] == [["Failure"]] * 3
    assert [results for _, results in junit(tmp_path, "diff", new, new)] == [[]]
    page = markdown(tmp_path, "diff", old, new)
    assert "<td>fixed error</td>" in page and "out-of-memory" not in page


@pytest.mark.parametrize(
    "flag, name, text",
    [("--markdown", "README.md", "# Ours\n"), ("--junit", "pom.xml", "<?xml ?><project/>")],
)
def test_another_file_of_the_same_suffix_is_not_replaced(tmp_path, flag, name, text):
    (tmp_path / name).write_text(text)
    assert spacesan("run", flag, name, "true", cwd=tmp_path).status == 2
    assert (tmp_path / name).read_text() == text
