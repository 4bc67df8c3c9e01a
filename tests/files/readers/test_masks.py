import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import lshsk
from lshsk import LimitError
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


def blocks(values, dtype, side=4):
    """Each value once or more, shuffled, as a square of this side."""
    across = int(np.ceil(np.sqrt(len(values))))
    grid = np.random.default_rng(0).permutation(np.resize(np.array(values, dtype), across**2))
    return grid.reshape(across, across).repeat(side, 0).repeat(side, 1)


def indexed(indices, palette):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(palette)
    return encode_png(image)


def stored_and_back(image, **options):
    return lshsk.render(lshsk.load(lshsk.dumps(lshsk.sketch(image))), **options)


@pytest.mark.parametrize(
    "mask",
    [
        blocks([0, *range(26000, 26015)], np.uint16),
        blocks(range(300), np.uint16),
        blocks(range(65536), np.uint16, side=2),
        blocks([-1, 0, 5, 70000, 70001, 2**31 - 1], np.int32),
        blocks(range(0, 900, 3), np.float32),
    ],
    ids=["near-26000", "300", "65536", "32-bit", "float"],
)
def test_no_labels_merge(mask):
    assert np.array_equal(stored_and_back(mask), mask)


def test_many_labels_are_enlarged_with_no_new_ones():
    mask = blocks(range(0, 900, 3), np.uint16, side=7)
    assert np.array_equal(np.unique(stored_and_back(mask, scale=2.3)), np.unique(mask))


def test_more_labels_than_the_limit_are_refused_rather_than_merged():
    with pytest.raises(LimitError, match="70,000 labels"):
        as_picture(blocks(range(70000), np.int32, side=2))


@pytest.mark.parametrize("palette", [[0, 0, 0, 128, 0, 0, 0, 128, 0], [128, 64, 128, 9, 200, 9, 9, 200, 9]])
def test_a_palette_mask_keeps_its_classes_and_their_colors(palette):
    classes = np.where(DISC > 0.5, 1, 2 * (X > 80))
    assert np.array_equal(stored_and_back(indexed(classes, palette)), classes)
    assert abs(as_picture(indexed(classes, palette)).pixels - np.reshape(palette, (3, 3))[classes]).max() <= 1
    large = stored_and_back(indexed(classes, palette), scale=2)
    assert (np.unique(large).tolist(), large.getpalette()[:9]) == ([0, 1, 2], palette)


def test_a_smooth_logo_or_a_drawing_on_paper_is_no_palette_mask():
    blends = [level for step in range(8) for level in (30 * step, 0, 200 - 25 * step)]
    assert as_picture(indexed(np.rint(DISC * 7), blends)).labels is None
    assert as_picture(indexed(DISC > 0.5, [255, 255, 255, 200, 0, 0])).labels is None


def test_a_ruled_form_is_no_mask():
    form = np.full((700, 900), 255, np.uint8)
    form[150::49] = form[:, ::110] = 0
    image = Image.fromarray(form)
    ImageDraw.Draw(image).text((170, 50), "Timesheet", 0, ImageFont.load_default(36))
    assert as_picture(image).labels is None


@pytest.mark.parametrize("count", [9, 400])
def test_a_part_of_a_mask_tells_nothing_of_the_labels_outside(count):
    mask = blocks(range(1000, 1000 + count), np.uint16, side=8)
    for whole in mask, lshsk.sketch(mask):
        part = lshsk.sketch(whole, region=(2, 2, 12, 9))
        assert part.labels.values == tuple(np.unique(mask[2:11, 2:14]))
        assert np.array_equal(lshsk.render(part), mask[2:11, 2:14])
