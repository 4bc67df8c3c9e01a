"""`query` judges a symbol that is cut from a drawing as `detect` does."""

import numpy as np
import pytest
from drafting import alone, box, sheet, slots
from PIL import Image, ImageDraw, ImageFont

import lshsk


@pytest.fixture(scope="module")
def drawing():
    resistors = [("block plain", {"unit": 56, "angle": angle}) for angle in (0, 0, 180)]
    texts = [(0, 0, "5k1"), (1, 0, "470"), (2, -20j, "R12"), (3, 30 - 10j, "Q1"), (5, -32 - 12j, "Q27")]
    return sheet(*resistors, "bipolar npn", "bipolar pnp", ("bipolar npn", {"mirrored": True}), texts=texts)


@pytest.fixture(scope="module")
def index(drawing, tmp_path_factory):
    index = lshsk.Index.create(tmp_path_factory.mktemp("db"))
    index.add_images({"drawing": drawing, "other": sheet(*["coil plain"] * 6)})
    return index


@pytest.mark.parametrize(("slot", "expected"), [(0, [0, 1, 2]), (3, [3, 5])])
def test_other_text_does_not_matter_and_an_arrow_does(index, drawing, slot, expected):
    hits = index.search(drawing, region=box(slot, 34))
    assert {hit.path for hit in hits} == {"drawing"}
    assert slots(hits) == expected
    assert any(np.allclose(hit.query_box, hit.box, atol=1.5) for hit in hits)


@pytest.mark.parametrize("side", [128, 260])
def test_a_small_symbol_that_stands_alone_is_found_as_detect_finds_it(tmp_path, side):
    styles = [{"unit": 40}] + [{"unit": 17, "pen": 1.2, "angle": angle} for angle in (0, 90, 180)]
    texts = [(slot, offset, "R12") for slot in (1, 2, 3) for offset in (20 - 13j, 13j - 20)]
    drawing = sheet(*[("bipolar npn", style) for style in styles], texts=texts)
    query = alone("bipolar npn", unit=80, pen=4).resize((side, side))
    index = lshsk.Index.create(tmp_path)
    index.add_images({"drawing": drawing})
    assert slots(index.search(query)) == slots(lshsk.detect(drawing, {"npn": query})) == [0, 1, 2, 3]


def test_an_exact_crop_of_a_small_button_finds_every_one(tmp_path):
    form, corners = Image.new("RGB", (520, 330), "#f0f0f0"), [(90 + n % 2 * 250, 30 + n // 2 * 70) for n in range(8)]
    pen, font = ImageDraw.Draw(form), ImageFont.load_default(13)
    for x, y in corners:
        pen.text((x - 70, y + 4), "Country", "black", font)
        pen.rectangle((x, y, x + 140, y + 22), "white", "#787878")
        pen.text((x + 5, y + 4), "Valve" * (1 + x // 300), "black", font)
        pen.rectangle((x + 122, y + 2, x + 138, y + 20), "#e1e1e1", "#aaa")
        pen.line([(x + 126, y + 9), (x + 130, y + 13), (x + 134, y + 9)], "#323232", 2)
    with lshsk.Index.create(tmp_path) as index:
        index.add_images({"form": form})
        hits = index.search(form.crop((211, 31, 230, 52)), top=None)
    places = sorted((round(hit.box.x), round(hit.box.y)) for hit in hits)
    assert np.array(places) == pytest.approx(np.add(sorted(corners), (122, 2)), abs=1)
