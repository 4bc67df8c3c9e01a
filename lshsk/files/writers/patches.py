"""A sketch's dots, as squares of one pixel that are painted over its curves."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import Lists
from lshsk.core.geometry.curves import CurveArray, lines
from lshsk.core.picture import as_rgba, premultiply
from lshsk.core.sketch.dots import blends_of, edge_pixels, in_palette, marks_of, pixels_at
from lshsk.core.sketch.model import Sketch

VIEWER_SLIP = 1 / 4
"""The share of an edge's contrast by which a pixel can be off: viewers smooth edges in steps of about so much."""
OPACITY_STEP = 17
"""Marks are painted in 15 strengths, so that many share one shape."""


class Patches(NamedTuple):
    """In reading order."""

    xs: NDArray[Any]
    ys: NDArray[Any]
    colors: NDArray[np.uint8]
    replaces: NDArray[np.bool]
    """Whether what lies beneath must be taken away first."""

    def by_color(self) -> tuple[NDArray[np.uint8], Lists]:
        """The colors that can be seen, and the loops of each. Neighbors in a row are one rectangle."""
        keys = np.ascontiguousarray(self.colors).view(np.uint32).ravel()
        order = keys.argsort(kind="stable")
        order = order[self.colors[order, 3] > 0]
        xs, ys, keys = self.xs[order], self.ys[order], keys[order].astype(np.int64)
        is_new_color = np.diff(keys, prepend=-1) != 0
        firsts = np.flatnonzero(is_new_color | (np.diff(xs, prepend=0) != 1) | (np.diff(ys, prepend=0) != 0))
        curves = rectangles(xs[firsts], ys[firsts], np.diff(firsts, append=len(xs)), 1)
        return self.colors[order[is_new_color]], Lists(
            curves, 4 * np.flatnonzero(np.append(is_new_color[firsts], True))
        )


def marks(sketch: Sketch) -> Patches:
    """Each is a veil of one of the sketch's own paints where it can be, which keeps the drawing's palette."""
    dots = marks_of(sketch) if len(sketch.dots) else sketch.dots
    if not len(dots):
        return Patches(dots["x"], dots["y"], np.zeros((0, 4), np.uint8), np.zeros(0, bool))
    paints, shares, pixels = blends_of(sketch, dots)
    colors, veils = in_palette(sketch, pixels), sketch.colors[paints]
    is_veil = (paints >= 0) & (veils[:, 3] == 255)
    veils[:, 3] = (shares * 255 / OPACITY_STEP).round() * OPACITY_STEP
    colors[is_veil] = veils[is_veil]
    return Patches(dots["x"], dots["y"], colors, ~is_veil & (colors[:, 3] < 255))


def corrections(sketch: Sketch, tolerance: int) -> Patches:
    """Every dot in its exact color, and every pixel of an edge that a viewer might not draw closely enough."""
    places, curves = edge_pixels(sketch.outline(), sketch.size)
    levels = premultiply(sketch.paints)
    contrasts = abs(levels[curves["right"]] - levels[curves["left"]]).max(axis=1)
    dots = sketch.dots["y"].astype(np.int64) * sketch.size[0] + sketch.dots["x"]
    ys, xs = np.divmod(np.union1d(dots, places[VIEWER_SLIP * contrasts > tolerance]), sketch.size[0])
    for x, y, width, height in (inset.box for inset in sketch.insets):
        is_outside = (xs < x) | (xs >= x + width) | (ys < y) | (ys >= y + height)
        xs, ys = xs[is_outside], ys[is_outside]
    colors = as_rgba(pixels_at(sketch, xs, ys))
    return Patches(xs, ys, colors, colors[:, 3] < 255)


def rectangles(xs: Any, ys: Any, widths: Any, heights: Any) -> CurveArray:
    """Four lines each, clockwise, with `path` numbering them."""
    first = np.asarray(xs) + 1j * np.asarray(ys)
    corners = np.stack([first, first + widths, first + widths + 1j * heights, first + 1j * heights, first], axis=1)
    curves = lines(corners[:, :-1].ravel(), corners[:, 1:].ravel())
    curves["path"] = np.arange(len(curves)) // 4
    return curves
