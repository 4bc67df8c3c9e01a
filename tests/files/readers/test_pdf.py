import re
from pathlib import Path

import numpy as np
import pytest
from pdfs import SQUARE, pdf
from PIL import Image

import lshsk
from lshsk import InputError, LimitError, Source, find_sources
from lshsk.api.sources import as_picture
from lshsk.notices import collect_notices

TRIANGLE = "20 10 m 120 14 l 90 40 l 50 62 l f"
LOCKED = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>"


def ink_box(picture):
    return Image.fromarray(picture.pixels[..., 0] < 128).getbbox()


@pytest.mark.parametrize(("dpi", "zoom"), [(None, 200 / 72), (72, 1), (144, 2)])
def test_a_page_is_drawn_on_white_at_the_dpi(dpi, zoom):
    picture = as_picture(Source("-", data=pdf(SQUARE), dpi=dpi))
    assert picture.size == (round(144 * zoom), round(72 * zoom))
    assert ink_box(picture) == pytest.approx(np.array([18, 18, 54, 36]) * zoom, abs=1)
    assert picture.dpi == (dpi or 200)
    assert picture.pixels[[0, round(27 * zoom)], round(27 * zoom)].tolist() == [[255, 255, 255], [0, 0, 255]]


@pytest.mark.parametrize(
    ("more", "size", "box"),
    [
        ("/Rotate 90", (72, 144), (36, 18, 54, 54)),
        ("/CropBox[9 9 81 63]", (72, 54), (9, 9, 45, 27)),
        ("/Annots[<</Subtype/Square/Rect[100 0 144 20]/IC[0 0 0]/C[0 0 0]>>]", (144, 72), (18, 18, 144, 72)),
    ],
)
def test_a_page_looks_as_in_a_viewer(more, size, box):
    picture = as_picture(Source("-", data=pdf(SQUARE, more=more), dpi=72))
    assert (picture.size, ink_box(picture)) == (size, box)


@pytest.mark.parametrize(
    ("data", "fault"), [(pdf(SQUARE, trailer=LOCKED), "encrypted"), (pdf(SQUARE)[:60], "damaged"), (pdf(), "no pages")]
)
def test_an_encrypted_or_damaged_pdf_gets_one_line(run, data, fault):
    Path("a.pdf").write_bytes(data)
    assert re.fullmatch(rf"lshsk: a\.pdf: the PDF is .*{fault}.*\n", run("sketch", "a.pdf", status=2).err)


def test_a_huge_page_is_refused_with_the_remedy():
    with pytest.raises(LimitError, match="lower --dpi"):
        as_picture(pdf(SQUARE, box="0 0 14400 14400"))


def test_a_path_alone_is_the_first_page_and_says_so():
    with collect_notices() as notices:
        assert as_picture(pdf(SQUARE, "")).channels == 3
    assert notices == ["only the first of its 2 pages is read"]


def test_a_rewritten_file_is_read_anew(tmp_path):
    for count in 1, 3:
        (tmp_path / "a.pdf").write_bytes(pdf(*[SQUARE] * count))
        assert len(list(find_sources([tmp_path]))) == count


@pytest.mark.parametrize(
    ("pages", "found"),
    [(None, [1, 2, 3, 4]), ("1-2,4", [1, 2, 4]), ("3-", [3, 4]), ("4, 2 - 9", [2, 3, 4]), ([3, 1], [1, 3]), (2, [2])],
)
def test_pages_are_chosen_as_in_a_print_dialog(tmp_path, pages, found):
    (tmp_path / "plan.ai").write_bytes(pdf(*[SQUARE] * 4))
    assert [source.page for source in find_sources([tmp_path / "plan.ai"], pages=pages)] == found


@pytest.mark.parametrize("options", [*({"pages": text} for text in ("", "0", "3-1", "a", "1-2-3")), {"dpi": 0}])
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(InputError):
        find_sources([], **options)


def test_a_named_file_must_have_the_page(run):
    Path("in").mkdir()
    Path("in/a.pdf").write_bytes(pdf(SQUARE))
    Path("in/b.pdf").write_bytes(pdf(SQUARE, SQUARE))
    assert "there is no page 2: the file has 1" in run("sketch", "in/a.pdf", "--pages", 2, status=2).err
    assert run("sketch", "in", "--pages", 2).out == "in/b.pdf\tin/b-p2.npz\t2\n"
    assert lshsk.load("in/b-p2.npz").dpi == 200


@pytest.mark.parametrize("command", ["sketch", "reconstruct", "classify", "inspect"])
def test_every_command_takes_the_options(run, command):
    Path("a.pdf").write_bytes(pdf(SQUARE, SQUARE, SQUARE))
    assert [record["page"] for record in run(command, "a.pdf", "--pages", "2-", "--dpi", 50, "--json").records] == [
        2,
        3,
    ]


def test_an_index_follows_the_pages_and_the_dpi(run):
    Path("a.pdf").write_bytes(pdf(SQUARE, TRIANGLE, ""))

    def index(*options):
        counts = run("index", "a.pdf", "--index", "db", "--json", "-j1", *options).records[0]
        return {name: count for name, count in counts.items() if count}

    assert index("--pages", 2) == {"added": 1}
    assert index("--pages", 1) == {"added": 1}
    assert index("--dpi", 100) == {"added": 1, "updated": 2}
    assert index("--dpi", 100) == {"unchanged": 3}
    line = run("query", "a.pdf", "--pages", 2, "--index", "db", "--top", 1, "--report", "r.html").out
    assert line.split()[4:] == ["2", "2"]
    assert "gone or changed" not in Path("r.html").read_text()


def test_a_cut_file_is_refused_though_it_could_be_mended():
    data = pdf(SQUARE, SQUARE)
    trailer = data[data.index(b"trailer") : data.index(b"startxref")]
    with pytest.raises(InputError, match="cut short"):
        as_picture(data[:9] + trailer + data[9 : data.index(b"6 0 obj")])


def test_junk_before_the_header_and_a_stale_table_are_forgiven():
    assert as_picture(b"\0\1junk\n" + pdf(SQUARE).replace(b"1 0 obj", b"\n\n1 0 obj")).channels == 3


def test_one_chosen_page_goes_to_the_file_that_was_named(run):
    Path("a.pdf").write_bytes(pdf("", SQUARE))
    assert run("sketch", "a.pdf", "--pages", 2, "-o", "b.npz", "--json").records[0]["output"] == "b.npz"
