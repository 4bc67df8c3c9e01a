import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from drawings import SIDE, drawing, fill, save, sheet
from PIL import Image

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update"]
MARKUP_NAME = "<img src=x onerror=alert(1)> &amp; \"'.png" if os.name == "posix" else "&amp; '.png"

# The report allows no script of its own, so a page around it does the measuring.
MEASURE = """<iframe src="report.html" width="1200" height="1500"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, box = element => element.getBoundingClientRect().toJSON();
  document.querySelector("pre").textContent = JSON.stringify({
    overflows: page.documentElement.scrollWidth > 1200,
    pictures: [...page.images].map(image => image.naturalWidth > 0 && image.src.startsWith("data:")),
    rows: [...page.querySelectorAll("section")].map(row => [...row.querySelectorAll("figure")].map(card => ({
      name: card.querySelector("bdi").textContent,
      box: box(card),
      views: [...card.querySelectorAll(".view")].map(box),
      marks: [...card.querySelectorAll(".mark")].map(box),
    }))),
  });
};</script>"""


def measure_in_browser(folder):
    (folder / "measure.html").write_text(MEASURE)
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [CHROMIUM, "--headless", *QUIET, *as_root, f"--user-data-dir={folder / 'profile'}"]
    command += ["--allow-file-access-from-files", "--dump-dom", (folder / "measure.html").as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", page)[1]))


@pytest.fixture
def icons(run, tmp_path):
    folder = fill(tmp_path / "icons", [0, 1])
    save(folder / MARKUP_NAME, 2)
    sheet(range(10, 26)).save(folder / "sheet.png")
    run("index", "icons", "--index", "db", "--jobs", 1)
    return folder


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_a_browser_shows_each_query_beside_its_hits_with_the_place_outlined(run, icons, tmp_path):
    queries = save(Path("a.png"), 2), save(Path("b.png"), 16), save(Path("none.png"), 99)
    result = run("query", *queries, "--index", "db", "--report", "report.html", "--json", "--jobs", 1)
    page = measure_in_browser(tmp_path)
    names = [[card["name"] for card in row] for row in page["rows"]]
    assert names == [["a.png", MARKUP_NAME], ["b.png", "sheet.png"], ["none.png"]]
    assert page["pictures"] == [True] * 6
    assert not page["overflows"]
    for (query, hit), record, side in zip(page["rows"], result.records, [SIDE, 4 * SIDE], strict=False):
        assert hit["box"]["top"] == query["box"]["top"]
        assert hit["box"]["left"] > query["box"]["right"]
        whole, mark = hit["views"][-1], hit["marks"][-1]
        shown = np.array([mark["x"] - whole["x"], mark["y"] - whole["y"], mark["width"], mark["height"]])
        assert np.allclose(shown * side / whole["width"], record["hits"][0]["box"], atol=1)


def test_the_report_covers_failures_and_images_that_are_gone(run, icons):
    shutil.rmtree(icons)
    run("query", save(Path("q.png"), 0), "<b>.png", "--index", "db", "--report", "out.html", "--jobs", 1, status=2)
    page = Path("out.html").read_text()
    assert page.count("<img") == 2
    assert "the file is gone" in page
    assert "&lt;b&gt;.png" in page
    assert "Failed: " in page


def test_duplicates_have_a_report_too(run, icons):
    drawing(0).transpose(Image.Transpose.ROTATE_90).save(icons / "turned.png")
    run("index", "icons", "--index", "db", "--jobs", 1)
    run("query", "--duplicates", "--loose", "--index", "db", "--report", "out.html", "--jobs", 1)
    assert re.findall("<bdi>(.*?)</bdi>", Path("out.html").read_text()) == ["000.png", "turned.png"]


def test_a_report_never_replaces_an_image(run, icons):
    before = (icons / "000.png").read_bytes()
    run("query", "--index", "db", "--report", "icons/000.png", "icons/001.png", status=2)
    assert (icons / "000.png").read_bytes() == before
