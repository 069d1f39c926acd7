"""The HTML page, clicked through in a browser."""

import base64
import copy
import json
import os
import re
import shutil
import sys
import time

import pytest
from browser import Browser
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
    only,
    read_report,
    run,
    spacesan,
    stored,
)

HOSTILE = "</script><!--<script>document.title='owned'</script><img src=x>'\"&amp;{{style}}"
LOST, HALO, BLOCK, UPLOAD, TWICE = (
    f"workload.c:{line_of('tests/programs/workload.c', text)}"
    for text in ("(&lost", "(&halo", "OUT(block)", "cudaMemcpy(block", "cudaMalloc(&twice")
)
MIB = 1 << 20


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.complaints() == []


def page_of(path):
    assert spacesan("report", "--quiet", "--html", path.with_suffix(".html"), path).status == 0
    return path.with_suffix(".html")


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """The page of a run that holds 2 MiB, then 3, then for a moment 7."""
    actions = [f"leak={2 * MIB}", "pause=100", f"halo={MIB}", "pause=100", f"upload={4 * MIB}"]
    actions += ["upload=100", "free-twice", "too-much", "prefetch=4", "pause=100"]
    return page_of(stored(tmp_path_factory.mktemp("busy") / "run.json", *actions))


@pytest.fixture(scope="module")
def huge(tmp_path_factory):
    """The page of 10,000 ranks. Finding N is at line N, and on rank N and the last."""
    path = stored(tmp_path_factory.mktemp("huge") / "job.json", "leak=8")
    report = json.loads(path.read_text())
    leak, members = report["findings"].pop(), []
    for number in range(10000):
        frame = {"function": f"f{number}", "file": f"/src/part{number % 7}.cu", "line": number + 1}
        stacks = {"at": [frame], "allocated": [frame]}
        report["findings"].append(leak | {"stacks": stacks, "ranks": f"{number},9999"})
        members.append({"name": f"rank {number}", "rank": number, "device_peak": number})
    report["findings"][-1]["ranks"] = "9999"
    report["job"] = {"processes": len(members), "members": members}
    path.write_text(json.dumps(report))
    return page_of(path)


def test_the_head_says_what_ran_and_what_to_fix(browser, busy):
    browser.open(busy)
    assert browser.text("h1") == "Failed: 3 errors"
    facts = dict(zip(browser.texts("dt"), browser.texts("dd"), strict=True))
    assert facts["Ran"].startswith(f"{WORKLOAD} leak={2 * MIB} pause=100")
    assert facts["Where"] == f"{os.uname().nodename}, in {os.getcwd()}"
    assert time.strftime("%Y") in facts["When"] and facts["Ended"] == "It exited with status 0"
    assert {"3 errors", "1 warning", "3.00 MiB leaked"} <= set(browser.texts(".tile"))
    first = browser.texts(".first li")
    assert [text.split()[1] for text in first] == ["double-free", "leak", "leak"]
    assert LOST in first[1] and "Remedy: free it" in first[1]
    checked, unchecked = browser.texts(".coverage > div")[:2]
    assert "2 launches" in checked and "(needs mode=strict)" in unchecked


@pytest.mark.parametrize(
    "command, standing, headline",
    [
        ([WORKLOAD, "upload=8"], "passed", "Passed"),
        ([ENDINGS, "segv"], "failed", "Failed: "),
        ([WORKLOAD, "upload=8", "status=3"], "doubtful", "the program exited with status 3"),
        (["sh", "-c", f"{WORKLOAD} upload=8; false"], "doubtful", "had 1 process that failed"),
        (["true"], "doubtful", "Nothing was checked"),
    ],
)
def test_only_a_good_run_is_green_even_without_a_script(
    browser, tmp_path, command, standing, headline
):
    spacesan("run", "--html", tmp_path / "page.html", *command)
    browser.open(tmp_path / "page.html", scripts=False)
    assert headline in browser.text(f"header.{standing} h1") and not browser.texts("nav")
    browser.open(tmp_path / "page.html")
    assert browser.texts("nav")


def test_the_users_text_stays_text(browser, tmp_path):
    spacesan("run", "--html", tmp_path / "page.html", WORKLOAD, f"label={HOSTILE}", "leak=100")
    for scripts in (False, True):
        browser.open(tmp_path / "page.html", scripts=scripts)
        assert HOSTILE in browser.text() and browser.driver.title == "spacesan: Failed: 1 error"
        assert browser.evaluate("document.querySelectorAll('script, img, link, [src]').length") == 2
    assert "cudaMalloc(&lost, size);" in browser.text("mark")


