"""Pixels that are not square. A standard fax's are twice as tall as they are wide."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import Picture, bands, check_size
from lshsk.files.readers.pixels import SQUARENESS

MAX_TREAD = 24
"""In pixels. A longer step is likelier to be a level line that meets an upright one."""


def with_square_pixels(picture: Picture, aspect: float) -> Picture:
    """`aspect` is a pixel's height over its width. The coarser side is stretched, so that a circle is round."""
    if abs(aspect - 1) <= SQUARENESS:
        return picture
    size = round(picture.size[0] * max(1, 1 / aspect)), round(picture.size[1] * max(1, aspect))
    check_size(*size)
    pixels = picture.pixels[..., 0] if picture.channels == 1 else picture.pixels
    image = Image.fromarray(pixels)
    if picture.labels or (picture.channels == 1 and image.getcolors(2)):
        axis = int(aspect < 1)
        stretched = _taller(picture.pixels.swapaxes(0, axis), size[1 - axis]).swapaxes(0, axis)
    else:
        stretched = np.array(image.resize(size, Image.Resampling.BICUBIC)).reshape(size[1], size[0], -1)
    return Picture(np.ascontiguousarray(stretched), picture.labels)


def _taller(pixels: NDArray[np.uint8], height: int) -> NDArray[np.uint8]:
    """With no blends. Repeating rows would turn a slanted edge into stairs, so the edge is followed between them."""
    padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), "edge")
    places = (np.arange(height) + 0.5) * len(pixels) / height + 0.5
    taller = np.empty((height, *padded.shape[1:]), np.uint8)
    for rows in bands(*taller.shape[:2]):
        above = places[rows].astype(int)
        upper, lower = padded[above], padded[above + 1]
        is_past = (places[rows] - above)[:, None] > _crossings(upper, lower)
        taller[rows] = np.where(is_past[..., None], lower, upper)
    return taller[:, 1:-1]


def _crossings(upper: NDArray[np.uint8], lower: NDArray[np.uint8]) -> NDArray[np.float32]:
    """How far from each upper pixel to the lower one an edge lies: halfway, or sloping along a stair's tread."""
    *shape, channels = upper.shape
    upper, lower = upper.reshape(-1, channels), lower.reshape(-1, channels)
    differs = (upper != lower).any(axis=1)
    differs.reshape(shape)[:, [0, -1]] = False
    starts, stops = (np.flatnonzero(np.diff(differs)) + 1).reshape(-1, 2).T

    def continues(row: NDArray[np.uint8]) -> NDArray[np.bool_]:
        """For each run of differences: whether the row keeps its color past the left end, and past the right."""
        return np.array([(row[starts - 1] == row[starts]).all(axis=1), (row[stops] == row[stops - 1]).all(axis=1)])

    lengths = stops - starts
    is_tread = (upper[starts] == upper[stops - 1]).all(axis=1) & (lengths <= MAX_TREAD)
    rises, falls = continues(upper) & continues(lower)[::-1] & is_tread
    at = np.flatnonzero(differs)
    along = (at - starts.repeat(lengths) + 0.5) / lengths.repeat(lengths) - 0.5
    crossings = np.full(len(differs), 0.5, np.float32)
    crossings[at] += along * (falls.astype(int) - rises).repeat(lengths)
    return crossings.reshape(shape)
