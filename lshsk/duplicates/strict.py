"""The same picture: another size, format or compression, and nothing else."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import Box
from lshsk.duplicates.difference import EXACT, LOSSLESS, LOSSY, Difference, Limits, difference, resized
from lshsk.duplicates.files import Contents, Fidelity, File
from lshsk.duplicates.thumbnails import SIDE, Flat, thumbnail

MAX_THUMBNAIL_GAP = 4.0
"""The root mean square between two copies' thumbnails, in levels."""
TINY_GAP = 18
"""More, for a picture no larger than its thumbnail. It falls with the area."""
ASPECT_WEIGHT = 400
"""A pixel's rounding in a 32-pixel picture then takes a fifth of that allowance."""
METHODS = Image.Resampling.BICUBIC, Image.Resampling.BOX, Image.Resampling.NEAREST
"""The first is close to every smooth way of resizing. The others are tried if it comes out NEAR."""
NEAR = 3
STANDS_OUT_FROM_DRAWING = 4, 5, 6, 6
"""Higher than between images, as a renderer's anti-aliasing errs more along some edges than along others."""
FRAME_MILLISECONDS = 10
"""A GIF's delays are rounded to this."""
UNLIKE = Difference(math.inf, None)


def vector(file: File, thumbnail: NDArray[np.uint8]) -> NDArray[np.int16]:
    width, height = file.size
    return np.append(thumbnail, ASPECT_WEIGHT * math.log(width / height)).astype(np.int16)


def radius(file: File) -> float:
    """How far its vector may lie from that of a larger copy."""
    return SIDE * (MAX_THUMBNAIL_GAP + TINY_GAP * min(1, SIDE / min(file.size)) ** 2)


def thumbnail_of(contents: Contents) -> NDArray[np.uint8]:
    return thumbnail(contents.frames[0].image)


def compare(keeper: File, kept: Contents, copy: File, copied: Contents) -> Difference:
    fidelities = keeper.format.fidelity, copy.format.fidelity
    if len(kept.frames) != len(copied.frames) or fidelities == (Fidelity.DEEP, Fidelity.DEEP):
        return UNLIKE
    if abs(kept.milliseconds - copied.milliseconds) > FRAME_MILLISECONDS * len(kept.frames):
        return UNLIKE
    if kept.labels or copied.labels:  # In a mask, any other value is another class.
        return Difference(0, None) if (kept.labels, kept.frames) == (copied.labels, copied.frames) else UNLIKE
    is_exact = min(fidelities) is Fidelity.VECTOR and kept.frames[0].image.size == copied.frames[0].image.size
    limits = EXACT if is_exact else LOSSLESS if min(fidelities) >= Fidelity.LOSSLESS else LOSSY
    if Fidelity.VECTOR in fidelities:
        limits = limits._replace(stands_out=STANDS_OUT_FROM_DRAWING)
    methods = METHODS[:1] if Fidelity.VECTOR in fidelities or keeper.size == copy.size else METHODS
    pairs = zip(kept.frames, copied.frames, strict=True)
    return max((_compare_frames(*pair, copy.size[0], limits, methods) for pair in pairs), key=lambda found: found.size)


def _compare_frames(
    kept: Flat, copied: Flat, own_width: int, limits: Limits, methods: tuple[Image.Resampling, ...]
) -> Difference:
    """At the smaller one's size. The box is for the copy at its own width."""
    small, large = sorted((copied, kept), key=lambda flat: flat.image.width * flat.image.height)
    (width, height), (large_width, large_height) = small.image.size, large.image.size
    if abs(width * large_height - height * large_width) > large_width + large_height:  # More than a pixel's rounding.
        return UNLIKE
    best = UNLIKE
    for method in methods:
        found = difference(resized(large, (width, height), method), small, limits)
        best = found if found.size < best.size else best
        if not 1 < best.size < NEAR:
            break
    zoom = own_width / width
    return best._replace(box=best.box and Box(*(round(zoom * number) for number in best.box)))
