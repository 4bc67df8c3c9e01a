# cython kernel
"""Courses that run beside a border: how far in they can go, and few lines and arcs that follow them."""

from typing import Any

import numpy as np
from cython import address, cfunc, declare, nogil
from cython.cimports.libc.math import NAN, copysign, fabs, isnan, sqrt
from cython.cimports.lshsk.core.geometry.curves import ARC, LINE, Curve, Curves, Point, SamplePtr, Samples, arc_height
from cython.cimports.lshsk.core.geometry.disks import touching_radius
from cython.cimports.lshsk.core.geometry.point_grid import Grid
from cython.cimports.lshsk.core.types import Doubles, Doubles2D, Index, Real
from numpy.typing import NDArray

from lshsk.core.arrays import Lists, join
from lshsk.core.geometry.curves import CURVE, CurveArray, ends, sample, starts
from lshsk.core.geometry.polygons import Points

NEARLY_LEVEL = declare(Real, 1e-3)
"""A wall that rises less than this above a sample's tangent is its own border, and no obstacle."""
MAX_CROSSING = declare(Real, 0.5)
"""In pixels. A far wall that lies this little behind a sample has crossed its border, and leaves no room."""
ARC_STEP = 0.25
"""In pixels, between the points of a curve that arcs must pass."""


def room(samples: Samples, walls: NDArray[Any], most: Real, step: Real) -> NDArray[np.float64]:
    """The radius, up to `most`, of the largest disk that touches each sample from the left and crosses no wall.

    Walls are samples too, at most `step` long. One counts only if its `curve` field equals the sample's.
    """
    table = np.full(samples.shape[0], most)
    radii: Doubles = table
    pieces: Samples = walls
    grid: Grid = Grid(walls["x"], walls["y"], most)
    with nogil:
        for i in range(samples.shape[0]):
            cells = grid.around(samples[i].x - most * samples[i].nx, samples[i].y - most * samples[i].ny, most + step)
            for row in range(cells.top, cells.bottom):
                for j in range(
                    grid.starts[row * grid.columns + cells.left], grid.starts[row * grid.columns + cells.right]
                ):
                    wall = address(pieces[grid.members[j]])
                    if wall.curve == samples[i].curve:
                        radii[i] = min(radii[i], radius_to_wall(address(samples[i]), wall))
    return table


@cfunc
@nogil
def radius_to_wall(sample: SamplePtr, wall: SamplePtr) -> Real:
    """Of the disk that just reaches the wall, a short straight piece: between its ends, or else at one of them."""
    x: Real = wall.x - sample.x
    y: Real = wall.y - sample.y
    half: Real = wall.length / 2
    gap, closing = -(x * wall.nx + y * wall.ny), 1 + sample.nx * wall.nx + sample.ny * wall.ny
    if gap >= (-MAX_CROSSING if closing > 1 else 0) and closing > NEARLY_LEVEL:
        radius = max(gap, 0) / closing
        if fabs((radius * sample.nx + x) * wall.ny - (radius * sample.ny + y) * wall.nx) <= half:
            return radius
    return min(
        radius_through(sample, x + half * wall.ny, y - half * wall.nx),
        radius_through(sample, x - half * wall.ny, y + half * wall.nx),
    )


@cfunc
@nogil
def radius_through(sample: SamplePtr, x: Real, y: Real) -> Real:
    """For the point at (x, y) from the sample."""
    return touching_radius(x * x + y * y, -(x * sample.nx + y * sample.ny), NEARLY_LEVEL)


def as_arcs(curves: CurveArray, tolerance: float) -> CurveArray:
    """The same paths, with lines and arcs in place of every conic and polynomial."""
    is_other = curves["kind"] > ARC
    others = curves.compress(is_other)
    samples = sample(others, ARC_STEP)
    courses = Lists(samples["x"] + 1j * samples["y"], samples["curve"].searchsorted(np.arange(len(others) + 1)))
    arcs = follow_all(starts(others), courses, ends(others), np.full(len(samples), tolerance))
    counts = np.ones(len(curves), np.intp)
    counts[is_other] = arcs.lengths
    result, is_new = curves.repeat(counts), is_other.repeat(counts)
    for name in "x0", "y0", "x1", "y1", "params", "kind":
        result[name][is_new] = arcs.values[name]
    return result


