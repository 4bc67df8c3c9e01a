import numpy as np
import pytest
from PIL import Image

from lshsk.api.sources import as_picture
from lshsk.files.writers.png import encode_png, to_image

Y, X = np.mgrid[:96, :96]
DISC = np.clip(30.5 - np.hypot(X - 47.3, Y - 48.1), 0, 1)


def patches(values, dtype):
    return np.array(values, dtype)[(X // 6 + Y // 6 * 16) % len(values)]


@pytest.mark.parametrize(
    "mask",
    [
        (DISC > 0.5).astype(np.uint8),
        patches([0, 1, 2, 255], np.uint8),
        patches([0, 7, 26], np.uint8),
        patches(range(21), np.uint16),
        patches(range(200), np.uint16),
        patches(range(150), np.uint8),
        patches([0, 3, 4, 87, 140], np.uint8),
        patches([0, 1000, 2000], np.uint16),
        patches([1, 2, 26001, 26002], np.uint16),
        (X // 5).astype(np.uint16),
        ((X == 9) + 2 * (Y == 50)).astype(np.uint8),
        np.full((8, 8), 3, np.uint16),
    ],
)
def test_a_label_mask_keeps_its_regions_its_values_and_its_depth(mask):
    picture = as_picture(encode_png(Image.fromarray(mask)))
    assert picture.labels.values == tuple(np.unique(mask))
    assert np.array_equal(np.unique(picture.pixels), picture.labels.paints[:, 0])
    back = np.asarray(to_image(picture))
    assert back.dtype == mask.dtype
    assert np.array_equal(back, mask)


def test_labels_saved_as_rgb_or_held_in_wide_integers_are_labels():
    mask = patches([0, 1, 2], np.uint8)
    assert as_picture(np.dstack([mask] * 3)).labels.values == as_picture(mask.astype(int)).labels.values == (0, 1, 2)


@pytest.mark.parametrize(
    "image",
    [
        DISC * 20,
        DISC * 4,
        10 + DISC * 6,
        250 + DISC * 4,
        DISC * 255,
        (DISC > 0.5) * 255,
        patches([18, 30, 255], int),
        np.random.default_rng(0).normal(10, 1.5, (96, 96)),
        np.zeros((8, 8)),
        np.tile(np.linspace(20, 220, 2000), (9, 1)),
        np.hypot(*np.mgrid[-300:300, -300:300]) / 6,
        np.where(DISC > 0.5, 255, X / 2),
    ],
)
def test_a_dark_faint_or_flat_picture_is_not_a_mask(image):
    levels = np.rint(image).astype(np.uint8)
    for stored in levels, levels * np.uint16(257):
        picture = as_picture(stored)
        assert picture.labels is None
        assert np.array_equal(picture.pixels[..., 0], levels)
