# cython kernel
"""The loops of a sketch that could be copies of each other, each with a sketch of it that no shift changes."""

from typing import Any

import numpy as np
from cython import address, cast, cfunc, declare, nogil
from cython.cimports.libc.math import fabs, sqrt
from cython.cimports.lshsk.core.geometry.curves import (
    ConstCurves,
    CurveIn,
    Point,
    distance,
    length_of,
    point_at,
    sample_count,
)
from cython.cimports.lshsk.core.geometry.linear import RealPtr
from cython.cimports.lshsk.core.types import Doubles2D, Index, Longs, Real, Void, Word
from numpy.typing import NDArray

STEP = declare(Real, 2)
MIN_CURVES = declare(Index, 3)
"""A loop of fewer, such as a circle, costs no more than a pointer to it."""
MAX_COMPARED = declare(Index, 64)
"""The bits of a Word. More loops are all passed on, since hashing them is quicker than comparing each pair."""
LENGTH_SLACK = declare(Real, 16)
SPREAD_SLACK = declare(Real, 0.35)
"""In tolerances. Spreads are means over the whole loop, so those of true copies agree closely."""
ROUNDING = declare(Real, 1e-6)


def candidate_loops(curves: ConstCurves, starts: Longs, tolerance: Real) -> NDArray[Any]:
    """Rows of a path's number, its length, its centroid's x and y, and its spread in four directions (Remark E.4).

    A loop that is far from all others in these, or just the same, is left out: most icons have no other.
    """
    table = np.empty((starts.shape[0], 8))
    rows: Doubles2D = table
    count: Index = 0
    for path in range(starts.shape[0] - 1):
        first, last = address(curves[starts[path]]), address(curves[starts[path + 1] - 1])
        if last - first + 1 >= MIN_CURVES and first.x0 == last.x1 and first.y0 == last.y1:
            rows[count, 0], rows[count, 1] = path, 0
            for i in range(last - first + 1):
                rows[count, 1] += length_of(first + i)
            count += 1
    count = keep_near(rows, count, 1, 2, LENGTH_SLACK * tolerance)
    for row in range(count):
        path = cast(Index, rows[row, 0])
        measure(address(curves[starts[path]]), starts[path + 1] - starts[path], address(rows[row, 2]))
    return table[: keep_near(rows, count, 4, 8, SPREAD_SLACK * tolerance)]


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
    out[4], out[5] = sqrt(fabs((xx + yy) / 2 + xy)), sqrt(fabs((xx + yy) / 2 - xy))


@cfunc
@nogil
def keep_near(rows: Doubles2D, count: Index, start: Index, stop: Index, slack: Real) -> Index:
    """Move to the front the rows that another is near to, but not the same as, in these columns; and count them."""
    if count > MAX_COMPARED:
        return count
    has_near: Word = 0
    for row in range(count):
        for other in range(row):
            gap: Real = 0
            for column in range(start, stop):
                gap = max(gap, fabs(rows[row, column] - rows[other, column]))
            if ROUNDING < gap < slack:
                has_near |= cast(Word, 1) << row | cast(Word, 1) << other
    kept: Index = 0
    for row in range(count):
        if has_near >> row & 1:
            for column in range(rows.shape[1]):
                rows[kept, column] = rows[row, column]
            kept += 1
    return kept
