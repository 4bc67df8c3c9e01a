from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scenes import BELL, FLAG, draw, errors, outline_gap, scan, stored

import lshsk
from lshsk.core.picture import Box, Picture
from lshsk.core.sketch.cut import cut
from lshsk.core.sketch.insets import make_insets
from lshsk.core.sketch.model import DOT, Sketch
from lshsk.core.sketch.render import render
from lshsk.files.stored import sketch_file


@pytest.fixture(scope="module")
def wholes():
    mask = draw(BELL).point(lambda level: 255 * (level > 127))
    return [stored(draw(FLAG)), stored(draw(FLAG), 0), stored(mask), stored(scan(draw(BELL)))]


@given(st.integers(0, 3), st.integers(0, 100), st.integers(0, 100), st.integers(1, 128), st.integers(1, 128))
def test_a_cut_sketch_draws_that_region(wholes, which, x, y, width, height):
    whole, box = wholes[which], Box(x, y, min(width, 128 - x), min(height, 128 - y))
    part = sketch_file.loads(sketch_file.dumps(cut(whole, box)))
    assert errors(part, render(whole, region=box).pixels).max() <= (0 if which in (1, 2) else 10)
    assert not part.insets


def test_a_cut_sketch_has_the_curves_of_the_cropped_image():
    image = draw(FLAG)
    assert outline_gap(cut(stored(image), Box(40, 30, 70, 60)), stored(image.crop((40, 30, 110, 90)))) < 0.06


def page(number):
    """A dot on the left, and to its right a blurred number, which becomes a shading of the same paper."""
    image = Image.linear_gradient("L").resize((300, 120)).point(lambda level: 180 + level // 8)
    ImageDraw.Draw(image).text((120, 20), number, 130, ImageFont.load_default(70))
    image = image.filter(ImageFilter.GaussianBlur(8))
    ImageDraw.Draw(image).ellipse([15, 40, 55, 80], 0)
    return image


def test_a_cut_sketch_has_no_shading_from_outside():
    whole = lshsk.sketch(page("2580"))
    part = cut(whole, Box(0, 20, 70, 80))
    assert whole.shadings[0].details
    assert [(shading.box, shading.details) for shading in part.shadings.values()] == [((0, 0, 70, 80), ())]
    assert errors(part, render(whole, region=Box(0, 20, 70, 80)).pixels).max() <= 10


@pytest.mark.parametrize("kept_as", ["dots", "inset"])
@pytest.mark.parametrize("scale", [0.2, 3])
def test_a_rebuilt_region_does_not_depend_on_the_pixels_around_it(kept_as, scale):
    rng, outputs = np.random.default_rng(0), []
    inside = rng.integers(0, 256, (40, 40, 1), np.uint8)
    for level in 0, 255:
        pixels = np.full((64, 64, 1), level, np.uint8)
        pixels[10:50, 10:50] = inside
        plain = Sketch((64, 64), np.array([[128]], np.uint8))
        dots = np.array([(x, 9, [level - 128, 0, 0, 0]) for x in range(64)], DOT)
        insets = tuple(make_insets(Picture(pixels), Box(0, 0, 64, 64), 0))
        sketch = replace(plain, insets=insets) if kept_as == "inset" else replace(plain, dots=dots)
        outputs.append(lshsk.render(sketch, region=(10, 10, 40, 40), scale=scale).tobytes())
    assert outputs[0] == outputs[1]
