"""The ways to see a query: as it is, and as it would be if its crop had left a margin."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from lshsk.core.curves import CURVE, CurveArray, sample
from lshsk.core.sketch import Sketch


def padded(sketch: Sketch) -> CurveArray | None:
    """The outline with the commonest paint laid around the image, or None if that adds no edge."""
    borders, outline = sketch.borders(), sketch.outline()
    if len(borders) == len(outline) and 0 in (paper := _commonest_paint(sketch, borders), ):
        return None
    paper = _commonest_paint(sketch, borders)
    rim = [(*ends, 0, 0, paper, paint, 0) for ends, paint in _rim(sketch.size, borders) if paint != paper]
    return np.concatenate([outline, np.array(rim, CURVE)]) if rim else None


def _commonest_paint(sketch: Sketch, borders: CurveArray) -> int:
    """By Green's theorem, a region's area is the sum of x * nx over its border, with the normal pointing out."""
    pieces = sample(borders, max(sketch.size) / 16)
    flux = np.bincount(pieces["curve"], pieces["x"] * pieces["nx"] * pieces["length"], len(borders))
    areas = np.bincount(borders["left"], flux, len(sketch.paints)) - np.bincount(borders["right"], flux, len(sketch.paints))
    areas[0] += sketch.size[0] * sketch.size[1]
    return int(areas.argmax())


def _rim(size: tuple[int, int], borders: CurveArray) -> Iterator[tuple[tuple[float, ...], int]]:
    """The frame, clockwise, in stretches of one paint: (x0, y0, x1, y1) and that paint."""
    width, height = size
    corners = [(0, 0), (width, 0), (width, height), (0, height), (0, 0)]
    for start, end in pairwise(corners):
        axis = int(start[0] == end[0])
        along, across, level = "xy"[axis], "yx"[axis], start[1 - axis]
        lines = borders[(borders[f"{across}0"] == level) & (borders[f"{across}1"] == level) & (borders["kind"] == 0)]
        low, high = np.sort([lines[f"{along}0"], lines[f"{along}1"]], axis=0)
        stops = sorted({start[axis], end[axis], *low.tolist(), *high.tolist()}, reverse=start[axis] > end[axis])
        for a, b in pairwise(stops):
            over = lines[(low < (a + b) / 2) & ((a + b) / 2 < high)]
            paint = int(max(over["left"][0], over["right"][0])) if len(over) else 0
            yield ((level, a, level, b) if axis else (a, level, b, level)), paint
