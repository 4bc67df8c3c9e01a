# cython kernel
"""Pieces of polynomial curves, each the border between two paints.

A curve runs from (x0, y0) to (x1, y1). In its chord's coordinates, u runs along the chord from -1 to 1 and v, in
pixels, points to the right of travel as seen on screen. Paint `right` lies on that side, `left` on the other.

    LINE        v = 0
    ARC, CONIC  (u - skew * w / half chord)^2 = (1 - w)(1 + k w) with w = v / height; params = (height, skew, k)
    POLYNOMIAL  v = (1 - u^2)(c0 + c1 u + c2 u^2 + c3 u^3); params = (c0, c1, c2, c3)

A conic is an ellipse for k > 0, a parabola for k = 0 and a hyperbola for -1 < k < 0; k = 1 is half an ellipse.
An arc is the conic with no skew and k = (height / half chord)^2. Only the branch between the ends is ever drawn.

The functions on one curve are for kernels, and those on arrays of curves for Python. `bezier` splits and transforms.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from cython import address, cast, cfunc, declare, nogil
from cython.cimports.libc.math import INFINITY, atan, ceil, copysign, sqrt, tan
from cython.cimports.lshsk.core.geometry.curves import (
    LINE,
    POLYNOMIAL,
    Bounds,
    ConstCurves,
    Curve,
    CurveIn,
    Curves,
    Point,
    SamplePtr,
    Samples,
    Walk,
    WalkPtr,
)
from cython.cimports.lshsk.core.types import Doubles, Doubles2D, Index, Real, Void
from numpy.typing import ArrayLike, NDArray

from lshsk.core.geometry.polygons import Points

CurveArray = NDArray[Any]
CURVE = np.dtype(
    [(name, "f8") for name in ("x0", "y0", "x1", "y1")]
    + [("params", "f8", 4)]
    + [(name, "i4") for name in ("kind", "left", "right", "path")]
)
SAMPLE = np.dtype([(name, "f4") for name in ("x", "y", "nx", "ny", "length")] + [("curve", "i4")])
Kind = IntEnum("Kind", ["LINE", "ARC", "CONIC", "POLYNOMIAL"], start=0)

ROUND = declare(Real, 0.1)
"""Past this k, equal steps of a conic's rational parameter are too uneven, and steps of angle replace them."""
SCAN_STEPS = declare(Index, 64)
"""So many steps along a curve miss none of its turns."""


@cfunc
@nogil
def rational_parameter(k: Real, t: Real) -> Real:
    """The s for which a conic's point at t is (u, w) = (s (1 + k), 1 - s²) / (1 + k s²)."""
    return tan(t * atan(sqrt(k))) / sqrt(k) if k > ROUND else t


@cfunc
@nogil
def point_at(curve: CurveIn, t: Real) -> Point:
    """The point at t in [-1, 1]. Equal steps of t are equal steps of angle on an ellipse."""
    return point_of(curve, rational_parameter(curve.params[2], t) if LINE < curve.kind < POLYNOMIAL else t)


@cfunc
@nogil
def walk_along(curve: CurveIn, count: Index) -> Walk:
    """For `next_point` to give `point_at` at the end of each of so many equal steps, without its trigonometry."""
    k: Real = curve.params[2] if LINE < curve.kind < POLYNOMIAL and curve.params[2] > ROUND else 0
    return Walk(-1, rational_parameter(k, 2.0 / count), k)


@cfunc
@nogil
def next_point(curve: CurveIn, walk: WalkPtr) -> Point:
    """By the tangent of a sum."""
    walk.s = (walk.s + walk.step) / (1 - walk.k * walk.s * walk.step)
    return point_of(curve, walk.s)


@cfunc
@nogil
def point_of(curve: CurveIn, s: Real) -> Point:
    """At a conic's rational parameter, or another curve's t."""
    u: Real = s
    v: Real = 0.0
    skew: Real = 0.0
    if curve.kind == POLYNOMIAL:
        v = (1 - s * s) * (curve.params[0] + s * (curve.params[1] + s * (curve.params[2] + s * curve.params[3])))
    elif curve.kind != LINE:
        k = curve.params[2]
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
    walk = walk_along(curve, 8)
    for _ in range(8):
        point = next_point(curve, address(walk))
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
    walk = walk_along(curve, 2 * count)
    for i in range(count):
        middle = next_point(curve, address(walk))
        end = next_point(curve, address(walk))
        length = distance(last, end) + 1e-12
        out[i].x = middle.x
        out[i].y = middle.y
        out[i].nx = (last.y - end.y) / length
        out[i].ny = (end.x - last.x) / length
        out[i].length = length
        out[i].curve = index
        last = end


