"""One outline, sampled and measured: what tokens and templates are made from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CurveArray
from lshsk.core.picture import Box
from lshsk.core.sketch.model import Sketch
from lshsk.search.describe.edges import Edges
from lshsk.search.describe.sampling import Sampler
from lshsk.search.library import Outlines
from lshsk.search.records import Records

MIN_EDGES = 600
MAX_EDGES = 1_000_000


class PaintStats(NamedTuple):
    """For each paint."""

    borders: NDArray[np.float64]
    """Its share of the outline."""
    compactness: NDArray[np.float64]
    """4 pi area / border², which is 1 for a disc."""


@dataclass(frozen=True, eq=False)
class EdgeMap:
    """`edges` have their chords measured. They and `bounds` are relative to `origin`."""

    edges: Records
    lookup: Edges
    step: float
    origin: tuple[float, float]
    bounds: Box

    @property
    def radius(self) -> float:
        return float(np.hypot(self.bounds.width, self.bounds.height)) / 2

    def widths(self) -> NDArray[np.float32]:
        """Of the stroke or the gap at each edge: its shorter chord."""
        return np.asarray(np.minimum(*self.edges["chords"].T), np.float32)

    def paint_stats(self, paints: int) -> PaintStats:
        """An area is half the flux of the position through its border.

        Taken from the border's own centroid, it is about right for a region that the frame cuts too.
        """
        x, y, nx, ny, length, weight = (self.edges[name] for name in ("x", "y", "nx", "ny", "length", "weight"))
        dark, light = self.edges["paints"].T.astype(np.intp)

        def summed(values: NDArray[np.float32], on_light: int = 1) -> NDArray[np.float64]:
            return np.asarray(np.bincount(dark, values, paints) + on_light * np.bincount(light, values, paints), float)

        border = summed(length) + 1e-9
        flux = summed(length * (x * nx + y * ny), -1)
        flux -= (summed(length * x) * summed(length * nx, -1) + summed(length * y) * summed(length * ny, -1)) / border
        return PaintStats(summed(weight) / (weight.sum() + 1e-9), (2 * np.pi * flux / border**2).clip(0, 1))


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


def edge_map_of(edges: Records, step: float, origin: tuple[float, float] = (0, 0)) -> EdgeMap:
    """Takes over `edges`, which must not be empty."""
    edges["x"] -= origin[0]
    edges["y"] -= origin[1]
    lookup = Edges(edges, step)
    lookup.measure_chords()
    return EdgeMap(edges, lookup, step, origin, bounds_of(edges))


def measure(outlines: Outlines, origin: tuple[float, float] | None = None, longest_step: float = np.inf) -> EdgeMap:
    """Sample one image finely enough for its detail, whatever its size. The default origin is its centroid."""
    sampler = Sampler(outlines)
    length = sampler.total_length(0) + 1e-3
    rough = bounds_of(sampler.edges(0, length / 100))
    # Area over length is the usual distance between outlines; a long thin shape is counted as a little wider.
    gap = max(rough.width * rough.height, (rough.width + rough.height) ** 2 / 10) / length
    step = max(min(length / MIN_EDGES, gap / 12, longest_step), length / MAX_EDGES, min(0.1, length / 50))
    edges = sampler.edges(0, step)
    return edge_map_of(edges, step, origin or centroid_of(edges))
