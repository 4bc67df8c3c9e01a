"""Draw a sketch, or a region of it, at any size. Large pictures are drawn in bands, so memory is that of the result."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.arrays import Lists
from lshsk.core.geometry.curves import CurveArray
from lshsk.core.geometry.paths import flatten, path_starts
from lshsk.core.picture import Box, Picture, bands, check_size, premultiply
from lshsk.core.polynomials import pixel_centers
from lshsk.core.sketch.insets import paste_inset
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketch.raster import changes_along_rows, sum_to_pixels
from lshsk.core.sketch.round_pen import stroke_cover
from lshsk.core.sketch.shading import shade
from lshsk.core.sketch.shadows import shadow_layer

PEN_TOLERANCE = 0.02
"""In the output's pixels, of the polylines along which a round pen is drawn."""


def render(sketch: Sketch, size: tuple[int, int] | None = None, region: Box | None = None) -> Picture:
    """Anti-aliased, except that labels never blend and a hard-edged image stays hard at its own scale."""
    region = region or Box(0, 0, *sketch.size)
    width, height = size or (max(1, round(region.width)), max(1, round(region.height)))
    check_size(width, height)
    unscaled = (width, height) == region[2:] and region.x % 1 == region.y % 1 == 0
    if len(sketch.dots) and not unscaled:  # Resampling would let in those just outside.
        sketch = replace(sketch, dots=dots_within(sketch.dots, region.touched()))
    painter = Painter(sketch)
    pixels = np.empty((height, width, sketch.channels), np.uint8)
    row_height = region.height / height
    for rows in bands(height, max(width, region.width * row_height if len(sketch.dots) else 0)):
        box = Box(region.x, region.y + rows.start * row_height, region.width, (rows.stop - rows.start) * row_height)
        if unscaled:
            painter.draw_unscaled(box, pixels[rows])
            add_dots(sketch.dots, box, pixels[rows])
        else:
            painter.draw_scaled(box, pixels[rows])
    for inset in sketch.insets:
        paste_inset(inset, pixels, region, sketch.labels is None)
    return Picture(pixels, sketch.labels, sketch.dpi and sketch.dpi * width / region.width)


def paints_on_grid(
    curves: CurveArray, count: int, xs: NDArray[np.float64], ys: NDArray[np.float64], step: float
) -> NDArray[np.int32]:
    """(ys, xs), which are `step` apart: drawn with each paint's number for its color."""
    view = {"x": xs[0] - step / 2, "y": ys[0] - step / 2, "scale_x": 1 / step, "scale_y": 1 / step}
    changes = changes_along_rows(curves, np.arange(count, dtype=np.float32)[:, None], view, len(xs), len(ys), True)
    return np.asarray(changes[:, :-1, 0].cumsum(axis=1).round().clip(0, count - 1), np.int32)


def dots_within(dots: NDArray[Any], box: Box) -> NDArray[Any]:
    first, last = np.searchsorted(dots["y"], np.array([box.y, box.y + box.height], np.int32))
    rows = dots[first:last]
    return rows[(rows["x"] >= box.x) & (rows["x"] < box.x + box.width)]


def add_dots(dots: NDArray[Any], box: Box, pixels: NDArray[np.uint8]) -> None:
    if len(dots):
        dots = dots_within(dots, box)
        at = dots["y"] - int(box.y), dots["x"] - int(box.x)
        pixels[at] = (pixels[at] + dots["change"][:, : pixels.shape[2]]).clip(0, 255)