@cfunc
@nogil
def bounds_of(curve: CurveIn) -> Bounds:
    """From the ends and the places where x or y turns back. Those of a polynomial are found by a scan."""
    box = Bounds(min(curve.x0, curve.x1), min(curve.y0, curve.y1), max(curve.x0, curve.x1), max(curve.y0, curve.y1))
    for i in range(0 if curve.kind == LINE else 4 * SCAN_STEPS if curve.kind == POLYNOMIAL else 4):
        t = i / (2.0 * SCAN_STEPS) - 1 if curve.kind == POLYNOMIAL else turning_point(curve, i // 2, 1 - i % 2 * 2)
        if -1 < t < 1:
            at = point_at(curve, t)
            box = Bounds(min(box.left, at.x), min(box.top, at.y), max(box.right, at.x), max(box.bottom, at.y))
    return box


@cfunc
@nogil
def turning_point(conic: CurveIn, axis: Index, sign: Real) -> Real:
    """The t of a root of k half s² + 2 apex s - half, with the half chord and the apex along one axis; or NaN."""
    k, middle = conic.params[2], point_at(conic, 0)
    half = (conic.y1 - conic.y0 if axis else conic.x1 - conic.x0) / 2
    apex = (middle.y - conic.y0 if axis else middle.x - conic.x0) - half
    s = half / (apex + sign * sqrt(apex * apex + k * half * half))
    return atan(s * sqrt(k)) / atan(sqrt(k)) if k > ROUND else s


@cfunc
@nogil
def nearest_t(curve: CurveIn, point: Point) -> Real:
    """By a scan of the whole curve, and then by halving the step around the best place so far."""
    best: Real = 0
    least: Real = INFINITY
    step: Real = 2.0 / SCAN_STEPS
    for i in range(2 * SCAN_STEPS):
        if i > SCAN_STEPS and i % 2:
            step /= 2
        t = i * step - 1 if i <= SCAN_STEPS else min(max(best + (step if i % 2 else -step), -1.0), 1.0)
        gap = distance(point, point_at(curve, t))
        if gap < least:
            best, least = t, gap
    return best


@cfunc
@nogil
def reversed_curve(curve: Curve) -> Curve:
    """The same border, run from its other end."""
    curve.x0, curve.y0, curve.x1, curve.y1 = curve.x1, curve.y1, curve.x0, curve.y0
    curve.left, curve.right = curve.right, curve.left
    other: Index = 2 if curve.kind == POLYNOMIAL else 1
    curve.params[0], curve.params[other] = -curve.params[0], -curve.params[other]
    return curve


@cfunc
@nogil
def arc_height(qq: Real, qv: Real, vv: Real, side: Real) -> Real:
    """Of the arc on a chord that best fits some points, all in half chords. `side` is the v of the middle point.

    Circles through both ends are q sin θ + v cos θ = 0 with q = (u² + v² - 1) / 2. That is a distance, so the best θ
    is an axis of the points' moments of (q, v); the height is tan(θ / 2).
    """
    cos_twice = (qq - vv) / (sqrt((qq - vv) ** 2 + 4 * qv * qv) + 1e-30)
    cos, sin = sqrt(max(0.0, 1 + cos_twice) / 2), copysign(sqrt(max(0.0, 1 - cos_twice) / 2), -qv)
    if sin * side < 0 and abs(side) > 0.5:
        cos, sin = -cos, -sin
    return sin / (1 + cos + 1e-30)


def sample(curves: ConstCurves, step: Real) -> NDArray[Any]:
    """SAMPLE records about `step` pixels apart, curve by curve."""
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


def starts(curves: CurveArray) -> Points:
    return np.asarray(curves["x0"] + 1j * curves["y0"])


def ends(curves: CurveArray) -> Points:
    return np.asarray(curves["x1"] + 1j * curves["y1"])


def lines(first: Points, last: Points) -> CurveArray:
    """From each of `first` to each of `last`, with paint 0 on both sides."""
    curves = np.zeros(len(first), CURVE)
    curves["x0"], curves["y0"], curves["x1"], curves["y1"] = first.real, first.imag, last.real, last.imag
    return curves


def points_at(curves: ConstCurves, ts: ArrayLike) -> Points:
    """(curves, ts): every curve at every t in [-1, 1]. `ts` may also have a row for each curve."""
    times = np.array(ts, float, ndmin=2, order="C")
    if len(times) not in (1, curves.shape[0]):
        raise ValueError("there must be one row of ts, or one for each curve")
    at: Doubles2D = times
    points = np.empty((curves.shape[0], at.shape[1]), complex)
    out: Doubles2D = points.view(float)
    for i in range(curves.shape[0]):
        for j in range(at.shape[1]):
            point = point_at(address(curves[i]), at[i % at.shape[0], j])
            out[i, 2 * j], out[i, 2 * j + 1] = point.x, point.y
    return points


def rational_parameters(curves: ConstCurves, ts: Doubles) -> NDArray[np.float64]:
    return np.array([rational_parameter(curves[i].params[2], ts[i]) for i in range(curves.shape[0])], float)


def lengths(curves: ConstCurves) -> NDArray[np.float64]:
    return np.array([length_of(address(curves[i])) for i in range(curves.shape[0])], float)


def bounds(curves: ConstCurves) -> NDArray[np.float64]:
    """(curves, 4): left, top, right and bottom."""
    table = np.empty((curves.shape[0], 4))
    out: Doubles2D = table
    for i in range(curves.shape[0]):
        box = bounds_of(address(curves[i]))
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = box.left, box.top, box.right, box.bottom
    return table


def extent(curves: CurveArray) -> tuple[complex, complex]:
    """The top-left and bottom-right corners around one or more curves."""
    boxes = bounds(curves)
    return complex(*boxes[:, :2].min(axis=0)), complex(*boxes[:, 2:].max(axis=0))


def nearest(curves: ConstCurves, points: Points) -> Points:
    """(curves, points): the nearest point of every curve to every point."""
    places = [Point(point.real, point.imag) for point in points.tolist()]
    ts = [[nearest_t(address(curves[i]), place) for place in places] for i in range(curves.shape[0])]
    return points_at(curves, np.reshape(ts, (curves.shape[0], len(places))))


def reverse(curves: CurveArray) -> CurveArray:
    """The same borders, run from the last one's end to the first one's start."""
    table = curves[::-1].copy()
    back: Curves = table
    for i in range(back.shape[0]):
        back[i] = reversed_curve(back[i])
    return table


def shifted(curves: CurveArray, shift: complex) -> CurveArray:
    copy = curves.copy()
    for name, step in ("x0", shift.real), ("y0", shift.imag), ("x1", shift.real), ("y1", shift.imag):
        copy[name] += step
    return copy