def follow_all(firsts: Points, courses: Lists, lasts: Points, slacks: NDArray[np.float64]) -> Lists:
    """For each course, long lines and arcs from its first point to its last, which pass within the slack of each."""
    rows = Lists.of(np.zeros((len(slacks) + 2 * len(firsts), 3)), courses.lengths + 2)
    points = rows.values[:, :2].view(complex)[:, 0]
    between = np.arange(len(slacks)) + 2 * courses.owners + 1
    points[rows.starts[: len(firsts)]], points[between], points[rows.starts[1:] - 1] = firsts, courses.values, lasts
    rows.values[between, 2] = slacks
    followed = [_follow(course) for course in rows.split()]
    return Lists.of(join([np.zeros(0, CURVE), *followed]), list(map(len, followed)))


def _follow(course: Doubles2D) -> CurveArray:
    """Its rows are x, y and slack."""
    table = np.zeros(course.shape[0] - 1, CURVE)
    curves: Curves = table
    count: Index = 0
    start: Index = 0
    with nogil:
        while start < course.shape[0] - 1:
            stop = farthest_stop(course, start)
            height = 0.0 if stop == start + 1 else height_between(course, start, stop)
            a, b = Point(course[start, 0], course[start, 1]), Point(course[stop, 0], course[stop, 1])
            k = 4 * height**2 / ((b.x - a.x) ** 2 + (b.y - a.y) ** 2 + 1e-30)
            curves[count] = Curve(a.x, a.y, b.x, b.y, [height, 0, k, 0], ARC if height else LINE, 0, 0, 0)
            count, start = count + 1, stop
    return table[:count].copy()


@cfunc
@nogil
def farthest_stop(course: Doubles2D, start: Index) -> Index:
    """By doubling the stride until a piece fails to fit, then halving it."""
    reach: Index = start + 1
    stride: Index = 2
    failures: Index = 0
    while stride:
        stop = min(reach + stride, course.shape[0] - 1)
        if stop > reach and not isnan(height_between(course, start, stop)):
            reach = stop
        else:
            failures += 1
        stride = stride // 2 if failures else stride * 2
    return reach


@cfunc
@nogil
def height_between(course: Doubles2D, start: Index, stop: Index) -> Real:
    """Of a line (0) or an arc of at most a half turn that fits these rows; NaN if neither does."""
    half = sqrt((course[stop, 0] - course[start, 0]) ** 2 + (course[stop, 1] - course[start, 1]) ** 2) / 2
    qq: Real = 0
    qv: Real = 0
    vv: Real = 0
    strays: Index = 0
    for i in range(start + 1, stop):
        p = on_chord(course, start, stop, half, i)
        if not fabs(p.x) <= half + course[i, 2]:
            return NAN
        strays += fabs(p.y) > course[i, 2]
        q, v = ((p.x**2 + p.y**2) / half**2 - 1) / 2, p.y / half
        qq, qv, vv = qq + q * q, qv + q * v, vv + v * v
    if not strays:
        return 0
    height = half * arc_height(qq, qv, vv, 0)
    center, side = (height**2 - half**2) / (2 * height), copysign(1, height)
    radius = fabs(height - center)
    for i in range(start + 1, stop):
        p = on_chord(course, start, stop, half, i)
        if fabs(sqrt(p.x**2 + (p.y - center) ** 2) - radius) > course[i, 2] or p.y * side < -course[i, 2]:
            return NAN
    return height if height else NAN


@cfunc
@nogil
def on_chord(course: Doubles2D, start: Index, stop: Index, half: Real, i: Index) -> Point:
    dx, dy = (course[stop, 0] - course[start, 0]) / (2 * half), (course[stop, 1] - course[start, 1]) / (2 * half)
    x, y = course[i, 0] - course[start, 0], course[i, 1] - course[start, 1]
    return Point(x * dx + y * dy - half, y * dx - x * dy)
