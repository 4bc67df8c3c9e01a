# cython kernel
"""The query, prepared once so that many candidates can be laid over it."""

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import fabs, sqrt
from cython.cimports.lshsk.core.types import Flag, Floats2D, Index, Real, Single, Void
from cython.cimports.lshsk.search.edges import Edges
from cython.cimports.lshsk.search.types import DARK, LIGHT, EdgePtr, Window

from lshsk.search.library import Outlines
from lshsk.search.shape import Shape

REACH = declare(Index, 4)
"""How many cells of the map an edge attracts others from."""
KNOBS = declare(Real[16])
def knob(i: Index, v: Real) -> None:
    KNOBS[i] = v
KNOBS[0] = 0.0045
KNOBS[1] = 0.3
KNOBS[2] = 2.5
KNOBS[3] = 0.04


@cfunc
@nogil
def octants(nx: Real, ny: Real) -> Real:
    """Rises with the normal's angle from 0 to 8, by 4 in a half turn."""
    rise = ny / (fabs(nx) + fabs(ny) + 1e-12)
    return 2 + 2 * (rise if nx >= 0 else 2 - rise)


@cfunc
@nogil
def facing_of(nx: Real, ny: Real) -> Index:
    return cast(Index, octants(nx, ny)) & 7


@cfunc
def window_of(shape: Shape, frame: Window) -> Window:
    """Where the query says what is there and what is not: just around its outline, or all of a crop."""
    bounds = Window(shape.bounds.x, shape.bounds.y, shape.bounds.x + shape.bounds.width, shape.bounds.y + shape.bounds.height)
    gap = min(bounds.left - frame.left, bounds.top - frame.top, frame.right - bounds.right, frame.bottom - bounds.bottom)
    margin: Real = shape.radius * (1 if 0.01 < gap < shape.step else 0.04) + 0.1
    inset: Real = min(1.0, 0.02 * shape.radius) if gap > 0.01 else -margin
    return Window(
        max(bounds.left - margin, frame.left + inset),
        max(bounds.top - margin, frame.top + inset),
        min(bounds.right + margin, frame.right - inset),
        min(bounds.bottom + margin, frame.bottom - inset),
    )


@final
@cclass
class Template:
    """Holds a map from a place and one of 8 facings to the nearest edge that faces about that way.

    The two sides of a thin stroke must not be taken for each other, so its edges are found only from their own facing.
    Any other edge is found from both, since recoloring may swap its dark and light.
    """

    def __init__(self, shape: Shape, query: Outlines) -> None:
        edges = shape.edges
        self.edges, self.step, self.radius, self.precision = shape.lookup, shape.step, shape.radius, query.precisions[0]
        (x, y), (width, height) = shape.origin, query.sizes[0]
        self.frame = Window(-x, -y, width - x, height - y)
        self.window = window = window_of(shape, self.frame)
        self.length, self.weight = edges["length"].sum(), edges["weight"].sum()
        self.cell = min(self.radius / 40, 2 * self.step)
        self.reach = REACH * self.cell
        self.thin_width = 1.5 * self.reach
        widths = np.sort(np.minimum(edges["chords"][:, DARK], edges["chords"][:, LIGHT]))
        self.ink_width = widths[len(widths) // 2]
        self.most_offset = KNOBS[3] * self.radius
        self.columns = cast(Index, (window.right - window.left + 2 * self.reach) / self.cell) + 1
        self.rows = cast(Index, (window.bottom - window.top + 2 * self.reach) / self.cell) + 1
        self.nearest = np.full((8, self.rows * self.columns), -1, np.int32)
        distances: Floats2D = np.full((8, self.rows * self.columns), np.inf, np.float32)
        thin: Real = 0
        dark_ink: Real = 0
        i: Index
        with nogil:
            for i in range(self.edges.items.shape[0]):
                edge = address(self.edges.items[i])
                facing = cast(Index, octants(edge.nx, edge.ny) + 7.5)
                for turn in range(1 if self.is_thin(edge) else 2):
                    self.mark(i, facing + 4 * turn & 7, distances)
                    self.mark(i, facing + 4 * turn + 1 & 7, distances)
                thin += edge.length * self.is_thin(edge)
                dark_ink += edge.length if edge.chords[DARK] <= edge.chords[LIGHT] else 0
        self.has_thin_strokes = thin > 0.05 * self.length
        self.ink = DARK if dark_ink >= 0.5 * self.length else LIGHT

    @cfunc
    @nogil
    def mark(self, i: Index, facing: Index, distances: Floats2D) -> Void:
        u: Single = (self.edges.items[i].x - self.window.left + self.reach) / self.cell - 0.5
        v: Single = (self.edges.items[i].y - self.window.top + self.reach) / self.cell - 0.5
        column, line = cast(Index, u + 0.5), cast(Index, v + 0.5)
        for row in range(max(line - REACH, 0), min(line + REACH + 1, self.rows)):
            nearest, least = address(self.nearest[facing, row * self.columns]), address(distances[facing, row * self.columns])
            for k in range(max(column - REACH, 0), min(column + REACH + 1, self.columns)):
                square: Single = (k - u) * (k - u) + (row - v) * (row - v)
                nearest[k] += (i - nearest[k]) * (square < least[k])
                least[k] = min(square, least[k])

    @cfunc
    @nogil
    def lookup(self, x: Real, y: Real, facing: Index) -> Index:
        """The nearest edge within about `reach`, or -1."""
        u, v = (x - self.window.left + self.reach) / self.cell, (y - self.window.top + self.reach) / self.cell
        if 0 <= u < self.columns and 0 <= v < self.rows:
            return self.nearest[facing, cast(Index, v) * self.columns + cast(Index, u)]
        return -1

    @cfunc
    @nogil
    def is_thin(self, edge: EdgePtr) -> Flag:
        return min(edge.chords[DARK], edge.chords[LIGHT]) < self.thin_width

    @cfunc
    @nogil
    def tolerance(self, precision: Real, zoom: Real) -> Real:
        """How far apart, in the query's pixels, two edges may be and still be the same.

        `zoom` is the size of the other image's pixels in the query's.
        """
        noise = KNOBS[2] * sqrt(self.precision**2 + (precision * zoom) ** 2)
        return max(min(KNOBS[0] * self.radius, self.step / 2), KNOBS[1] * max(zoom, 1.0), noise)
