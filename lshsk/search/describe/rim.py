# cython kernel
"""The rim: where ink runs along an image's frame.

A mark that is cropped tight has edges there, though none can be seen, and a crop has none. So a rim's edges count
where the other image has them, and cost nothing where it does not.
"""

from cython import address, declare
from cython.cimports.libc.math import fabs
from cython.cimports.lshsk.core.geometry.curves import LINE, ConstCurves
from cython.cimports.lshsk.core.types import Index, Real
from cython.cimports.lshsk.search.types import RIM

ON_FRAME = declare(Real, 1.0 / 32)

Stop = tuple[float, int, int]
"""Where a border meets the frame, clockwise from the top-left corner, and the paints before and after it."""


def rim_of(curves: ConstCurves, width: Real, height: Real, paper: Index, is_tight: bool) -> list[tuple[object, ...]]:
    """Rows of CURVE that part `paper` from the ink. If no border meets the frame, only a tight image has any."""
    stops = _stops(curves, width, height) or [(0.0, 0, 0)] * is_tight
    turns: list[float] = [0.0, width, width + height, 2 * width + height]
    around: Real = 2 * (width + height)
    rows: list[tuple[object, ...]] = []
    for i, (start, _, paint) in enumerate(stops):
        stop, last_paint, _ = stops[(i + 1) % len(stops)]
        stop += around if i + 1 == len(stops) else 0
        if paint != paper and paint == last_paint and stop > start:
            corners = [turn + lap for lap in (0, around) for turn in turns if start < turn + lap < stop]
            points = [_point(place % around, width, height) for place in (start, *corners, stop)]
            rows += [(*points[k], *points[k + 1], 0, LINE, paper, paint, RIM) for k in range(len(corners) + 1)]
    return rows


def _stops(curves: ConstCurves, width: Real, height: Real) -> list[Stop]:
    found: set[Stop] = set()
    for i in range(curves.shape[0]):
        curve = address(curves[i])
        for end in range(2):
            x, y = curve.x1 if end else curve.x0, curve.y1 if end else curve.y0
            if fabs(min(x, y, width - x, height - y)) < ON_FRAME:
                place = x + y if min(y, width - x) < ON_FRAME else 2 * (width + height) - x - y
                found.add((place, curve.left, curve.right) if end else (place, curve.right, curve.left))
    # A border that only touches the frame comes and goes at one place.
    return sorted([stop for stop in found if (stop[0], stop[2], stop[1]) not in found])


def _point(place: Real, width: Real, height: Real) -> tuple[float, float]:
    if place < width + height:
        return min(place, width), max(place - width, 0.0)
    return max(2 * width + height - place, 0.0), min(2 * (width + height) - place, height)
