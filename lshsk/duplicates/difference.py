"""Whether two pictures of one size differ by more than resizing and compression would make them.

Those leave small errors along every edge. A change is larger than they ever are, or stands out from them in one place.
So at each of four scales, the worst cell is held against a fixed limit and against a multiple of the typical cell.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import grown
from lshsk.core.picture import Box
from lshsk.duplicates.cells import CELL, contrasts, fill_gap, luma_and_chroma, peaks
from lshsk.duplicates.thumbnails import Flat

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


class Difference(NamedTuple):
    size: float
    """The worst, as a share of what a copy may have: above 1 is another picture."""
    box: Box | None
    """Where that is, unless the pixels are equal."""
    changes: tuple[str, ...] = ()


EQUAL = Difference(0, None)
UNLIKE = Difference(math.inf, None)


def difference(first: Flat, second: Flat, limits: Limits) -> Difference:
    """Transparency counts only if both have it, since some formats cannot."""
    is_gray = len(first.colors) == len(second.colors) == 1
    colors = [flat.colors if is_gray or len(flat.colors) == 3 else flat.colors.repeat(3, 0) for flat in (first, second)]
    ours, theirs = colors if is_gray else map(luma_and_chroma, colors)
    if first.alpha is not None and second.alpha is not None:
        ours, theirs = np.vstack([ours, first.alpha]), np.vstack([theirs, second.alpha])
    caps, floors, times, smears = _table(limits, len(ours))
    gaps, edges = peaks(ours, theirs), contrasts(ours)[:, None]
    weights = edges**2 + 1
    typical = (gaps * weights).sum(axis=(2, 3), keepdims=True) / weights.sum(axis=(2, 3), keepdims=True)
    allowance = 1 + BY_AN_EDGE / 255 * grown(edges[0, 0])  # The luma's edges serve every plane.
    gaps /= np.minimum(caps * allowance, floors + times * typical + smears * edges)
    if not (size := float(gaps.flat[place := int(gaps.argmax())])):
        return EQUAL
    if limits.fill < math.inf:
        gap, left, top = fill_gap(colors[0], colors[1], int(limits.fill))
        if gap / limits.fill > size:
            return Difference(gap / limits.fill, Box(left, top, 3, 3))
    row, column = divmod(place % allowance.size, allowance.shape[1])
    return Difference(size, Box(CELL * column, CELL * row, CELL, CELL))


@cache
def _table(limits: Limits, planes: int) -> NDArray[np.float32]:
    """(4, planes, scales, 1, 1): the fixed limit, and the terms of the one that depends on the rest of the picture."""
    luma = limits.luma, ROUNDING, limits.stands_out, (0, 0, 0, 0)
    chroma = limits.chroma, ROUNDING, limits.stands_out, (limits.smear, 0, 0, 0)
    rows = [luma, chroma, chroma, luma] if planes > 2 else [luma, luma]
    return np.array(rows[:planes], np.float32).swapaxes(0, 1)[..., None, None]
