"""What a picture holds, less its padding, with a center and a radius that turn and scale along with it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops

from lshsk.core.picture import along_frame, at_corners

INK = 40
"""Levels from the ground, above JPEG's ringing; or half of the contrast, in a faint picture."""
FAINTEST = 2
RIM = 2
"""Pixels where padding blends with what it surrounds."""
FULL_RIM = 0.9
"""With this share of its box's rim inked, the content is a picture in its own right."""
DIRECTIONS = np.exp(2j * np.pi * np.arange(128) / 128)


class Content(NamedTuple):
    """`corner` and `frame` say where it stood, and in what size of image."""

    image: Image.Image
    ground: tuple[int, ...]
    center: complex
    radius: float
    corner: complex
    frame: complex


def content_of(image: Image.Image) -> Content | None:
    """Padding is peeled off for as long as it holds a whole rectangle with something in it."""
    image, corner, frame, found = image.convert("RGB"), 0j, complex(*image.size), None
    while True:
        ground = _ground(np.asarray(image))
        bands = ImageChops.difference(image, Image.new("RGB", image.size, ground)).split()
        gaps = np.maximum.reduce([np.asarray(band) for band in bands])
        if gaps.max() < (INK if found else FAINTEST):
            return found
        ink = gaps >= min(INK, gaps.max() / 2)
        rows = np.flatnonzero(ink.any(axis=1))
        lefts, rights = ink[rows].argmax(axis=1), image.width - ink[rows, ::-1].argmax(axis=1)
        ends = np.concatenate([lefts, rights]) + 1j * np.tile(rows + 0.5, 2)
        reaches = (ends[:, None] * DIRECTIONS.conj()).real.max(axis=0)
        center = complex(2 * np.mean(reaches * DIRECTIONS))  # The hull's Steiner point.
        found = Content(image, ground, center, max(float(np.abs(ends - center).max()), RIM), corner, frame)
        left, top, right, bottom = map(int, (lefts.min() + RIM, rows[0] + RIM, rights.max() - RIM, rows[-1] + 1 - RIM))
        is_whole = (right - left, bottom - top) == (image.width - 2 * RIM, image.height - 2 * RIM)
        if is_whole or left >= right or top >= bottom or along_frame(ink[top:bottom, left:right]).mean() < FULL_RIM:
            return found
        image, corner = image.crop((left, top, right, bottom)), corner + complex(left, top)


def _ground(pixels: NDArray[np.uint8]) -> tuple[int, ...]:
    """The corners' color if they share one, as an icon may touch most of its frame."""
    corners = at_corners(pixels)
    samples = corners if np.ptp(corners, axis=0).max() < INK else along_frame(pixels)
    return tuple(np.median(samples, axis=0).astype(int).tolist())
