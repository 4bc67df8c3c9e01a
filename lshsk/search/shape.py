"""One outline, sampled and measured: what tokens and templates are made from."""

from dataclasses import dataclass

import numpy as np

from lshsk.core.curves import CurveArray
from lshsk.core.picture import Box
from lshsk.core.sketch import Sketch
from lshsk.search.edges import Edges
from lshsk.search.library import Outlines
from lshsk.search.records import Records
from lshsk.search.sampling import Sampler

FEWEST_EDGES = 600
MOST_EDGES = 1_000_000


@dataclass(frozen=True, eq=False)
class Shape:
    edges: Records
    """With their chords, measured from `origin`."""
    lookup: Edges
    step: float
    origin: tuple[float, float]
    bounds: Box

    @property
    def radius(self) -> float:
        return float(np.hypot(self.bounds.width, self.bounds.height)) / 2


def outlines_of(sketch: Sketch, curves: CurveArray | None = None) -> Outlines:
    """A batch of one: the sketch's outline, or other curves between its paints."""
    curves = sketch.outline() if curves is None else curves
    colors = sketch.colors
    sizes, precisions = np.array([sketch.size], float), np.array([sketch.precision], float)
    return Outlines(curves, np.array([0, len(curves)]), colors, np.array([0, len(colors)]), sizes, precisions)


def bounds_of(edges: Records) -> Box:
    left, top = float(edges["x"].min()), float(edges["y"].min())
    return Box(left, top, float(edges["x"].max()) - left, float(edges["y"].max()) - top)


def centroid_of(edges: Records) -> tuple[float, float]:
    weights = edges["weight"] + np.float64(1e-9)
    return float((edges["x"] * weights).sum() / weights.sum()), float((edges["y"] * weights).sum() / weights.sum())


def shape_of(edges: Records, step: float, origin: tuple[float, float] = (0, 0)) -> Shape:
    """Takes over `edges`, which must not be empty."""
    edges["x"] -= origin[0]
    edges["y"] -= origin[1]
    lookup = Edges(edges, step)
    lookup.measure_chords()
    return Shape(edges, lookup, step, origin, bounds_of(edges))


def measure(outlines: Outlines, origin: tuple[float, float] | None = None, longest_step: float = np.inf) -> Shape:
    """Sample one image finely enough for its detail, whatever its size. The default origin is its centroid."""
    sampler = Sampler(outlines)
    length = sampler.total_length(0) + 1e-3
    rough = bounds_of(sampler.edges(0, length / 100))
    gap = max(rough.width * rough.height, (rough.width + rough.height) ** 2 / 10) / length
    step = max(min(length / FEWEST_EDGES, gap / 12, longest_step), length / MOST_EDGES, min(0.1, length / 50))
    edges = sampler.edges(0, step)
    return shape_of(edges, step, origin or centroid_of(edges))
