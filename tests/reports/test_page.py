"""The HTML page, as a browser sees it."""

import json
import os
import shutil
from html.parser import HTMLParser

import pytest
from harness import CUDA_STANDIN, WORKLOAD, check, run, spacesan, stored

HOSTILE = "</code><script>document.title='owned'</script><img src=x>'\"&amp;"


class Page(HTMLParser):
    """The document that Chromium has built from a file."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        if not shutil.which("chromium"):
            pytest.skip("there is no Chromium")
        flags = ["--headless", "--disable-gpu", "--disable-background-networking"]
        flags += ["--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)  # as root it does not start otherwise
        profile = f"--user-data-dir={path.parent}/profile"
        self.feed(run("chromium", *flags, profile, "--dump-dom", path.as_uri()).stdout)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        if "body" in self.tags:
            self.text += data


def test_the_page_of_a_run(tmp_path):
    actions = ["upload=5000", f"label={HOSTILE}", "leak=100"]
    spacesan("run", "--html", tmp_path / "page.html", WORKLOAD, *actions)
    page = Page(tmp_path / "page.html")
    assert page.text.strip().startswith("Failed: 1 error")
    assert "cudaMalloc(&lost, size);" in page.text and {"svg", "table"} <= set(page.tags)
    assert HOSTILE in page.text
    assert not {"script", "img", "link"} & set(page.tags) and not {"src", "href"} & page.attributes


def test_the_page_of_a_job(tmp_path):
    for rank in range(3):
        stored(tmp_path / f"{rank}.json", f"upload={8 + rank // 2 * 900}", RANK=rank, WORLD_SIZE=3)
    spacesan("merge", "--json", tmp_path / "job", tmp_path)
    spacesan("report", "--html", tmp_path / "page.html", tmp_path / "job")
    text = Page(tmp_path / "page.html").text
    assert text.strip().startswith("Passed") and "rank 2" in text


def page_of(path):
    spacesan("report", "--quiet", "--html", path.parent / "page.html", path)
    return (path.parent / "page.html").read_text()


@pytest.mark.parametrize("has_hashes", [True, False])
def test_a_stored_report_quotes_its_source_and_no_other_file(tmp_path, has_hashes):
    path = stored(tmp_path / "report", "leak=100")
    report = json.loads(path.read_text())
    frames = [stack[0] for stack in report["findings"][0]["stacks"].values()]
    for frame in [] if has_hashes else frames:
        del frame["source_hash"]
    path.write_text(json.dumps(report))
    assert "lost, size);" in page_of(path)
    (tmp_path / "diary.c").write_text("dear diary")
    for frame in frames:
        frame.update(file=str(tmp_path / "diary.c"), line=1)
    path.write_text(json.dumps(report))
    assert "dear diary" not in page_of(path)


def test_a_raw_record_cannot_name_a_file_to_quote(tmp_path):
    check(WORKLOAD, "leak=100", options=f"symbolize=0:json={tmp_path}/raw", **CUDA_STANDIN)
    (path,) = tmp_path.glob("*.record")
    record = json.loads(path.read_text())
    (tmp_path / "diary.py").write_text("dear diary")
    frame = {"function": "f", "file": str(tmp_path / "diary.py"), "line": 1, "language": "python"}
    for stack in record["findings"][0]["stacks"].values():
        stack["frames"] = [frame]
    path.write_text(json.dumps(record))
    page = page_of(path)
    assert "diary.py:1" in page and "dear diary" not in page
