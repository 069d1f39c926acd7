"""The HTML page, as a browser sees it."""

import os
import shutil
from html.parser import HTMLParser

import pytest
from harness import WORKLOAD, run, spacesan, stored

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
