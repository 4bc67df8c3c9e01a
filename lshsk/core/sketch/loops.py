# cython kernel
"""The loops of a sketch that could be copies of each other, each with a sketch of it that no shift changes."""

from typing import Any

import numpy as np
from cython import address, cfunc, declare, nogil
from cython.cimports.libc.math import fabs, sqrt
from cython.cimports.lshsk.core.geometry.curves import ConstCurves, CurveIn, Point, distance, point_at, sample_count
from cython.cimports.lshsk.core.geometry.linear import RealPtr
from cython.cimports.lshsk.core.types import Doubles2D, Flag, Index, Longs, Real, Void
from numpy.typing import NDArray

STEP = declare(Real, 2)
MIN_CURVES = declare(Index, 3)
"""A loop of fewer, such as a circle, costs no more than a pointer to it."""
MAX_COMPARED = declare(Index, 64)
"""More loops than this are all passed on, since hashing them is quicker than comparing each pair."""
ROUNDING = declare(Real, 1e-6)


def candidate_loops(curves: ConstCurves, starts: Longs, tolerance: Real) -> NDArray[Any]:
    """Rows of a path's number, its centroid's x and y, and its spread in four directions (Remark E.4).

    A loop whose spreads are far from all others, or just the same, is left out: most icons have no other.
    """
    table = np.empty((starts.shape[0], 7))
    rows: Doubles2D = table
    count: Index = 0
    for path in range(starts.shape[0] - 1):
        first, last = address(curves[starts[path]]), address(curves[starts[path + 1] - 1])
        if last - first + 1 >= MIN_CURVES and first.x0 == last.x1 and first.y0 == last.y1:
            rows[count, 0] = path
            measure(first, last - first + 1, address(rows[count, 1]))
            count += 1
    if count > MAX_COMPARED:
        return table[:count]
    kept = []
    for row in range(count):
        if has_near_copy(rows, count, row, tolerance):
            kept.append(row)
    return table[kept] if kept else table[:0]


@cfunc
@nogil
def measure(curves: CurveIn, count: Index, out: RealPtr) -> Void:
    """The moments of the loop's polyline, about its start so that a whole shift changes none of them."""
    length = x = y = xx = yy = xy = 0.0
    a = Point(0, 0)
    for i in range(count):
        steps = sample_count(curves + i, STEP)
        for step in range(steps):
            b = point_at(curves + i, 2.0 * (step + 1) / steps - 1)
            b.x, b.y = b.x - curves.x0, b.y - curves.y0
            side = distance(a, b)
            length, x, y = length + side, x + side * (a.x + b.x) / 2, y + side * (a.y + b.y) / 2
            xx += side * (a.x * a.x + a.x * b.x + b.x * b.x) / 3
            yy += side * (a.y * a.y + a.y * b.y + b.y * b.y) / 3
            xy += side * (2 * a.x * a.y + a.x * b.y + b.x * a.y + 2 * b.x * b.y) / 6
            a = b
    length = max(length, ROUNDING)
    x, y = x / length, y / length
    xx, yy, xy = xx / length - x * x, yy / length - y * y, xy / length - x * y
    out[0], out[1], out[2], out[3] = curves.x0 + x, curves.y0 + y, sqrt(fabs(xx)), sqrt(fabs(yy))
    out[4], out[5] = sqrt(fabs(xx + yy + 2 * xy)), sqrt(fabs(xx + yy - 2 * xy))


@cfunc
@nogil
def has_near_copy(rows: Doubles2D, count: Index, row: Index, tolerance: Real) -> Flag:
    for other in range(count):
        gap: Real = 0
        for column in range(3, 7):
            gap = max(gap, fabs(rows[row, column] - rows[other, column]))
        if ROUNDING < gap < tolerance / 2:
            return True
    return False