def shown(browser):
    return [text.split()[1:3] for text in browser.texts(".finding summary")]


def test_findings_are_narrowed_and_the_address_keeps_the_choice(browser, busy):
    browser.open(busy)
    assert [kind for kind, _ in shown(browser)] == ["double-free", "leak", "leak", "out-of-memory"]
    browser.click("label", "error")
    assert [kind for kind, _ in shown(browser)] == ["out-of-memory"]
    browser.click("label", "error")
    browser.find("[name=kind]").send_keys("leak")
    assert shown(browser) == [["leak", LOST], ["leak", HALO]]
    browser.click("h1")
    browser.press("/", "Leak_Halo MiB")
    assert shown(browser) == [["leak", HALO]]
    browser.open(busy, browser.evaluate("location.hash"))
    assert shown(browser) == [["leak", HALO]]
    assert browser.text("#findings [role=status]") == "1 of 4 findings"


def test_a_link_to_a_finding_outlasts_a_rebuild(browser, busy, tmp_path):
    browser.open(busy)
    browser.find(".finding summary", HALO).send_keys(" ")
    browser.settle()
    browser.click(".finding:nth-child(3) a", "Link")
    link = browser.evaluate("location.hash")
    moved = compile_workload(tmp_path, preamble="\n" * 9)
    later = stored(tmp_path / "r.json", "leak=3", "deep=1", "free-twice", "halo=1", program=moved)
    browser.open(page_of(later), link)
    assert "leak_halo" in browser.text(":focus") and "(&halo" in browser.text(f"{link} mark")
    browser.open(busy, "#leak-0")
    assert browser.text("#findings [role=status]") == "This report has no finding leak-0"


def test_memory_over_time_is_stacked_by_line(browser, busy):
    browser.open(busy)
    assert [text.split()[0] for text in browser.texts(".legend li")][:3] == [LOST, HALO, BLOCK]
    labels = browser.texts(".plot text")
    assert {"0 B", "2.00 MiB", "6.00 MiB", "0"} <= set(labels)
    assert len([label for label in labels if re.fullmatch(r"[\d.]+ m?s", label)]) >= 3
    browser.point(".plot svg", 0.07)  # near the start, however long a busy machine has taken
    assert re.fullmatch(rf"2.00 MiB at \S+ (ms )?{LOST} 2.00 MiB", browser.text(".tip"))
    browser.point(".plot svg", 0.06, 0.09)
    assert "6.00 MiB" not in browser.texts(".plot text")
    browser.press("ESCAPE", "END")
    assert browser.texts(".plot text") == labels
    assert browser.texts(".tip div") == [f"{HALO} 1.00 MiB", f"{LOST} 2.00 MiB"]
    browser.press("+")
    assert "0" not in browser.texts(".plot text")


def test_a_few_bytes_get_no_chart(browser, busy):
    browser.open(busy)
    browser.click(".place summary", "managed 4 B")
    assert len(browser.texts(".place table")) == 2 and len(browser.texts(".chart")) == 1


def test_the_flame_graph_of_the_peak_zooms(browser, busy):
    def width(text):
        return browser.find(".flames button", text).size["width"]

    browser.open(busy)
    whole = width("all · 7.00 MiB")
    assert width(f"{BLOCK} upload · 4.00 MiB") == pytest.approx(whole * 4 / 7, abs=2)
    browser.click(".flames button", HALO)
    assert width(HALO) == whole and BLOCK not in browser.text(".flames")
    assert browser.text(".flame figcaption").startswith(f"1.00 MiB, 14.3% {HALO}")
    browser.find(".flames button", "all").send_keys("\n")
    assert BLOCK in browser.text(".flames")


def test_tables_sort_and_open_to_their_stacks(browser, busy):
    table = "[aria-label='Lines that hold device 0 memory']"
    browser.open(busy)
    for clicks, order in [
        (0, [BLOCK, LOST, HALO]),
        (1, [LOST, HALO, BLOCK]),
        (1, [BLOCK, HALO, LOST]),
    ]:
        for _ in range(clicks):
            browser.click(f"{table} th button", "at the end")
        assert browser.texts(f"{table} .position") == order
    browser.click(f"{table} .opener", HALO)
    assert [text.split()[1] for text in browser.texts(".opened .stack li")] == ["leak_halo", "main"]
    browser.press("ENTER")
    assert not browser.texts(".opened")


