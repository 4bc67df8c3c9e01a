"""Whatever the pixels, the stored sketch keeps its bound."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scenes import BELL, FLAG, draw, errors, photograph, picture, size_of, stored

from lshsk.core.picture import premultiply
from lshsk.core.sketch.render import render
from lshsk.core.trace.options import TraceOptions
from lshsk.core.trace.sketcher import sketch_picture
from lshsk.files.stored import sketch_file

CONTAINER = 400
HALFTONE = photograph(200, 1).convert("1").convert("L")


@st.composite
def pictures(draw):
    """Blocks, ramps, blobs and static, in any shape and with any channels."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    size, channels = (draw(st.integers(1, 70)), draw(st.integers(1, 70))), draw(st.integers(1, 4))
    palette = rng.integers(0, 256, (draw(st.sampled_from([2, 3, 6, 200])), channels), np.uint8)
    cells = palette[rng.integers(0, len(palette), rng.integers(1, draw(st.sampled_from([4, 12, 70])), 2))]
    method = draw(st.sampled_from(list(Image.Resampling)))
    pixels = np.dstack([Image.fromarray(cells[..., i]).resize(size, method) for i in range(channels)])
    if draw(st.booleans()):
        pixels = palette[(pixels[..., 0] > 127) + (pixels[..., -1] > 90) * (len(palette) > 2) * 1]
    pixels = (pixels + rng.normal(0, draw(st.sampled_from([0, 0, 2, 12])), pixels.shape)).clip(0, 255).astype(np.uint8)
    if channels % 2 == 0:
        pixels[pixels[..., -1] == 0] = 0
    return picture(pixels)


@settings(max_examples=200)
@given(pictures(), st.sampled_from([0, 1, 7, 40]), st.integers(1, 5))
def test_no_pixel_is_off_by_more_than_the_tolerance(image, tolerance, degree):
    sketch, fit = sketch_picture(image, TraceOptions(tolerance, degree))
    rebuilt = render(sketch_file.loads(sketch_file.dumps(sketch))).pixels
    assert np.abs(rebuilt.astype(int) - image.pixels).max() <= fit.max_error <= tolerance
    assert np.abs(premultiply(rebuilt) - premultiply(image.pixels)).max() <= tolerance + 1e-3


@settings(max_examples=200)
@given(pictures())
def test_the_reported_errors_are_the_true_ones(image):
    sketch, fit = sketch_picture(image)
    loaded = sketch_file.loads(sketch_file.dumps(sketch))
    off = np.abs(premultiply(render(loaded).pixels) - premultiply(image.pixels))
    assert fit.mean_error == pytest.approx(off.mean(), abs=1e-3)
    assert fit.max_error - 1 < off.max() + 1e-3 < fit.max_error + 0.01
    assert render(loaded, (37, 91)).size == (37, 91)


@pytest.mark.parametrize("markup", [BELL, FLAG])
def test_a_lossless_icon_is_still_curves_and_smaller_than_its_png(markup):
    image = draw(markup, scale=2, fineness=4)
    sketch = stored(image, 0)
    assert errors(sketch, image).max() == 0
    assert not sketch.insets
    assert size_of(image, 0) < png_size(image)


def png_size(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.tell()


@pytest.mark.parametrize("tolerance", [None, 0, 10])
@pytest.mark.parametrize(
    "image",
    [photograph(200), photograph(200, 1), photograph(64), photograph(200).quantize(64).convert("RGB"), HALFTONE],
    ids=["color", "gray", "small", "palette", "halftone"],
)
def test_a_photograph_keeps_its_bound_and_is_no_larger_than_its_png(image, tolerance):
    assert errors(stored(image, tolerance), image).max() <= (2 if tolerance is None else tolerance)
    assert size_of(image, tolerance) <= 1.1 * png_size(image) + CONTAINER


@pytest.mark.parametrize("side", [60, 96])
def test_a_photograph_on_a_drawing_leaves_the_drawing_sharp(side):
    page, truth = draw(FLAG, 256), draw(FLAG, 256, 4, fineness=2)
    page.paste(photograph(side), (130, 130))
    sketch = stored(page, 8)
    assert errors(sketch, page).max() <= 8
    assert sketch.insets
    assert size_of(page, 8) < png_size(page)
    assert all(inset.box.x >= 128 and inset.box.y >= 128 for inset in sketch.insets)
    assert errors(sketch, truth)[:500, :500].mean() < 0.5


def test_the_same_input_gives_the_same_bytes():
    assert len({sketch_file.dumps(sketch_picture(picture(draw(FLAG)))[0]) for _ in range(3)}) == 1
