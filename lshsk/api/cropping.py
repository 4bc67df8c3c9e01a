"""The part of an image that `region` names."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Box, Picture, bands
from lshsk.core.sketch.model import Sketch
from lshsk.errors import InputError
from lshsk.notices import notice


def clip(region: Sequence[float], size: tuple[int, int]) -> Box:
    """The part of (x, y, width, height) that lies in an image of this size."""
    if len(region) != 4:
        raise InputError(f"a region is (x, y, width, height), not {region}")
    x, y, width, height = region
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + width, size[0]), min(y + height, size[1])
    if not (left < right and top < bottom):
        raise InputError(f"the region {x:g},{y:g},{width:g},{height:g} lies outside the {size[0]}x{size[1]} image")
    if (left, top, right, bottom) != (x, y, x + width, y + height):
        notice(f"the region is cut to the {size[0]}x{size[1]} image")
    return Box(left, top, right - left, bottom - top)


def whole_pixels(region: Sequence[float], size: tuple[int, int]) -> Box:
    """The pixels of the image that the region touches."""
    x, y, width, height = clip(region, size).touched()
    return Box(x, y, min(width, size[0] - x), min(height, size[1] - y))


def crop(picture: Picture, box: Box) -> Picture:
    """`box` is in whole pixels."""
    x, y, width, height = map(int, box)
    part = replace(picture, pixels=picture.pixels[y : y + height, x : x + width].copy())
    return _relabeled(part, part.pixels[0, :0])[0]


def crop_sketch(sketch: Sketch, box: Box) -> Sketch:
    from lshsk.core.sketch.cut import cut
    from lshsk.core.sketch.guarantee import Bound, check
    from lshsk.core.sketch.render import render

    part = cut(sketch, box)
    if not part.labels:
        return part
    picture, paints = _relabeled(render(part), part.paints)
    bare = replace(part, paints=paints, labels=picture.labels, dots=part.dots[:0], insets=())
    return check(bare, picture, Bound(0)).sketch


def _relabeled(picture: Picture, paints: NDArray[np.uint8]) -> tuple[Picture, NDArray[np.uint8]]:
    """A part of a mask, and some paints, with only their own labels: the others would tell of what lies outside."""
    if not (old := picture.labels):
        return picture, paints
    of_paints, pixels = old.numbers(paints), picture.pixels
    shown = np.zeros(len(old.values), bool)
    shown[of_paints] = True
    for rows in bands(*pixels.shape[:2]):
        shown[old.numbers(pixels[rows])] = True
    labels = old.only(np.flatnonzero(shown).tolist())
    new_paints = labels.paints[shown.cumsum() - 1]
    pixels = np.concatenate([new_paints[old.numbers(pixels[rows])] for rows in bands(*pixels.shape[:2])])
    return replace(picture, pixels=pixels, labels=labels), new_paints[of_paints]