def test_copies_are_summed_by_line(browser, busy):
    browser.open(busy)
    line, count, size, duration = browser.texts("[aria-label='Copies by line'] tr:first-child td")
    assert line.startswith(UPLOAD) and "host → device" in line
    assert (count, size) == ("2", "4.00 MiB") and duration.endswith("s")
    browser.click("#copies .opener")
    assert "1 of up to 256 B; 1 of up to 16.0 MiB" in browser.text(".opened")


def test_a_pool_is_shown_by_the_users_lines(browser, tmp_path):
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages/layers.py").write_text(
        "def forward(torch, sizes):\n    return [torch.torch_empty(size) for size in sizes]\n"
    )
    tensors = "tests/backends/programs/tensors.py"
    library = BUILD / "tests/standins/torch/libc10_cuda.so"
    arguments = [SOURCE / tensors, library, tmp_path / "site-packages"]
    browser.open(page_of(stored(tmp_path / "r.json", *arguments, program=sys.executable)))
    hidden = f"tensors.py:{line_of(tensors, 'hidden =')}"
    assert browser.texts("#memory td .position")[1] == hidden
    assert "layers.py:2 · 600 B" in browser.texts(".flames button")


def test_a_finding_inside_a_kernel_is_at_the_kernels_line(browser, tmp_path):
    command = [
        "--mode=deep",
        built(BUILD / "tests/scenarios/inside"),
        "barrier_is_missing_after_a_write",
    ]
    spacesan("run", "--html", tmp_path / "page.html", "--json", tmp_path / "r.json", *command)
    race = only(read_report(tmp_path / "r.json")["findings"], "kernel-race")
    browser.open(tmp_path / "page.html")
    assert shown(browser) == [
        ["kernel-race", f"inside_shadows.cu:{race['stacks']['inside'][0]['line']}"]
    ]
    titles = sorted(text.split()[0] for text in browser.texts(".finding h4"))
    assert titles == ["launched", "read", "written"] and len(browser.texts(".finding mark")) == 3
    assert "(100%) ran with checks inside" in browser.text(".coverage > div")


def test_a_job_lists_its_ranks_with_their_errors(browser, tmp_path):
    for rank, actions in enumerate([["upload=8"], ["upload=8", "status=3"], ["leak=8", "halo=8"]]):
        stored(tmp_path / f"{rank}.json", *actions, RANK=rank, WORLD_SIZE=4)
    spacesan("merge", "--html", tmp_path / "page.html", tmp_path)
    browser.open(tmp_path / "page.html")
    host = os.uname().nodename
    assert browser.texts("[aria-label='Members of the job'] tbody tr") == [
        f"rank 2 {host} 2 0 0 16 B 0 B",
        f"rank 1 {host} exited with status 3 0 0 0 8 B 8 B",
        f"rank 0 {host} 0 0 0 8 B 8 B",
    ]
    assert "left no report: 3" in browser.text("#job")
    for rank, count in [(0, 0), (2, 2)]:
        browser.click("#job a", f"rank {rank}")
        assert len(shown(browser)) == count


def test_a_comparison_has_a_page(browser, tmp_path):
    old = stored(tmp_path / "old.json", "leak=100", "free-twice")
    new = stored(tmp_path / "new.json", "leak=900", "halo=5")
    spacesan("diff", "--html", tmp_path / "page.html", old, new)
    browser.open(tmp_path / "page.html")
    assert browser.text("header") == "Failed: 3 regressions 1 new, 1 worse, 1 fixed"
    assert browser.texts(".finding .change") == ["new", "worse", "fixed"]
    assert "peak of device 0 200 B 905 B +705 B" in browser.texts("#changes tr")
    browser.find("[name=change]").send_keys("fixed")
    browser.click(".finding summary")
    assert TWICE in browser.text(".finding") and not browser.texts("mark")


def test_ten_thousand_findings_and_ranks_stay_within_reach(browser, huge):
    browser.open(huge)
    assert browser.evaluate("document.querySelectorAll('*').length") < 3000
    assert browser.text("#job tbody tr").startswith("rank 9999 10,000 ")
    browser.click("#findings button", "Next")
    assert shown(browser)[0] == ["leak", "part1.cu:51"]
    browser.find("[name=file]").send_keys("/src/part3")
    browser.find("[name=rank]").send_keys("9989-9998")
    assert shown(browser) == [["leak", "part3.cu:9993"]]
    browser.open(huge, "#" + browser.find(".finding").get_attribute("id"))
    assert "part3.cu:9993" in browser.text(":focus")


