"""One outline, sampled and measured: what tokens and probes are made from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Box
from lshsk.core.sketch.model import Sketch
from lshsk.search.describe.edges import Edges
from lshsk.search.describe.sampling import Sampler
from lshsk.search.library import Outlines
from lshsk.search.records import Records

MIN_EDGES = 400
MAX_EDGES = 1_000_000
MIN_STEP = 0.25


@dataclass(frozen=True, eq=False)
class EdgeMap:
    """`edges` have their chords measured."""

    edges: Records
    step: float
    bounds: Box
    is_guess: bool = False
    """It is not the outline itself, but a guess at a mark in it."""
    is_cluttered: bool = False
    """A mark is at best a small part of it, as of a photograph."""
    stretch: NDArray[np.float64] | None = None
    """If its coordinates are not the outline's, the 3x3 matrix that takes them back."""

    @property
    def radius(self) -> float:
        return float(np.hypot(self.bounds.width, self.bounds.height)) / 2

    @property
    def length(self) -> float:
        return float(self.edges["weight"].sum()) + 1e-9

    def widths(self) -> NDArray[np.float32]:
        """Of the stroke or the gap at each edge: its shorter chord."""
        return np.asarray(np.minimum(*self.edges["chords"].T), np.float32)


def outlines_of(sketch: Sketch) -> Outlines:
    """A batch of one."""
    curves, colors = sketch.outline(), sketch.colors
    sizes, precisions = np.array([sketch.size], float), np.array([sketch.precision], float)
    return Outlines(curves, np.array([0, len(curves)]), colors, np.array([0, len(colors)]), sizes, precisions)


def bounds_of(edges: Records) -> Box:
    left, top = float(edges["x"].min()), float(edges["y"].min())
    return Box(left, top, float(edges["x"].max()) - left, float(edges["y"].max()) - top)


def edge_map_of(edges: Records, step: float, is_guess: bool = False, is_cluttered: bool = False) -> EdgeMap:
    """Takes over `edges`, which must not be empty."""
    Edges(edges, step, 4).measure_chords()
    return EdgeMap(edges, step, bounds_of(edges), is_guess, is_cluttered)


def sampled(sampler: Sampler, longest_step: float = np.inf) -> tuple[Records, float]:
    """The first image's edges and their length: short enough for its detail, whatever its size."""
    length, (_, _, width, height) = sampler.length(0), sampler.bounds(0)
    # Area over length is the usual distance between outlines; a long thin shape is counted as a little wider.
    gap = max(width * height, (width + height) ** 2 / 10) / length
    step = max(min(length / MIN_EDGES, gap / 6, longest_step), length / MAX_EDGES, min(MIN_STEP, length / 50))
    return sampler.edges(0, step), step
