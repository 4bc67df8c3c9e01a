# cython kernel
"""Curves as cubic Bézier curves, which is all that most drawing formats have."""

import numpy as np
from cython import address, cfunc, declare, nogil
from cython.cimports.lshsk.core.geometry.cubics import MAX_PIECES, Cubic, CubicPtr, Spline, SplinePtr
from cython.cimports.lshsk.core.geometry.curves import LINE, ConstCurves, CurveIn, Point, distance, point_at
from cython.cimports.lshsk.core.types import Doubles2D, Index, Longs, Real

from lshsk.core.arrays import Lists

NUDGE = declare(Real, 1e-5)
"""A step of t, for derivatives."""
CHECKS = declare(Index, 8)
"""A cubic is measured against its curve at every eighth."""


def cubics(curves: ConstCurves, tolerance: Real) -> Lists:
    """For each curve, rows of four control points. A line has none."""
    starts = np.zeros(curves.shape[0] + 1, np.int64)
    bounds: Longs = starts
    table = np.empty((curves.shape[0] + MAX_PIECES, 8))
    rows: Doubles2D = table
    spline = declare(Spline)
    for i in range(curves.shape[0]):
        count = 0 if curves[i].kind == LINE else fit_spline(address(curves[i]), tolerance, address(spline))
        bounds[i + 1] = bounds[i] + count
        if bounds[i + 1] > rows.shape[0]:
            rows = table = np.concatenate([table, table])
        for piece in range(count):
            for k in range(4):
                at = spline.pieces[piece].points[k]
                rows[bounds[i] + piece, 2 * k], rows[bounds[i] + piece, 2 * k + 1] = at.x, at.y
    return Lists(table[: bounds[curves.shape[0]]].view(complex), starts)


@cfunc
@nogil
def fit_spline(curve: CurveIn, tolerance: Real, spline: SplinePtr) -> Index:
    """Fill it with the fewest pieces that follow equal stretches of the curve, and count them."""
    count: Index = 1
    piece: Index = 0
    while piece < count:
        start, stop = 2.0 * piece / count - 1, 2.0 * (piece + 1) / count - 1
        spline.pieces[piece] = cubic_along(curve, start, stop)
        piece += 1
        if count < MAX_PIECES and stray(address(spline.pieces[piece - 1]), curve, start, stop) > tolerance:
            piece, count = 0, count + 1
    return count


@cfunc
@nogil
def velocity(curve: CurveIn, t: Real) -> Point:
    behind, ahead = point_at(curve, t - NUDGE), point_at(curve, t + NUDGE)
    return Point((ahead.x - behind.x) / (2 * NUDGE), (ahead.y - behind.y) / (2 * NUDGE))


@cfunc
@nogil
def cubic_along(curve: CurveIn, start: Real, stop: Real) -> Cubic:
    """With the curve's tangents at both ends, and handles stretched alike to pass nearest its middle."""
    a, middle, b = point_at(curve, start), point_at(curve, (start + stop) / 2), point_at(curve, stop)
    leaving, arriving, third = velocity(curve, start), velocity(curve, stop), (stop - start) / 3
    pull = Point(3 * third * (leaving.x - arriving.x) / 8, 3 * third * (leaving.y - arriving.y) / 8)
    miss = Point(middle.x - (a.x + b.x) / 2 - pull.x, middle.y - (a.y + b.y) / 2 - pull.y)
    reach = third * (1 + (miss.x * pull.x + miss.y * pull.y) / (pull.x**2 + pull.y**2 + NUDGE))
    cubic = declare(Cubic)
    cubic.points[0], cubic.points[1] = a, Point(a.x + reach * leaving.x, a.y + reach * leaving.y)
    cubic.points[2], cubic.points[3] = Point(b.x - reach * arriving.x, b.y - reach * arriving.y), b
    return cubic


@cfunc
@nogil
def stray(cubic: CubicPtr, curve: CurveIn, start: Real, stop: Real) -> Real:
    """How far the cubic gets from the curve. Each of its points is dropped onto the curve by Newton's method."""
    worst: Real = 0
    p = cubic.points
    for check in range(1, CHECKS):
        s = 1.0 * check / CHECKS
        w0, w1, w2, w3 = (1 - s) ** 3, 3 * s * (1 - s) ** 2, 3 * s * s * (1 - s), s**3
        x, y = (
            w0 * p[0].x + w1 * p[1].x + w2 * p[2].x + w3 * p[3].x,
            w0 * p[0].y + w1 * p[1].y + w2 * p[2].y + w3 * p[3].y,
        )
        t = start + s * (stop - start)
        way = velocity(curve, t)
        for _ in range(3):
            at = point_at(curve, t)
            t = min(max(t + ((x - at.x) * way.x + (y - at.y) * way.y) / (way.x**2 + way.y**2 + NUDGE), start), stop)
        worst = max(worst, distance(point_at(curve, t), Point(x, y)))
    return worst
