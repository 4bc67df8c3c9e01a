"""Whole ellipses: the one that a conic piece is part of, and the one that a closed outline resembles."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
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
    half = (end - start) / 2
    height, skew, k = (shape[0], 0, (shape[0] / abs(half)) ** 2) if is_circle else shape[:3]
    apex = complex(skew, height) * half / abs(half)
    reach = (1 + k) / (2 * k)
    # With conjugate radii a and b, the point a cos t + b sin t is the sum of two circles that turn opposite ways.
    a, b = half * math.sqrt(k) * reach, apex * reach
    forward, backward = abs(a - 1j * b) / 2, abs(a + 1j * b) / 2
    center = start + half + apex * (1 - reach)
    return Ellipse(center, forward + backward, abs(forward - backward), _axis_angle(a * a + b * b))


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
    major, minor = (math.sqrt(2 * max(0, spread + sign * abs(stretch))) for sign in (1, -1))
    return Ellipse(complex(origin + center), major, minor, _axis_angle(stretch)), area


def _axis_angle(squared_axis: complex) -> float:
    return math.degrees(cmath.phase(squared_axis)) / 2 % 180
