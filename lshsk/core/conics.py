"""A conic piece in a person's terms: the whole ellipse that it is part of."""

import math
from typing import Any, NamedTuple


class Ellipse(NamedTuple):
    center: complex
    """x + iy"""
    major: float
    minor: float
    angle: float
    """Of the major axis, in degrees clockwise on screen, from 0 to 180."""


def ellipse_through(start: complex, end: complex, shape: Any) -> Ellipse:
    """The ellipse of an ARC or CONIC curve with these ends and `shape` (height, skew, k), where k > 0."""
    height, skew, k = shape[:3]
    half = (end - start) / 2
    apex = complex(skew, height) * half / abs(half)
    reach = (1 + k) / (2 * k)
    # Two conjugate radii, a and b. The point a cos t + b sin t is the sum of two circles that turn opposite ways.
    a, b = half * math.sqrt(k) * reach, apex * reach
    forward, backward = (a - 1j * b) / 2, (a + 1j * b) / 2
    axis = forward * backward
    angle = math.degrees(math.atan2(axis.imag, axis.real)) / 2 % 180
    center = start + half + apex * (1 - reach)
    return Ellipse(center, abs(forward) + abs(backward), abs(abs(forward) - abs(backward)), angle)
