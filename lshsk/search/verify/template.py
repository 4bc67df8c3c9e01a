# cython kernel
"""The query, prepared once so that many candidates can be laid over it."""

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import fabs, sqrt
from cython.cimports.lshsk.core.types import Flag, Floats2D, Index, Real, Single, Void
from cython.cimports.lshsk.search.types import DARK, LIGHT, EdgePtr, Window

from lshsk.search.describe.edge_map import EdgeMap
from lshsk.search.library import Outlines

REACH = declare(Index, 4)
"""How many cells of the map an edge attracts others from."""
MAX_CELLS = declare(Real, 1e6)
MAX_OFFSET = declare(Real, 0.04)
"""How much bolder a hit may be on each side, as a share of the query's radius."""
SHAPE_TOLERANCE = declare(Real, 0.0045)
"""The least tolerance, as a share of the query's radius..."""
PIXEL_TOLERANCE = declare(Real, 0.3)
"""...and in pixels of the coarser image."""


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


@final
@cclass
class Template:
    """Holds a map from a place and one of 8 facings to the nearest edge that faces about that way.

    The two sides of a thin stroke must not be taken for each other, so its edges are found only from their own facing.
    Any other edge is found from both, since recoloring may swap its dark and light.
    """

    def __init__(self, edge_map: EdgeMap, query: Outlines) -> None:
        self.edges, self.step, self.radius, self.precision = (
            edge_map.lookup,
            edge_map.step,
            edge_map.radius,
            query.precisions[0],
        )
        self.length, self.weight = edge_map.edges["length"].sum(), edge_map.edges["weight"].sum()
        (x, y), (width, height) = edge_map.origin, query.sizes[0]
        self.frame = Window(-x, -y, width - x, height - y)
        self.set_window(edge_map)
        width, height = max(0, self.window.right - self.window.left), max(0, self.window.bottom - self.window.top)
        self.cell = max(min(self.radius / 40, 2 * self.step), sqrt(width * height / MAX_CELLS))
        self.reach, self.density = REACH * self.cell, 1 / self.cell
        self.columns, self.rows = int(width / self.cell) + 2 * REACH + 1, int(height / self.cell) + 2 * REACH + 1
        self.measure_strokes(edge_map)
        normals = (edge_map.edges["nx"] + 1j * edge_map.edges["ny"]) ** 2
        along = np.angle(-(normals * edge_map.edges["weight"]).sum()) / 2  # The direction that the fewest normals have.
        self.along_x, self.along_y = np.cos(along), np.sin(along)
        self.fill_map()

    def set_window(self, edge_map: EdgeMap) -> None:
        """Where the query says what is there and what is not: just around its outline, or all of a crop."""
        frame, (left, top, width, height) = self.frame, edge_map.bounds
        gap = min(left - frame.left, top - frame.top, frame.right - left - width, frame.bottom - top - height)
        padded = gap <= 0.01
        self.is_cut = not padded and gap < self.step
        margin: Real = self.radius * (1 if self.is_cut else 0.04) + 0.1
        inset: Real = -margin if padded else min(1.0, 0.02 * self.radius)
        self.window = Window(
            max(left - margin, frame.left + inset),
            max(top - margin, frame.top + inset),
            min(left + width + margin, frame.right - inset),
            min(top + height + margin, frame.bottom - inset),
        )

    def measure_strokes(self, edge_map: EdgeMap) -> None:
        """Ink is the side with the shorter chords. A finer pen can take away no more of it than there is."""
        dark, light = edge_map.edges["chords"].T
        widths = edge_map.widths()
        self.ink = DARK if 2 * np.count_nonzero(dark <= light) >= len(widths) else LIGHT
        self.ink_width = np.partition(widths, len(widths) // 2)[len(widths) // 2]
        self.thin_width = 1.5 * self.reach
        self.has_thin_strokes = np.count_nonzero(widths < self.thin_width) > 0.05 * len(widths)
        bolder: Real = MAX_OFFSET * self.radius
        finer: Real = min(bolder, 0.45 * self.ink_width)
        self.least_offset, self.most_offset = (-finer, bolder) if self.ink == DARK else (-bolder, finer)

    def fill_map(self) -> None:
        self.nearest = np.full((8, self.rows * self.columns), -1, np.int32)
        distances: Floats2D = np.full((8, self.rows * self.columns), np.inf, np.float32)
        with nogil:
            for i in range(self.edges.items.shape[0]):
                edge = address(self.edges.items[i])
                facing = cast(Index, octants(edge.nx, edge.ny) + 7.5)
                for turn in range(1 if self.is_thin(edge) else 2):
                    self.mark(i, (facing + 4 * turn) & 7, distances)
                    self.mark(i, (facing + 4 * turn + 1) & 7, distances)

    @cfunc
    @nogil
    def mark(self, i: Index, facing: Index, distances: Floats2D) -> Void:
        u: Single = (self.edges.items[i].x - self.window.left) * self.density + REACH - 0.5
        v: Single = (self.edges.items[i].y - self.window.top) * self.density + REACH - 0.5
        column, line = cast(Index, u + 0.5), cast(Index, v + 0.5)
        for row in range(max(line - REACH, 0), min(line + REACH + 1, self.rows)):
            nearest = address(self.nearest[facing, row * self.columns])
            least = address(distances[facing, row * self.columns])
            for k in range(max(column - REACH, 0), min(column + REACH + 1, self.columns)):
                square: Single = (k - u) * (k - u) + (row - v) * (row - v)
                nearest[k] += (i - nearest[k]) * (square < least[k])
                least[k] = min(square, least[k])

    @cfunc
    @nogil
    def lookup(self, x: Real, y: Real, facing: Index) -> Index:
        """The nearest edge within about `reach`, or -1."""
        u, v = (x - self.window.left) * self.density + REACH, (y - self.window.top) * self.density + REACH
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
        noise = 2.5 * sqrt(self.precision**2 + (precision * zoom) ** 2)
        return max(min(SHAPE_TOLERANCE * self.radius, self.step / 2), PIXEL_TOLERANCE * max(zoom, 1.0), noise)
