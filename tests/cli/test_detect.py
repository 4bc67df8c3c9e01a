import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from drafting import alone, sheet
from PIL import Image

COUNTS = {"check-valve": 3, "gate-valve": 6, "gauge": 4, "globe-valve": 3, "motor-valve": 2, "reducer": 2}


@pytest.fixture
def files(run):
    sheet("valve half", "coil plain", ("valve half", {"angle": 90})).save("sheet.png")
    Path("legend/valves").mkdir(parents=True)
    alone("valve half").save("legend/valves/half.png")
    alone("valve globe").save("legend/valves/globe.png")
    alone("zigzag plain").save("legend/resistor.png")


def test_the_sample_is_counted_from_a_folder_and_from_an_index(run, samples):
    shutil.copytree(samples / "legend", "legend")
    (record,) = run("detect", samples / "piping.png", "--marks", "legend", "--count", "--json").records
    assert record["counts"] == COUNTS | {"relief-valve": 0}
    run("index", "legend", "--index", "db")
    shutil.rmtree("legend")
    (record,) = run("detect", samples / "piping.png", "--marks", "db", "--json").records
    assert Counter(mark["label"] for mark in record["marks"]) == COUNTS


def test_a_subfolder_is_one_label_and_zeros_are_counted(run, files):
    out = run("detect", "sheet.png", "--marks", "legend", "--count").out
    assert out == "sheet.png\t\tresistor\t0\nsheet.png\t\tvalves\t2\n"


def test_a_record_and_a_line(run, files):
    arguments = "detect", "sheet.png", "--marks", "legend/valves/half.png", "--upright"
    (mark,) = run(*arguments, "--json").records[0]["marks"]
    assert list(mark) == ["path", "label", "score", "transform", "box", "scale", "angle", "mirrored"]
    assert (mark["path"], mark["label"]) == ("legend/valves/half.png", "half")
    assert mark["transform"] == pytest.approx(np.eye(2, 3), abs=1.5)
    assert run(*arguments).out.split("\t")[:4] == ["sheet.png", "", "half", f"{mark['score']:g}"]


def test_examples_are_boxed_on_the_first_page_and_found_on_all(run):
    pages = [sheet("valve half", "coil plain"), sheet("coil plain", "coil plain"), sheet("valve half", "valve half")]
    pages[0].save("plan.pdf", save_all=True, append_images=pages[1:], resolution=200, quality=95)
    examples = "--example", "35,35,60,60,valve, half", "--example", "165,35,60,60"
    records = run("detect", "plan.pdf", *examples, "--count", "--json", "--jobs", 2).records
    counts = [(one["page"], one["counts"]["valve, half"], one["counts"]["example2"]) for one in records]
    assert counts == [(1, 1, 1), (2, 0, 2), (3, 2, 0)]


def test_the_drawing_outlines_each_mark_above_a_key(run, files):
    (record,) = run("detect", "sheet.png", "--marks", "legend", "--draw", "out.png", "--json").records
    marked = np.asarray(Image.open(record["output"])).astype(int)
    colored = np.ptp(marked, axis=2) > 100
    assert [colored[:130, 130 * slot : 130 * (slot + 1)].any() for slot in range(3)] == [True, False, True]
    assert len(np.unique(marked[130:][colored[130:]], axis=0)) == 2


@pytest.mark.parametrize("name", ["sheet.png", "legend/resistor.png"])
def test_the_drawing_never_replaces_a_sheet_or_a_mark(run, files, name):
    before = Path(name).read_bytes()
    result = run("detect", "sheet.png", "--marks", "legend", "--draw", name, "--force", status=2)
    assert "--draw" in result.err
    assert Path(name).read_bytes() == before


def test_finding_nothing_is_status_1(run, files):
    assert run("detect", "sheet.png", "--marks", "legend/resistor.png", status=1).out == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--marks"),
        (["--marks", "gone.png"], "gone.png"),
        (["--example", "0,0,20,20,corner"], "nothing in the box"),
        (["--example", "900,0,20,20"], "outside"),
        (["--marks", "legend", "--draw", "out.jpg"], "PNG"),
    ],
)
def test_what_cannot_be_done_is_named(run, files, arguments, message):
    result = run("detect", "sheet.png", *arguments, status=2)
    assert message in result.err
    assert result.err.count("\n") == 1
