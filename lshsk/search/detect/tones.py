"""Pictures as gray, in which marks are found, and the few colors by which a found mark is checked."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import Picture

Gray = NDArray[np.uint8]

PALE = 240
"""A picture that is paler than this would vanish on white."""
MAX_SWATCHES = 48
STRENGTHS = 1, 0.8
"""A thin line is paler when it is drawn smaller."""


class Swatches(NamedTuple):
    points: NDArray[np.complex128]
    colors: NDArray[np.float64]
    ground: int


def gray_of(picture: Picture) -> Gray:
    """What is clear becomes white, or black if the rest is white."""
    if picture.channels == 1:
        return picture.pixels[..., 0]
    image = Image.fromarray(picture.pixels)
    gray = image.convert("L")
    if picture.channels == 3:
        return np.asarray(gray)
    alpha = image.getchannel("A")
    counts = np.array(gray.histogram(alpha))
    ground = Image.new("L", image.size, 0 if counts @ np.arange(256) > PALE * counts.sum() else 255)
    return np.asarray(Image.composite(gray, ground, alpha))


def colors_at(picture: Picture, points: NDArray[np.complex128]) -> NDArray[np.float64]:
    """RGB, with one more axis than `points`."""
    width, height = picture.size
    pixels = picture.pixels[points.imag.astype(int).clip(0, height - 1), points.real.astype(int).clip(0, width - 1)]
    return np.asarray(pixels[..., [0, 1, 2] if picture.channels >= 3 else [0, 0, 0]], float)


def color_gap(swatches: Swatches, points: NDArray[np.complex128], picture: Picture) -> float:
    """From 0 to 1: how far each swatch is, on average, from the nearest color within a pixel of its point."""
    steps = np.arange(-1, 2)
    seen = colors_at(picture, points[:, None] + (steps + 1j * steps[:, None]).ravel())
    wanted = swatches.ground + np.multiply.outer(STRENGTHS, swatches.colors - swatches.ground)
    return float(abs(seen - wanted[:, :, None]).max(axis=3).min(axis=(0, 2)).mean() / 255)
