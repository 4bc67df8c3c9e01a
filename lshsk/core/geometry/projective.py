# cython kernel
"""Projective maps of the plane, for kernels: 3x3 matrices that act on (x, y, 1). And upright boxes under them."""

from cython import address, cfunc, declare, nogil
from cython.cimports.libc.math import INFINITY, atan2, fabs, hypot, log
from cython.cimports.lshsk.core.geometry.curves import Bounds, Point
from cython.cimports.lshsk.core.geometry.projective import Transform, including, moved
from cython.cimports.lshsk.core.types import Real


@cfunc
@nogil
def affine(xx: Real, xy: Real, x0: Real, yx: Real, yy: Real, y0: Real) -> Transform:
    t = declare(Transform)
    t.m[0][0], t.m[0][1], t.m[0][2] = xx, xy, x0
    t.m[1][0], t.m[1][1], t.m[1][2] = yx, yy, y0
    t.m[2][0], t.m[2][1], t.m[2][2] = 0, 0, 1
    return t


@cfunc
@nogil
def product(outer: Transform, inner: Transform) -> Transform:
    """First `inner`, then `outer`."""
    t = declare(Transform)
    for i in range(3):
        for j in range(3):
            t.m[i][j] = outer.m[i][0] * inner.m[0][j] + outer.m[i][1] * inner.m[1][j] + outer.m[i][2] * inner.m[2][j]
    return t


@cfunc
@nogil
def inverse(t: Transform) -> Transform:
    back = declare(Transform)
    for i in range(3):
        for j in range(3):
            a, b, c, d = (j + 1) % 3, (j + 2) % 3, (i + 1) % 3, (i + 2) % 3
            back.m[i][j] = t.m[a][c] * t.m[b][d] - t.m[a][d] * t.m[b][c]
    volume = t.m[0][0] * back.m[0][0] + t.m[0][1] * back.m[1][0] + t.m[0][2] * back.m[2][0]
    for i in range(3):
        for j in range(3):
            back.m[i][j] /= volume
    return back


@cfunc
@nogil
def tangent(t: Transform, at: Point) -> Transform:
    """The affine map that agrees with `t` around a point."""
    there = moved(address(t), at.x, at.y)
    far = t.m[2][0] * at.x + t.m[2][1] * at.y + t.m[2][2]
    xx, xy = (t.m[0][0] - there.x * t.m[2][0]) / far, (t.m[0][1] - there.x * t.m[2][1]) / far
    yx, yy = (t.m[1][0] - there.y * t.m[2][0]) / far, (t.m[1][1] - there.y * t.m[2][1]) / far
    return affine(xx, xy, there.x - xx * at.x - xy * at.y, yx, yy, there.y - yx * at.x - yy * at.y)


@cfunc
@nogil
def determinant(t: Transform) -> Real:
    """Of an affine map: how it scales areas, negative if it mirrors."""
    return t.m[0][0] * t.m[1][1] - t.m[0][1] * t.m[1][0]


@cfunc
@nogil
def turn_of(t: Transform) -> Real:
    """Of an affine map, after any mirror from left to right: in radians, either way."""
    flip: Real = 1 if determinant(t) > 0 else -1
    return fabs(atan2(flip * t.m[1][0] - t.m[0][1], flip * t.m[0][0] + t.m[1][1]))


@cfunc
@nogil
def stretch_of(t: Transform) -> Real:
    """Of an affine map: the logarithm of a circle's long axis over its short one."""
    turning = hypot(t.m[0][0] + t.m[1][1], t.m[1][0] - t.m[0][1])
    mirroring = hypot(t.m[0][0] - t.m[1][1], t.m[1][0] + t.m[0][1])
    return log((turning + mirroring) / fabs(turning - mirroring))


@cfunc
@nogil
def similarity(t: Transform, at: Point) -> Transform:
    """The similarity nearest to an affine map, with the same image of a point."""
    flip: Real = 1 if determinant(t) > 0 else -1
    a, b = (t.m[0][0] + flip * t.m[1][1]) / 2, (t.m[1][0] - flip * t.m[0][1]) / 2
    there = moved(address(t), at.x, at.y)
    return affine(a, -flip * b, there.x - a * at.x + flip * b * at.y, b, flip * a, there.y - b * at.x - flip * a * at.y)


@cfunc
@nogil
def bounds_under(t: Transform, box: Bounds) -> Bounds:
    around = Bounds(INFINITY, INFINITY, -INFINITY, -INFINITY)
    for corner in range(4):
        x, y = box.left if corner & 1 else box.right, box.top if corner & 2 else box.bottom
        around = including(around, moved(address(t), x, y))
    return around


@cfunc
@nogil
def grown(box: Bounds, margin: Real) -> Bounds:
    return Bounds(box.left - margin, box.top - margin, box.right + margin, box.bottom + margin)


@cfunc
@nogil
def intersection(one: Bounds, other: Bounds) -> Bounds:
    """Of boxes that do not meet, it has a negative side."""
    return Bounds(
        max(one.left, other.left), max(one.top, other.top), min(one.right, other.right), min(one.bottom, other.bottom)
    )
