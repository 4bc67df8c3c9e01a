"""Spoiled pictures trace to about the curves of their clean originals."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from scenes import BELL, FLAG, draw, errors, jpeg, outline_gap, scan, stored

SPOILERS = {
    "jpeg 50": lambda image: jpeg(image, 50),
    "jpeg 95": lambda image: jpeg(image, 95),
    "scan": scan,
    "blur": lambda image: image.filter(ImageFilter.GaussianBlur(1.5)),
    "resized": lambda image: image.resize((340, 340), Image.Resampling.LANCZOS).resize(
        image.size, Image.Resampling.LANCZOS
    ),
}


@pytest.mark.parametrize("markup", [BELL, FLAG], ids=["bell", "flag"])
@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_the_curves_are_those_of_the_clean_original(spoil, markup):
    image = draw(markup, scale=2, fineness=4)
    clean, spoiled = stored(image), stored(spoil(image))
    assert outline_gap(spoiled, clean) < 0.2
    assert len(spoiled.outline()) <= 2 * len(clean.outline()) + 4
    assert not spoiled.insets


def test_a_scan_keeps_its_uneven_light():
    scanned = scan(draw(BELL))
    assert errors(stored(scanned), scanned)[:, :12].mean() < 5.2


@pytest.mark.parametrize("tolerance", [0, 5, 30])
@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_a_tolerance_that_is_asked_for_holds_in_noise_too(spoil, tolerance):
    image = spoil(draw(FLAG))
    assert errors(stored(image, tolerance), image).max() <= tolerance


def test_grain_that_clips_at_white_is_still_grain():
    image = draw(BELL, scale=3, fineness=2)
    grain = np.random.default_rng(0).normal(0, 6, (384, 384))
    scanned = (0.985 * np.asarray(image.filter(ImageFilter.GaussianBlur(1))) + grain).clip(0, 255)
    assert outline_gap(stored(scanned), stored(image)) < 0.2


def test_fine_clean_detail_is_not_taken_for_noise():
    page = Image.new("L", (300, 200), 255)
    for line in range(10):
        ImageDraw.Draw(page).text((5, 15 * line), "The quick brown fox, 0123456789 times", 210, font_size=11)
    page.paste(235, (10, 180, 290, 181))
    assert errors(stored(page), page)[175:185].max() <= 2


def test_a_thin_line_in_a_jpeg_stays_whole():
    image = draw('<circle cx="64" cy="64" r="40" fill="none" stroke="black" stroke-width="1.3"/>')
    assert outline_gap(stored(jpeg(image, 70)), stored(image)) < 0.15