class Painter:
    """Draws a sketch's paints, curves and shadings into boxes of pixels."""

    def __init__(self, sketch: Sketch) -> None:
        self.sketch, self.curves, self.paints = sketch, sketch.filled_borders(), premultiply(sketch.paints)

    def draw_unscaled(self, box: Box, pixels: NDArray[np.uint8]) -> None:
        sum_to_pixels(self._changes(box, pixels.shape[1], pixels.shape[0], self.sketch.hard), pixels)

    def draw_scaled(self, box: Box, pixels: NDArray[np.uint8]) -> None:
        sketch, (height, width) = self.sketch, pixels.shape[:2]
        changes = self._changes(box, width, height, sketch.labels is not None)
        # On a hard edge a dot only records which way a pixel fell; the curve is the better guess.
        if len(sketch.dots) and not sketch.hard:
            self._add_blurred_dots(box, changes)
        sum_to_pixels(changes, pixels)
        if sketch.labels:
            pixels[:] = sketch.labels.paints[sketch.labels.numbers(pixels)]

    def _changes(self, box: Box, width: int, height: int, hard: bool) -> NDArray[np.float32]:
        view = {"x": box.x, "y": box.y, "scale_x": width / box.width, "scale_y": height / box.height}
        changes: NDArray[np.float32] = changes_along_rows(self.curves, self.paints, view, width, height, hard)
        if shadow := self.sketch.shadow:
            casting = self.sketch.borders() if self.sketch.centerline else self.curves
            _add_layer(shadow_layer(shadow, casting, self.paints, box, (width, height)), changes)
        if self.sketch.shadings:
            self._add_shadings(box, view, hard, changes)
        if self.sketch.centerline and self.sketch.widths:
            self._add_strokes(view, hard, changes)
        return changes

    def _add_strokes(self, view: dict[str, float], hard: bool, changes: NDArray[np.float32]) -> None:
        curves, widths = self.sketch.strokes()
        starts = path_starts(curves)
        lines = flatten(Lists(curves, starts), PEN_TOLERANCE / max(view["scale_x"], view["scale_y"]))
        cover, owners = stroke_cover(lines, widths, view, changes.shape[1] - 1, changes.shape[0])
        cover = (cover.round() if hard else cover)[..., None]
        inks = self.paints[curves["right"][starts[:-1]]][owners]
        opacity = inks[..., -1:] / 255 if self.sketch.channels % 2 == 0 else 1
        _add_layer(cover * (inks - opacity * changes[:, :-1].cumsum(axis=1)), changes)

    def _add_shadings(self, box: Box, view: dict[str, float], hard: bool, changes: NDArray[np.float32]) -> None:
        height, width = changes.shape[0], changes.shape[1] - 1
        xs, ys = pixel_centers(width, box.x, box.x + box.width), pixel_centers(height, box.y, box.y + box.height)
        for paint, shading in self.sketch.shadings.items():
            reach = shading.box
            margin_x, margin_y = 0.5 / view["scale_x"], 0.5 / view["scale_y"]
            left, right = np.searchsorted(xs, [reach.x - margin_x, reach.x + reach.width + margin_x]).tolist()
            top, bottom = np.searchsorted(ys, [reach.y - margin_y, reach.y + reach.height + margin_y]).tolist()
            if left < right and top < bottom:
                window = view | {"x": xs[left] - margin_x, "y": ys[top] - margin_y}
                alone = (np.arange(len(self.paints)) == paint).astype(np.float32)[:, None]
                cover = changes_along_rows(self.curves, alone, window, right - left, bottom - top, hard)
                layer = cover[:, :-1].cumsum(axis=1) * shade(shading, xs[left:right], ys[top:bottom])
                _add_layer(layer, changes[top:bottom, left : right + 1])

    def _add_blurred_dots(self, box: Box, changes: NDArray[np.float32]) -> None:
        """What the dots change at the sketch's own scale, resampled."""
        around = box.touched(margin=1)
        left, top = int(around.x), int(around.y)
        dots = dots_within(self.sketch.dots, around)
        if not len(dots):
            return
        plain = np.empty((int(around.height), int(around.width), self.sketch.channels), np.uint8)
        self.draw_unscaled(around, plain)
        at = dots["y"] - top, dots["x"] - left
        before = premultiply(plain[at])
        add_dots(dots, around, plain)
        difference = np.zeros(plain.shape[:2], np.float32)
        size = changes.shape[1] - 1, changes.shape[0]
        source = box.x - left, box.y - top, box.x + box.width - left, box.y + box.height - top
        for channel, levels in enumerate((premultiply(plain[at]) - before).T):
            difference[at] = levels
            layer = Image.fromarray(difference).resize(size, Image.Resampling.BILINEAR, source)
            _add_layer(np.asarray(layer), changes[..., channel])


def _add_layer(layer: NDArray[np.float32], changes: NDArray[np.float32]) -> None:
    changes[:, :-1] += layer
    changes[:, 1:] -= layer
