"""The regions that shape specs are made of."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.polygons import Points, turns
from lshsk.files.spec.sampling import near_sides, near_zeros, windings

Reals = NDArray[np.float64]
Flags = NDArray[np.bool_]

FLATNESS = 0.004
"""In pixels: how far the chords of a stroke or a rounded corner may stray from their curve."""
MAX_MITER = 10
"""A corner that would reach farther than this many half widths is drawn round."""


class Region(Protocol):
    def contains(self, x: Reals, y: Reals, /) -> Flags:
        """x and y are flat arrays of one length."""

    def is_edge_near(self, x: Reals, y: Reals, reach: float, /) -> Flags:
        """False only where the region's edge is surely further away than `reach`."""


@dataclass(frozen=True)
class Axes:
    """u runs from the origin along `angle`, in degrees clockwise on screen, and v a quarter turn further."""

    origin: Sequence[float] = (0, 0)
    angle: float = 0

    def local(self, x: Reals, y: Reals) -> tuple[Reals, Reals]:
        x, y = x - self.origin[0], y - self.origin[1]
        if not self.angle:
            return x, y
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return x * cos + y * sin, y * cos - x * sin

    def placed(self, points: Points) -> Points:
        """From u + iv to x + iy."""
        return np.asarray(complex(*self.origin) + points * np.exp(1j * math.radians(self.angle)))


class Polynomial:
    """Where p(u, v) >= 0, for p = sum of terms[i, j] u^i v^j."""

    def __init__(self, terms: dict[tuple[int, int], float], axes: Axes) -> None:
        self.axes = axes
        self.coefficients = np.zeros(np.max(list(terms), axis=0) + 1)
        for powers, coefficient in terms.items():
            self.coefficients[powers] = coefficient
        self.rows = [np.trim_zeros(row, "b").tolist() or [0] for row in self.coefficients]

    def value(self, x: Reals, y: Reals) -> Reals:
        """By Horner's rule in v within Horner's rule in u."""
        u, v = self.axes.local(x, y)
        total = np.zeros_like(u)
        for row in self.rows[::-1]:
            total *= u
            total += functools.reduce(lambda partial, coefficient: partial * v + coefficient, row[::-1])
        return total

    def contains(self, x: Reals, y: Reals) -> Flags:
        return self.value(x, y) >= 0

    def is_edge_near(self, x: Reals, y: Reals, reach: float) -> Flags:
        return near_zeros(self.coefficients, *self.axes.local(x, y), reach)


@dataclass(frozen=True)
class Ellipse:
    """A special case of Polynomial with a tight bound, which keeps a spec of thousands of dots quick."""

    radii: Sequence[float]
    axes: Axes

    def contains(self, x: Reals, y: Reals) -> Flags:
        return self._squared_radius(x, y) <= 1

    def is_edge_near(self, x: Reals, y: Reals, reach: float) -> Flags:
        near: Flags = np.abs(np.sqrt(self._squared_radius(x, y)) - 1) <= reach / min(self.radii)
        return near

    def _squared_radius(self, x: Reals, y: Reals) -> Reals:
        u, v = self.axes.local(x, y)
        for along, radius in zip((u, v), self.radii, strict=True):
            along *= 1 / radius
            along *= along
        return np.add(u, v, out=u)


class Polygon:
    """Filled by the nonzero winding rule, as in SVG."""

    def __init__(self, points: Points) -> None:
        self.corners = np.column_stack([points.real, points.imag])

    def contains(self, x: Reals, y: Reals) -> Flags:
        return np.asarray(windings(self.corners, np.ascontiguousarray(x), np.ascontiguousarray(y)) != 0)

    def is_edge_near(self, x: Reals, y: Reals, reach: float) -> Flags:
        return near_sides(self.corners, np.ascontiguousarray(x), np.ascontiguousarray(y), reach)


class Stroke:
    """A line of one width along a closed path. Its corners are round, or else mitered up to MAX_MITER."""

    def __init__(self, path: Points, width: float, is_mitered: bool) -> None:
        self.path, self.half = Polygon(path), width / 2
        angles, outward = turns(path), -1j * np.sign(turns(path)) * np.sign(path - np.roll(path, 1))
        reaches = np.stack([0 * angles, 1 + 0 * angles, 1 / np.cos(angles / 2), 1 + 0 * angles], axis=1)
        kites = path[:, None] + self.half * outward[:, None] * reaches * np.exp(1j * np.outer(angles, [0, 0, 1 / 2, 1]))
        # A traced outline has thousands of corners, nearly all too blunt for a miter to show.
        shows = (self.half * (reaches[:, 2] - 1) > FLATNESS) & (reaches[:, 2] <= MAX_MITER)
        self.miters = [Polygon(kite) for kite in kites[is_mitered & shows]]

    def contains(self, x: Reals, y: Reals) -> Flags:
        on_line = self.path.is_edge_near(x, y, self.half)
        return functools.reduce(np.logical_or, (miter.contains(x, y) for miter in self.miters), on_line)

    def is_edge_near(self, x: Reals, y: Reals, reach: float) -> Flags:
        near = self.path.is_edge_near(x, y, self.half + reach) & ~self.path.is_edge_near(x, y, self.half - reach)
        return functools.reduce(np.logical_or, (miter.is_edge_near(x, y, reach) for miter in self.miters), near)


@dataclass(frozen=True)
class Intersection:
    parts: Sequence[Region]

    def contains(self, x: Reals, y: Reals) -> Flags:
        return np.asarray(np.all([part.contains(x, y) for part in self.parts], axis=0))

    def is_edge_near(self, x: Reals, y: Reals, reach: float) -> Flags:
        near = np.array([part.is_edge_near(x, y, reach) for part in self.parts])
        possible = near | [part.contains(x, y) for part in self.parts]
        return np.asarray(near.any(axis=0) & possible.all(axis=0))
