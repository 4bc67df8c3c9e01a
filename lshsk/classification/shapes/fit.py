"""What every fitter is given, and what it gives back."""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.polygons import Points


@dataclass(frozen=True)
class Outline:
    """Samples in order along the curves."""

    points: Points
    lengths: NDArray[np.float64]
    precision: float
    """About how far the curves may lie from the true edges, in pixels."""

    @cached_property
    def tolerance(self) -> float:
        """The largest RMS distance at which a shape still explains the outline."""
        return 0.07 + 0.7 * self.precision + 0.001 * float(self.points.std())

    def rms(self, distances: NDArray[np.float64]) -> float:
        return math.sqrt(self.lengths @ distances**2 / self.lengths.sum())


class Fit(NamedTuple):
    label: str
    parameters: dict[str, Any]
    """In a shape spec's keys."""
    confidence: float
    """Under a half if the outline is not this shape."""
    error: float
    """The RMS distance from the outline to the shape, in pixels."""


def within(error: float, limit: float) -> float:
    """A soft `error < limit`: 1 for no error, a half at the limit, and falling fast beyond it."""
    return 1 / (1 + (error / limit) ** 4)


def pixels(length: float) -> float:
    return round(float(length), 3) + 0


def place(point: complex) -> list[float]:
    return [pixels(point.real), pixels(point.imag)]


def degrees(direction: complex, period: int = 360) -> float:
    return round(math.degrees(cmath.phase(direction)) % period, 3) % period
