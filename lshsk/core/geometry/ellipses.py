# cython kernel
"""Whole ellipses: the one that a conic piece is part of, and the one that a closed outline resembles."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from cython import address, cfunc, nogil
from cython.cimports.libc.math import M_PI, atan2, hypot, sqrt
from cython.cimports.lshsk.core.geometry.curves import ARC, CONIC, Curve, CurveIn, Point
from cython.cimports.lshsk.core.geometry.ellipses import Axes
from numpy.typing import NDArray

NEARLY_PARABOLA = 0.01
"""A conic with a smaller k is part of an ellipse too long to mean anything."""


class Ellipse(NamedTuple):
    center: complex
    """x + iy"""
    major: float
    minor: float
    angle: float
    """Of the major axis, in degrees clockwise on screen, from 0 to 180."""


def ellipse_through(start: complex, end: complex, shape: Sequence[float], is_circle: bool = False) -> Ellipse:
    """The ellipse of a CONIC with these ends and `shape` (height, skew, k > 0), or the circle of an ARC."""
    params = [shape[0], shape[1], shape[2], 0]
    conic: Curve = Curve(start.real, start.imag, end.real, end.imag, params, ARC if is_circle else CONIC, 0, 0, 0)
    axes = axes_of(address(conic))
    return Ellipse(complex(axes.x, axes.y), axes.major, axes.minor, axes.angle)


@cfunc
@nogil
def axes_of(conic: CurveIn) -> Axes:
    half = Point((conic.x1 - conic.x0) / 2, (conic.y1 - conic.y0) / 2)
    length, height = hypot(half.x, half.y), conic.params[0]
    skew = 0 if conic.kind == ARC else conic.params[1]
    k = (height / length) ** 2 if conic.kind == ARC else conic.params[2]
    apex = Point((skew * half.x - height * half.y) / length, (skew * half.y + height * half.x) / length)
    reach = (1 + k) / (2 * k)
    # With conjugate radii a and b, the point a cos t + b sin t is the sum of two circles that turn opposite ways.
    a, b = Point(half.x * sqrt(k) * reach, half.y * sqrt(k) * reach), Point(apex.x * reach, apex.y * reach)
    forward, backward = hypot(a.x + b.y, a.y - b.x) / 2, hypot(a.x - b.y, a.y + b.x) / 2
    angle = atan2(2 * (a.x * a.y + b.x * b.y), a.x**2 - a.y**2 + b.x**2 - b.y**2) * 90 / M_PI
    x, y = conic.x0 + half.x + apex.x * (1 - reach), conic.y0 + half.y + apex.y * (1 - reach)
    return Axes(x, y, forward + backward, abs(forward - backward), angle + 180 * (angle < 0))


def ellipse_within(polygon: NDArray[np.complex128]) -> tuple[Ellipse, float]:
    """The ellipse with the same centroid and second moments as a polygon's inside, and the polygon's signed area."""
    origin = polygon.mean()
    a, b = polygon - origin, np.roll(polygon, -1) - origin
    triangles = (a.conj() * b).imag / 2
    area = float(triangles.sum())
    shares = triangles / (area or 1)
    center = complex(shares @ (a + b) / 3)
    stretch = complex(shares @ (a * a + a * b + b * b) / 6 - center**2)
    spread = float(shares @ (abs(a) ** 2 + (a.conj() * b).real + abs(b) ** 2) / 6 - abs(center) ** 2)
    major, minor = math.sqrt(2 * max(0, spread + abs(stretch))), math.sqrt(2 * max(0, spread - abs(stretch)))
    return Ellipse(complex(origin + center), major, minor, math.degrees(cmath.phase(stretch)) / 2 % 180), area
