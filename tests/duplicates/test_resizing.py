"""The kernels beside Pillow and plain numpy."""

import numpy as np
import pytest
from pictures import logo, photograph
from PIL import Image
from scipy import ndimage

from lshsk.core.picture import Picture
from lshsk.duplicates.cells import contrasts, luma_and_chroma, peaks
from lshsk.duplicates.resizing import FILTERS, resize
from lshsk.duplicates.thumbnails import flatten


def planes_of(image):
    return np.asarray(image).transpose(2, 0, 1).copy()


@pytest.mark.parametrize("method", FILTERS)
@pytest.mark.parametrize("size", [(80, 60), (97, 71), (16, 16), (1, 2), (160, 119), (161, 300), (64, 48)])
def test_resizing_gives_pillows_levels(method, size):
    for image in photograph(), logo():
        expected = planes_of(image.resize(size, Image.Resampling[method.upper()]))
        assert np.array_equal(resize(planes_of(image), size, method), expected)
        columns = np.arange(size[0])[::-7]
        assert np.array_equal(resize(planes_of(image), size, method, columns), expected[..., columns])


def test_colors_are_laid_on_white_and_split_as_pillow_does():
    pixels = np.random.default_rng(0).integers(0, 256, (9, 31, 4), np.uint8)
    image, page = Image.fromarray(pixels), Image.new("RGB", (31, 9), "white")
    page.paste(image, mask=image)
    flat = flatten(Picture(pixels))
    assert flat.image == page
    assert np.array_equal(flat.alpha[0], pixels[..., 3])
    assert abs(luma_and_chroma(flat.colors) - planes_of(page.convert("YCbCr")).astype(int)).max() <= 1


def by_cell(plane, side):
    rows = np.maximum.reduceat(plane, range(0, len(plane), side))
    return np.maximum.reduceat(rows, range(0, plane.shape[1], side), axis=1)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (19, 1), (2, 2), (16, 24), (37, 21)])
def test_each_cell_has_its_largest_step_and_gap(shape):
    ours, theirs = np.random.default_rng(0).integers(0, 256, (2, 1, *shape), np.uint8)
    level = ours[0].astype(float)
    steps = np.maximum(*(abs(np.diff(level, axis=axis, prepend=level.take([0], axis))) for axis in (0, 1)))
    assert np.array_equal(contrasts(ours)[0], by_cell(steps, 8))
    gaps = level - theirs[0]
    for scale, found in enumerate(peaks(ours, theirs)[0]):
        gaps = ndimage.convolve(gaps, np.outer([1, 2, 1], [1, 2, 1]) / 16, mode="constant")
        assert found == pytest.approx(by_cell(abs(gaps), 8 >> scale), abs=1e-3)
        gaps = np.pad(gaps, [(0, side % 2) for side in gaps.shape])
        gaps = (gaps[::2, ::2] + gaps[::2, 1::2] + gaps[1::2, ::2] + gaps[1::2, 1::2]) / 4
