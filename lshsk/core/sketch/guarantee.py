"""The guarantee: draw the quantized sketch, check every block against its pixels, and mend what is out of bounds.

Stray pixels get a dot each. A block where many fail is no flat graphic, and becomes an inset.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Box, Picture, bands
from lshsk.core.sketch.insets import make_insets
from lshsk.core.sketch.model import DOT, Sketch
from lshsk.core.sketch.render import Painter, render
from lshsk.core.sketch.residuals import compare

BLOCK = 32
DENSE_SHARE = 0.55
MAX_INSETS = 64


class Bound(NamedTuple):
    """A pixel may be off by floor + slope x (the contrast within `reach` pixels of it)."""

    floor: float
    slope: float = 0.0
    reach: int = 0
    strict: bool = True
    """Straight colors are bound too, and not only what shows of them through their alpha."""


class Checked(NamedTuple):
    sketch: Sketch
    mean_error: float
    max_error: float


def check(sketch: Sketch, picture: Picture, bound: Bound) -> Checked:
    width, height = picture.size
    painter = Painter(sketch)
    dense = np.zeros((-(-height // BLOCK), -(-width // BLOCK)), bool)
    dots, total, worst = [], 0.0, 0.0
    for band in bands(height, width, BLOCK):
        top, bottom = band.start, band.stop
        drawn = np.empty((bottom - top, width, picture.channels), np.uint8)
        painter.draw_unscaled(Box(0, top, width, bottom - top), drawn)
        failures = np.zeros(drawn.shape[:2], np.uint8)
        errors = compare(picture.pixels, top, drawn, bound._asdict(), failures)
        total, worst = total + errors["total"], max(worst, errors["worst"])
        if errors["failed"]:
            ys, xs = np.divmod(np.flatnonzero(failures.view(bool)), width)
            if errors["failed"] > DENSE_SHARE * BLOCK * BLOCK:
                crowded = _crowded_blocks(xs, ys, drawn.shape[:2])
                dense[top // BLOCK : top // BLOCK + len(crowded)] = crowded
                stray = ~crowded[ys // BLOCK, xs // BLOCK]
                xs, ys = xs[stray], ys[stray]
            found = np.zeros(len(xs), DOT)
            found["x"], found["y"] = xs, ys + top
            found["change"][:, : picture.channels] = picture.pixels[ys + top, xs].astype(np.int16) - drawn[ys, xs]
            dots.append(found)
    if dots:
        sketch = replace(sketch, dots=np.concatenate(dots))
    if dense.any():
        return with_insets(sketch, picture, _boxes_around(dense, picture.size), bound)
    return Checked(sketch, total / (width * height), worst)


def with_insets(sketch: Sketch, picture: Picture, boxes: list[Box], bound: Bound) -> Checked:
    """Keep these boxes as pixels, and measure the errors again."""
    tolerance = int(bound.floor if bound.strict else min(bound.floor, 2))
    insets = tuple(inset for box in boxes for inset in make_insets(picture, box, tolerance))
    dots = sketch.dots
    for box in boxes:
        inside = (dots["x"] >= box.x) & (dots["x"] < box.x + box.width)
        dots = dots[~(inside & (dots["y"] >= box.y) & (dots["y"] < box.y + box.height))]
    sketch = replace(sketch, dots=dots, insets=insets)
    (width, height), total, worst = picture.size, 0.0, 0.0
    measure_only = Bound(255, strict=bound.strict)._asdict()
    for band in bands(height, width / 8):
        drawn = render(sketch, region=Box(0, band.start, width, band.stop - band.start)).pixels
        errors = compare(picture.pixels, band.start, drawn, measure_only, np.empty(drawn.shape[:2], np.uint8))
        total, worst = total + errors["total"], max(worst, errors["worst"])
    return Checked(sketch, total / (width * height), worst)


def _crowded_blocks(xs: NDArray[Any], ys: NDArray[Any], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    rows, columns = (-(-side // BLOCK) for side in shape)
    counts = np.bincount(ys // BLOCK * columns + xs // BLOCK, minlength=rows * columns).reshape(rows, columns)
    return counts > DENSE_SHARE * BLOCK * BLOCK


def _boxes_around(dense: NDArray[np.bool_], size: tuple[int, int]) -> list[Box]:
    """One box for each cluster of blocks, or one for all if they are many or overlap much."""
    from scipy import ndimage

    clusters = ndimage.find_objects(ndimage.label(dense, np.ones((3, 3)))[0])
    if len(clusters) > MAX_INSETS or sum(dense[cluster].size for cluster in clusters) > dense.size:
        clusters = ndimage.find_objects(dense.astype(np.uint8))
    corners = [(x.start * BLOCK, y.start * BLOCK, x.stop * BLOCK, y.stop * BLOCK) for y, x in clusters]
    return [Box(x0, y0, min(x1, size[0]) - x0, min(y1, size[1]) - y0) for x0, y0, x1, y1 in corners]
