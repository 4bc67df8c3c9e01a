"""Whether two pictures of one size differ by more than resizing and compression would make them.

Those leave small errors along every edge. A change is larger than they ever are, or stands out from them in one place.
So at each of four scales, the worst cell is held against a fixed limit and against a multiple of the typical cell.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.arrays import grown
from lshsk.core.picture import Box
from lshsk.duplicates.cells import contrasts, descend
from lshsk.duplicates.thumbnails import Flat

Plane = NDArray[np.uint8]
Levels = tuple[float, float, float, float]
"""Of 255, under blurs of about 1, 2, 4 and 8 pixels."""


class Limits(NamedTuple):
    luma: Levels
    chroma: Levels
    stands_out: Levels = (3, 5, 6, 6)
    """A cell does if it is this many times worse than the typical cell on an edge. Digits show at the finest scale."""
    fill: float = math.inf
    """In any channel, where both pictures are of one color. Resizing changes nothing there."""
    smear: float = 0
    """Color that is kept at half the size errs by this share of its sharpest step in a cell, whatever the rest does."""


LOSSY = Limits((30, 11, 6, 3.8), (48, 17, 8, 5), smear=0.4)
"""A little above what JPEG and WebP at quality 70 leave on small icons of strong colors."""
PALETTE = LOSSY._replace(fill=3, smear=0)
"""A palette keeps the common colors best."""
LOSSLESS = Limits((28, 10, 5, 2.8), (16, 7, 4, 2.5), fill=1)
"""Resampling, and another program's anti-aliasing."""
EXACT = Limits((8, 3, 1.5, 1), (5, 2.5, 1.5, 1), fill=1)
"""Two drawings by one renderer: only their coordinates may be rounded."""
BY_AN_EDGE = 0.7
"""The limits rise by this share near an edge from black to white, where ringing is clipped and so leaves a bias."""
ROUNDING: Levels = (4, 2.5, 2, 1.5)
"""What may differ in one place, though all the rest is equal."""
CELL_SHIFT = 3


class Difference(NamedTuple):
    size: float
    """The worst, as a share of what a copy may have: above 1 is another picture."""
    box: Box | None
    """Where that is, unless the pixels are equal."""
    changes: tuple[str, ...] = ()


EQUAL = Difference(0, None)
UNLIKE = Difference(math.inf, None)


def difference(first: Flat, second: Flat, limits: Limits) -> Difference:
    worst = EQUAL
    allowance = None
    for ours, theirs, caps, smear in _planes(first, second, limits):
        edges = contrasts(ours, CELL_SHIFT)
        weights = edges**2 + 1
        weights /= weights.sum()
        if allowance is None:  # The luma's edges serve every plane.
            allowance = 1 + BY_AN_EDGE / 255 * grown(edges)
        gaps = np.subtract(ours, theirs, dtype=np.float32)
        for level, (cap, floor, times) in enumerate(zip(caps, ROUNDING, limits.stands_out, strict=True)):
            peaks, gaps = descend(gaps, CELL_SHIFT - level)
            usual = floor + times * np.vdot(peaks, weights) + (0 if level else smear * edges)
            peaks /= np.minimum(cap * allowance, usual)
            size = float(peaks.max())
            if size > worst.size:
                row, column = divmod(int(peaks.argmax()), peaks.shape[1])
                worst = Difference(size, Box(*(cells << CELL_SHIFT for cells in (column, row, 1, 1))))
    if worst.box and limits.fill < math.inf and (filled := _fills(first.image, second.image, limits.fill)).size > 1:
        return filled if filled.size > worst.size else worst
    return worst


def _fills(first: Image.Image, second: Image.Image, limit: float) -> Difference:
    """The largest gap at the middle of 3x3 pixels that have one color in each picture."""
    is_even = np.ones((first.height, first.width), bool)[1:-1, 1:-1]
    both = [np.asarray(image.convert("RGBX")) for image in (first, second)]
    for pixels in both:
        colors = pixels.view(np.uint32)[..., 0]
        middle = colors[:, 1:-1]
        in_rows = (colors[:, :-2] == middle) & (colors[:, 2:] == middle)
        is_even &= in_rows[:-2] & in_rows[1:-1] & in_rows[2:] & (middle[:-2] == middle[1:-1])
        is_even &= middle[2:] == middle[1:-1]
    gaps = (np.maximum(*both) - np.minimum(*both))[1:-1, 1:-1] * is_even[..., None]
    if not gaps.any():
        return EQUAL
    row, column, _ = map(int, np.unravel_index(gaps.argmax(), gaps.shape))
    return Difference(int(gaps.max()) / limit, Box(column, row, 3, 3))


def resized(flat: Flat, size: tuple[int, int], method: Image.Resampling) -> Flat:
    return Flat(flat.image.resize(size, method), flat.alpha and flat.alpha.resize(size, method))


def _planes(first: Flat, second: Flat, limits: Limits) -> Iterator[tuple[Plane, Plane, Levels, float]]:
    """Transparency counts only if both have it, since some formats cannot."""
    mode = "L" if first.image.mode == second.image.mode == "L" else "YCbCr"
    pairs = zip(first.image.convert(mode).split(), second.image.convert(mode).split(), strict=True)
    for band, (ours, theirs) in enumerate(pairs):
        yield np.asarray(ours), np.asarray(theirs), *((limits.chroma, limits.smear) if band else (limits.luma, 0))
    if first.alpha and second.alpha:
        yield np.asarray(first.alpha), np.asarray(second.alpha), limits.luma, 0
