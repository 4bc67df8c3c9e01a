"""The same picture: another size, format or compression, and nothing else."""

import math

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Box
from lshsk.duplicates.difference import (
    EQUAL,
    EXACT,
    LOSSLESS,
    LOSSY,
    PALETTE,
    UNLIKE,
    Difference,
    Limits,
    difference,
)
from lshsk.duplicates.files import Contents, Fidelity, File
from lshsk.duplicates.resizing import FILTERS, resize
from lshsk.duplicates.thumbnails import SIDE, Flat, thumbnail

MAX_THUMBNAIL_GAP = 4.0
"""The root mean square between two copies' thumbnails, in levels."""
TINY_GAP = 18
"""More, for a picture no larger than its thumbnail. It falls with the area."""
ASPECT_WEIGHT = 400
"""A pixel's rounding in a 32-pixel picture then takes a fifth of that allowance."""
TELLING_COLUMNS = 12
"""So many of a picture's busiest are enough to tell how it was resized."""
AS_DRAWN = "bicubic"
"""Between a renderer's anti-aliasing and a sharp resizing of its work."""
LIMITS = {Fidelity.LOSSY: LOSSY, Fidelity.PALETTE: PALETTE, Fidelity.LOSSLESS: LOSSLESS, Fidelity.VECTOR: LOSSLESS}
"""By the less faithful of two files."""
STANDS_OUT_FROM_DRAWING = 4, 5, 6, 6
"""Higher than between images, as a renderer's anti-aliasing errs more along some edges than along others."""
FRAME_MILLISECONDS = 10
"""A GIF's delays are rounded to this."""


def vector(file: File, thumbnail: NDArray[np.uint8]) -> NDArray[np.int16]:
    width, height = file.size
    return np.append(thumbnail, ASPECT_WEIGHT * math.log(width / height)).astype(np.int16)


def radius(file: File) -> float:
    """How far its vector may lie from that of a larger copy."""
    return SIDE * (MAX_THUMBNAIL_GAP + TINY_GAP * min(1, SIDE / min(file.size)) ** 2)


def thumbnail_of(contents: Contents) -> NDArray[np.uint8]:
    return thumbnail(contents.frames[0])


def compare(keeper: File, kept: Contents, copy: File, copied: Contents) -> Difference:
    fidelities = keeper.format.fidelity, copy.format.fidelity
    if kept.labels and copied.labels:  # In a mask, any other value is another class.
        is_same = kept.labels == copied.labels and np.array_equal(kept.frames[0].colors, copied.frames[0].colors)
        return EQUAL if is_same else UNLIKE
    if not _can_stand_for(kept, copy, copied):
        return UNLIKE
    is_exact = min(fidelities) is Fidelity.VECTOR and kept.frames[0].size == copied.frames[0].size
    limits = EXACT if is_exact else LIMITS[min(fidelities)]
    if Fidelity.VECTOR in fidelities:
        limits = limits._replace(stands_out=STANDS_OUT_FROM_DRAWING)
    is_resized = Fidelity.VECTOR not in fidelities and keeper.size != copy.size
    pairs = zip(kept.frames, copied.frames, strict=True)
    return max(
        (_compare_frames(*pair, copy.size[0], limits, is_resized) for pair in pairs), key=lambda found: found.size
    )


def _can_stand_for(kept: Contents, copy: File, copied: Contents) -> bool:
    """Whether, if they look alike, the copy can go with nothing lost."""
    if copy.format.holds_more or copied.labels or len(kept.frames) != len(copied.frames):
        return False
    if kept.labels and not kept.labels.palette:  # Its grays are ours, and not the file's.
        return False
    if any(a.alpha is None and b.alpha is not None for a, b in zip(kept.frames, copied.frames, strict=True)):
        return False
    return all(abs(ours - theirs) < FRAME_MILLISECONDS for ours, theirs in zip(kept.delays, copied.delays, strict=True))


def _compare_frames(kept: Flat, copied: Flat, own_width: int, limits: Limits, is_resized: bool) -> Difference:
    """At the smaller one's size. The box is for the copy at its own width."""
    small, large = sorted((copied, kept), key=lambda flat: math.prod(flat.size))
    (width, height), (large_width, large_height) = small.size, large.size
    if abs(width * large_height - height * large_width) > large_width + large_height:  # More than a pixel's rounding.
        return UNLIKE
    if large.size != small.size:
        method = _likeliest(large, small) if is_resized else AS_DRAWN
        if method == "box":  # So a renderer draws one picture at two sizes.
            limits = limits._replace(stands_out=STANDS_OUT_FROM_DRAWING)
        alpha = None if large.alpha is None or small.alpha is None else resize(large.alpha, small.size, method)
        large = Flat(resize(large.colors, small.size, method), alpha)
    found = difference(large, small, limits)
    zoom = own_width / width
    return found._replace(box=found.box and Box(*(round(zoom * number) for number in found.box)))


def _likeliest(large: Flat, small: Flat) -> str:
    """The method that comes closest in all, and not the kindest: a wrong one's errors would hide a small change."""
    levels = small.colors.astype(np.int16)
    detail = np.abs(levels[:, 1:] - levels[:, :-1]).sum(axis=1)
    detail[:, 1:] += np.abs(levels[..., 1:] - levels[..., :-1]).sum(axis=1)
    busiest = detail.sum(axis=1).argmax()
    columns = detail[busiest].argsort(kind="stable")[-TELLING_COLUMNS:]
    plane, goal = large.colors[None, busiest % len(large.colors)], levels[busiest].take(columns, 1).astype(np.float32)

    def error(method: str) -> float:
        gaps = resize(plane, small.size, method, columns) - goal
        return float(np.vdot(gaps, gaps))

    return min(FILTERS, key=error)
