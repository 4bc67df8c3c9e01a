"""Sketches as the first release wrote them, beside what it drew from them. Never write these files again."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lshsk

FILES = sorted(Path(__file__).with_name("first-format").glob("*.npz"))


def test_every_part_of_the_format_has_a_sample():
    assert [file.stem for file in FILES] == ["inset", "lossless", "mask", "shaded", "simple", "strokes-and-repeats"]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_it_still_draws_the_same_pixels(file):
    assert np.array_equal(lshsk.render(file), Image.open(file.with_suffix(".png")))
