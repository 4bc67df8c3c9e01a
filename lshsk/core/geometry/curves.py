# cython kernel
"""Pieces of polynomial curves, each the border between two paints.

A curve runs from (x0, y0) to (x1, y1). In its chord's coordinates, u runs along the chord from -1 to 1 and v, in
pixels, points to the right of travel as seen on screen. Paint `right` lies on that side, `left` on the other.

    LINE        v = 0
    ARC, CONIC  (u - skew * w / half chord)^2 = (1 - w)(1 + k w) with w = v / height; params = (height, skew, k)
    POLYNOMIAL  v = (1 - u^2)(c0 + c1 u + c2 u^2 + c3 u^3); params = (c0, c1, c2, c3)

A conic is an ellipse for k > 0, a parabola for k = 0 and a hyperbola for -1 < k < 0; k = 1 is half an ellipse.
An arc is the conic with no skew and k = (height / half chord)^2. Only the branch between the ends is ever drawn.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from cython import address, cast, cfunc, nogil
from cython.cimports.libc.math import atan, ceil, sqrt, tan
from cython.cimports.lshsk.core.geometry.curves import LINE, POLYNOMIAL, ConstCurves, CurveIn, Point, SamplePtr, Samples
from cython.cimports.lshsk.core.types import Doubles, Doubles3D, Index, Real, Void
from numpy.typing import NDArray

CurveArray = NDArray[Any]
CURVE = np.dtype(
    [(name, "f8") for name in ("x0", "y0", "x1", "y1")]
    + [("params", "f8", 4)]
    + [(name, "i4") for name in ("kind", "left", "right", "path")]
)
SAMPLE = np.dtype([(name, "f4") for name in ("x", "y", "nx", "ny", "length")] + [("curve", "i4")])
Kind = IntEnum("Kind", ["LINE", "ARC", "CONIC", "POLYNOMIAL"], start=0)


@cfunc
@nogil
def point_at(curve: CurveIn, t: Real) -> Point:
    """The point at t in [-1, 1]. Equal steps of t are equal steps of angle on an ellipse."""
    u: Real = t
    v: Real = 0.0
    skew: Real = 0.0
    if curve.kind == POLYNOMIAL:
        v = (1 - t * t) * (curve.params[0] + t * (curve.params[1] + t * (curve.params[2] + t * curve.params[3])))
    elif curve.kind != LINE:
        k = curve.params[2]
        s = tan(t * atan(sqrt(k))) / sqrt(k) if k > 0.1 else t
        w = (1 - s * s) / (1 + k * s * s)
        u = s * (1 + k) / (1 + k * s * s)
        v = w * curve.params[0]
        skew = w * curve.params[1]
    half_x = (curve.x1 - curve.x0) / 2
    half_y = (curve.y1 - curve.y0) / 2
    half = sqrt(half_x * half_x + half_y * half_y) + 1e-12
    along = 1 + u + skew / half
    return Point(curve.x0 + along * half_x - v / half * half_y, curve.y0 + along * half_y + v / half * half_x)


@cfunc
@nogil
def distance(a: Point, b: Point) -> Real:
    return sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2)


@cfunc
@nogil
def length_of(curve: CurveIn) -> Real:
    """In pixels; exact for a line, and within about 1% for the others."""
    last = Point(curve.x0, curve.y0)
    if curve.kind == LINE:
        return distance(last, Point(curve.x1, curve.y1))
    total: Real = 0.0
    step: Index
    for step in range(1, 9):
        point = point_at(curve, step / 4.0 - 1)
        total += distance(last, point)
        last = point
    return total


@cfunc
@nogil
def sample_count(curve: CurveIn, step: Real) -> Index:
    return max(1, cast(Index, ceil(length_of(curve) / step)))


@cfunc
@nogil
def sample_curve(curve: CurveIn, index: Index, count: Index, out: SamplePtr) -> Void:
    """Cut the curve into `count` pieces and write each one's middle, length and right-hand unit normal."""
    last = Point(curve.x0, curve.y0)
    i: Index
    for i in range(count):
        end = point_at(curve, 2.0 * (i + 1) / count - 1)
        middle = point_at(curve, (2.0 * i + 1) / count - 1)
        length = distance(last, end) + 1e-12
        out[i].x = middle.x
        out[i].y = middle.y
        out[i].nx = (last.y - end.y) / length
        out[i].ny = (end.x - last.x) / length
        out[i].length = length
        out[i].curve = index
        last = end


def sample(curves: ConstCurves, step: Real) -> NDArray[Any]:
    """SAMPLE records about `step` pixels apart, curve by curve."""
    i: Index
    total: Index = 0
    for i in range(curves.shape[0]):
        total += sample_count(address(curves[i]), step)
    samples = np.empty(total, SAMPLE)
    out: Samples = samples
    done: Index = 0
    with nogil:
        for i in range(curves.shape[0]):
            count = sample_count(address(curves[i]), step)
            sample_curve(address(curves[i]), i, count, address(out[done]))
            done += count
    return samples


def points_at(curves: ConstCurves, ts: Doubles) -> NDArray[np.float64]:
    """(curve, t, xy): every curve at every t in [-1, 1]."""
    points = np.empty((curves.shape[0], ts.shape[0], 2))
    out: Doubles3D = points
    i: Index
    j: Index
    for i in range(curves.shape[0]):
        for j in range(ts.shape[0]):
            point = point_at(address(curves[i]), ts[j])
            out[i, j, 0] = point.x
            out[i, j, 1] = point.y
    return points
