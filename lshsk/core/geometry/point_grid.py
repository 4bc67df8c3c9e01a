# cython kernel
"""Points sorted into square cells, to find those near a place."""

import numpy as np
from cython import cast, cclass, cfunc, final, nogil
from cython.cimports.libc.math import sqrt
from cython.cimports.lshsk.core.geometry.point_grid import Cells
from cython.cimports.lshsk.core.types import Column, Index, Real


@final
@cclass
class Grid:
    """Cell c = row * columns + column holds the points members[starts[c]:starts[c + 1]].

    A point is in every cell that comes within `reach` of it. Cells grow past `side` to keep their count near that of
    the points, so a few marks on a huge canvas cost little.
    """

    def __init__(self, xs: Column, ys: Column, side: Real, reach: Real = 0) -> None:
        count: Index = xs.shape[0]
        left: Real = xs[0] if count else 0
        top: Real = ys[0] if count else 0
        right, bottom = left, top
        for i in range(count):
            left, right = min(left, xs[i]), max(right, xs[i])
            top, bottom = min(top, ys[i]), max(bottom, ys[i])
        width, height = right - left + 2 * reach, bottom - top + 2 * reach
        self.x, self.y = left - reach, top - reach
        self.side = max(side, sqrt(width * height / (4 * count + 16)))
        self.density = 1 / self.side
        self.columns, self.rows = cast(Index, width * self.density) + 1, cast(Index, height * self.density) + 1
        self.starts = np.zeros(self.columns * self.rows + 1, np.int32)
        for i in range(count):
            cells = self.around(xs[i], ys[i], reach)
            for row in range(cells.top, cells.bottom):
                for column in range(cells.left, cells.right):
                    self.starts[row * self.columns + column] += 1
        for i in range(self.columns * self.rows):
            self.starts[i + 1] += self.starts[i]
        self.members = np.empty(self.starts[self.columns * self.rows], np.int32)
        for i in range(count - 1, -1, -1):
            cells = self.around(xs[i], ys[i], reach)
            for row in range(cells.top, cells.bottom):
                for column in range(cells.left, cells.right):
                    self.starts[row * self.columns + column] -= 1
                    self.members[self.starts[row * self.columns + column]] = i

    @cfunc
    @nogil
    def around(self, x: Real, y: Real, reach: Real) -> Cells:
        """The cells within `reach` of (x, y), right and bottom excluded; the nearest ones if it lies outside."""
        u, v, r = (x - self.x) * self.density, (y - self.y) * self.density, reach * self.density
        return Cells(
            clamp(u - r, self.columns),
            clamp(v - r, self.rows),
            clamp(u + r, self.columns) + 1,
            clamp(v + r, self.rows) + 1,
        )


@cfunc
@nogil
def clamp(position: Real, count: Index) -> Index:
    return min(max(cast(Index, position), 0), count - 1)
