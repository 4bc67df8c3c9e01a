"""The guarantee: draw the quantized sketch, check every block against its pixels, and mend what is out of bounds.

Stray pixels get a dot each. A block where many fail is no flat graphic, and becomes an inset.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import join
from lshsk.core.picture import Box, Picture, bands
from lshsk.core.sketch.insets import make_insets
from lshsk.core.sketch.model import DOT, Sketch
from lshsk.core.sketch.render import Painter, render
from lshsk.core.sketch.residuals import compare

BLOCK = 32
DENSE_SHARE, DENSE_SHARE_UNDOTTED = 0.55, 0.3
"""A block in which more pixels fail becomes an inset."""
MAX_INSETS = 64


class Bound(NamedTuple):
    """A pixel may be off by floor + slope x (the contrast within `reach` pixels of it)."""

    floor: float
    slope: float = 0.0
    reach: int = 0
    strict: bool = True
    """Straight colors are bound too, and not only what shows of them through their alpha."""
    dots: bool = True
    """Without them, stray pixels stay as they are, and fewer make an inset."""


class Checked(NamedTuple):
    sketch: Sketch
    mean_error: float
    max_error: float


def check(sketch: Sketch, picture: Picture, bound: Bound, textures: Sequence[Box] = ()) -> Checked:
    """`textures` are known to need insets."""
    width, height = picture.size
    painter = Painter(sketch)
    dense = np.zeros((-(-height // BLOCK), -(-width // BLOCK)), bool)
    dots, total, worst = [], 0.0, 0.0
    crowd = (DENSE_SHARE if bound.dots else DENSE_SHARE_UNDOTTED) * BLOCK * BLOCK
    for band in bands(height, width, BLOCK):
        top, bottom = band.start, band.stop
        drawn = np.empty((bottom - top, width, picture.channels), np.uint8)
        painter.draw_unscaled(Box(0, top, width, bottom - top), drawn)
        for box in textures:
            rows, columns = box._replace(y=box.y - top).slices()
            drawn[rows, columns] = picture.pixels[band][rows, columns]
        failures = np.zeros(drawn.shape[:2], np.uint8)
        errors = compare(picture.pixels, top, drawn, bound._asdict(), failures)
        total, worst = total + errors["total"], max(worst, errors["worst"])
        if errors["failed"]:
            ys, xs = np.divmod(failures.view(bool).ravel().nonzero()[0], width)
            if errors["failed"] > crowd:
                crowded = _count_by_block(xs, ys, drawn.shape[:2]) > crowd
                dense[top // BLOCK : top // BLOCK + len(crowded)] = crowded
                stray = ~crowded[ys // BLOCK, xs // BLOCK]
                xs, ys = xs[stray], ys[stray]
            if bound.dots:
                found = np.zeros(len(xs), DOT)
                found["x"], found["y"] = xs, ys + top
                found["change"][:, : picture.channels] = picture.pixels[ys + top, xs].astype(np.int16) - drawn[ys, xs]
                dots.append(found)
    if dots:
        sketch = replace(sketch, dots=join(dots))
    if dense.any() or textures:
        return with_insets(sketch, picture, [*textures, *_boxes_around(dense, picture.size)], bound)
    return Checked(sketch, total / (width * height), worst)


def with_insets(sketch: Sketch, picture: Picture, boxes: list[Box], bound: Bound) -> Checked:
    """Keep these boxes as pixels, and measure the errors again."""
    tolerance = int(bound.floor if bound.strict else min(bound.floor, 2))
    insets = tuple(inset for box in boxes for inset in make_insets(picture, box, tolerance))
    dots = sketch.dots
    for box in boxes:
        inside = (dots["x"] >= box.x) & (dots["x"] < box.x + box.width)
        dots = dots[~(inside & (dots["y"] >= box.y) & (dots["y"] < box.y + box.height))]
    return measure_errors(replace(sketch, dots=dots, insets=insets), picture, bound.strict)


def measure_errors(sketch: Sketch, picture: Picture, strict: bool = False) -> Checked:
    """Of the sketch as it is, with nothing mended."""
    (width, height), total, worst = picture.size, 0.0, 0.0
    measure_only = Bound(255, strict=strict)._asdict()
    for band in bands(height, width / 8):
        drawn = render(sketch, region=Box(0, band.start, width, band.stop - band.start)).pixels
        errors = compare(picture.pixels, band.start, drawn, measure_only, np.empty(drawn.shape[:2], np.uint8))
        total, worst = total + errors["total"], max(worst, errors["worst"])
    return Checked(sketch, total / (width * height), worst)


def _count_by_block(xs: NDArray[Any], ys: NDArray[Any], shape: tuple[int, ...]) -> NDArray[np.intp]:
    rows, columns = (-(-side // BLOCK) for side in shape)
    return np.bincount(ys // BLOCK * columns + xs // BLOCK, minlength=rows * columns).reshape(rows, columns)


def _boxes_around(dense: NDArray[np.bool_], size: tuple[int, int]) -> list[Box]:
    """One box for each cluster of blocks, or one for all if they are many or overlap much."""
    if not dense.any():
        return []
    from scipy import ndimage

    clusters = ndimage.find_objects(ndimage.label(dense, np.ones((3, 3)))[0])
    if len(clusters) > MAX_INSETS or sum(dense[cluster].size for cluster in clusters) > dense.size:
        clusters = ndimage.find_objects(dense.astype(np.uint8))
    corners = [(x.start * BLOCK, y.start * BLOCK, x.stop * BLOCK, y.stop * BLOCK) for y, x in clusters]
    return [Box(x0, y0, min(x1, size[0]) - x0, min(y1, size[1]) - y0) for x0, y0, x1, y1 in corners]
