"""What every fitter is given, and what it gives back."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CurveArray, lengths, sample
from lshsk.core.geometry.polygons import Points
from lshsk.core.sketch import placing
from lshsk.core.sketch.model import Sketch

SAMPLES = 400
MIN_STEP = 0.05
MIN_TOLERANCE = 0.07
PRECISION_SHARE = 0.7
SIZE_SHARE = 0.001
"""An outline's tolerance is MIN_TOLERANCE pixels, plus these shares of the sketch's precision and of its own radius."""
PASS = 0.5
"""The least confidence of a fit that gives its name."""


@dataclass(frozen=True)
class Outline:
    """Samples in order along the curves, which have the shape on their right."""

    points: Points
    lengths: NDArray[np.float64]
    inward: Points
    """Unit normals."""
    on_frame: NDArray[np.bool]
    paints: NDArray[np.integer]
    """(samples, 2): inside and outside."""
    precision: float
    """About how far the curves may lie from the true edges, in pixels."""
    wobble: float = 0
    """The share of its radius that the outline may be off besides, as if drawn by hand."""
    squash: float = 0
    """The share of its radius, RMS, by which a circle may be an ellipse besides."""

    @classmethod
    def along(cls, curves: CurveArray, sketch: Sketch) -> Self:
        samples = sample(curves, min(1.0, lengths(curves).sum() / SAMPLES + MIN_STEP))
        points, inward = (samples[x].astype(float) + 1j * samples[y] for x, y in (("x", "y"), ("nx", "ny")))
        on_frame = placing.on_frame(curves, *sketch.size)[samples["curve"]]
        paints = np.stack([curves["right"], curves["left"]], axis=1)[samples["curve"]]
        return cls(points, samples["length"].astype(float), inward, on_frame, paints, sketch.precision)

    def take(self, samples: NDArray[np.bool] | NDArray[np.intp]) -> Self:
        names = "points", "lengths", "inward", "on_frame", "paints"
        return replace(self, **{name: getattr(self, name)[samples] for name in names})

    @cached_property
    def radius(self) -> float:
        """The RMS distance from the centroid."""
        return float(self.points.std())

    @cached_property
    def tolerance(self) -> float:
        """The largest RMS distance at which a shape still explains the outline."""
        return MIN_TOLERANCE + PRECISION_SHARE * self.precision + (SIZE_SHARE + self.wobble) * self.radius

    def rms(self, distances: NDArray[np.float64]) -> float:
        return math.sqrt(self.lengths @ distances**2 / self.lengths.sum())


class Fit(NamedTuple):
    label: str
    parameters: dict[str, Any]
    """In a shape spec's keys."""
    confidence: float
    """Under PASS if the outline is not this shape."""
    error: float
    """The RMS distance from the outline to the shape, in pixels."""


def passed(fit: Fit | None) -> Fit | None:
    return fit if fit and fit.confidence >= PASS else None


def within(error: float, limit: float) -> float:
    """A soft `error < limit`: 1 for no error, a half at the limit, and falling fast beyond it."""
    return 1 / (1 + (error / limit) ** 4)


def pixels(length: float) -> float:
    return round(float(length), 3) + 0


def place(point: complex) -> list[float]:
    return [pixels(point.real), pixels(point.imag)]


def degrees(direction: complex, period: int = 360) -> float:
    return round(math.degrees(cmath.phase(direction)) % period, 3) % period