def test_a_printout_has_every_location(browser, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("there is no pdftotext")
    path = stored(tmp_path / "r.json", "leak=8")
    report = json.loads(path.read_text())
    report["findings"] = [copy.deepcopy(report["findings"][0]) for _ in range(120)]
    for line, finding in enumerate(report["findings"], 1001):
        finding["stacks"]["at"][0]["line"] = line
    path.write_text(json.dumps(report))
    browser.open(page_of(path))
    (tmp_path / "page.pdf").write_bytes(base64.b64decode(browser.driver.print_page()))
    text = run("pdftotext", tmp_path / "page.pdf", "-").stdout
    assert len(set(re.findall(r"workload.c:1\d\d\d", text))) == 120
    assert len(shown(browser)) == 50


def test_it_fits_a_phone_and_follows_dark_mode(browser, busy):
    def brightness(name):
        colour = browser.evaluate(f"getComputedStyle(document.body).{name}")
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    browser.open(busy, width=375, scheme="dark")
    browser.click("#copies .opener")
    assert browser.evaluate("document.documentElement.scrollWidth") <= 375
    assert browser.texts("#copies th")[-3:] == ["count", "bytes", "host time"]
    assert brightness("backgroundColor") < 50 and brightness("color") > 200


@pytest.mark.parametrize("name", ["schema-1.json", "release-0.1.json", "release-0.1.record"])
def test_stored_files_have_pages(browser, tmp_path, name):
    browser.open(
        page_of(
            tmp_path / os.path.basename(shutil.copy(SOURCE / "tests/fixtures" / name, tmp_path))
        )
    )
    assert browser.text("h1").startswith("Failed") and "Remedy: " in browser.text(".finding")


@pytest.mark.parametrize("has_hashes", [True, False])
def test_a_stored_report_quotes_its_source_and_no_other_file(tmp_path, has_hashes):
    path = stored(tmp_path / "report", "leak=100")
    report = json.loads(path.read_text())
    frames = [stack[0] for stack in report["findings"][0]["stacks"].values()]
    for frame in [] if has_hashes else frames:
        del frame["source_hash"]
    path.write_text(json.dumps(report))
    assert "lost, size);" in page_of(path).read_text()
    (tmp_path / "diary.c").write_text("dear diary")
    for frame in frames:
        frame.update(file=str(tmp_path / "diary.c"), line=1)
    path.write_text(json.dumps(report))
    page = page_of(path).read_text()
    assert "dear diary" not in page and "lost, size);" not in page


def test_a_raw_record_cannot_name_a_file_to_quote(tmp_path):
    check(WORKLOAD, "leak=100", options=f"symbolize=0:json={tmp_path}/raw", **CUDA_STANDIN)
    (path,) = tmp_path.glob("*.record")
    record = json.loads(path.read_text())
    (tmp_path / "diary.py").write_text("dear diary")
    frame = {"function": "f", "file": str(tmp_path / "diary.py"), "line": 1, "language": "python"}
    for stack in record["findings"][0]["stacks"].values():
        stack["frames"] = [frame]
    path.write_text(json.dumps(record))
    page = page_of(path).read_text()
    assert "diary.py:1" in page and "dear diary" not in page


def test_source_that_was_edited_is_not_quoted(browser, tmp_path):
    program = compile_workload(tmp_path)
    report = stored(tmp_path / "before.json", "leak=8", program=program)
    check(program, "leak=8", options=f"symbolize=0:json={tmp_path}/raw", **CUDA_STANDIN)
    (record,) = tmp_path.glob("*.record")
    assert all("lost, size);" in page_of(path).read_text() for path in (report, record))
    source = tmp_path / "workload.c"
    source.write_text("\n" + source.read_text())
    for path in (report, record, stored(tmp_path / "stale.json", "leak=8", program=program)):
        assert "lost, size);" not in page_of(path).read_text()
    browser.open(page_of(report))
    assert "workload.c is not quoted: it may have changed" in browser.text(".finding")


@pytest.mark.parametrize("edits", [False, True])
def test_a_script_that_is_edited_while_it_runs_is_not_quoted(tmp_path, edits):
    (tmp_path / "leaks.py").write_text(
        "import ctypes, time\n"
        "ctypes.CDLL(None).spacesan_allocate(3, None, ctypes.c_size_t(8))  # the leak\n"
        f"time.sleep(0.02), open(__file__, 'a').write('#' * {edits})\n"
    )
    spacesan("run", "--html", "page.html", sys.executable, "leaks.py", cwd=tmp_path)
    page = (tmp_path / "page.html").read_text()
    assert "leaks.py:2" in page and ("# the leak" in page) != edits
