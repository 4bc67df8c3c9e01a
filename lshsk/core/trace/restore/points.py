# cython kernel
"""Edge points on a restored picture, read from its cells' shares."""

from typing import Any

import numpy as np
from cython import address, cfunc, inline, nogil
from cython.cimports.libc.math import sqrtf
from cython.cimports.lshsk.core.trace.chains import Chains, Crack, Cracks, EdgePoints, pixel_beside
from cython.cimports.lshsk.core.trace.colors import ColorPtr, inner, multiply, subtract
from cython.cimports.lshsk.core.trace.edge_points import faces_edge, place
from cython.cimports.lshsk.core.trace.restore.cells import MARGIN, Cell, Cells, share_of
from cython.cimports.lshsk.core.trace.restore.levels import colors_of
from cython.cimports.lshsk.core.types import Index, Real
from numpy.typing import NDArray

from lshsk.core.trace.edge_points import EDGE_POINT
from lshsk.core.trace.restore.levels import Levels


def measure_cells(
    cells: Cells, paints: Levels, weights: Levels, ground: Index, chains: Chains, cracks: Cracks
) -> NDArray[Any]:
    """As `edge_points.measure`, in cells. With one point a pixel, small letters would come out as polygons.

    Each channel adds to the contrast by its weight.
    """
    table = np.empty(cracks.shape[0], EDGE_POINT)
    points: EdgePoints = table
    paint, weight = colors_of(paints), colors_of(weights)[0]
    count: Index = 0
    with nogil:
        for i in range(chains.shape[0]):
            chain = address(chains[i])
            own = address(cracks[chain.first_crack])
            chain.start = count
            for k in range(chain.cracks):
                if not faces_edge(chain, own, k):
                    continue
                crack = own[k]
                into_right, into_left = pixel_beside(crack, 1), pixel_beside(crack, -1)
                right, left = cell_at(cells, into_right, 0, ground), cell_at(cells, into_left, 0, ground)
                forward, backward = spill(right, left, paint), spill(left, right, paint)
                climb = 2 * (1 - forward - backward)
                # A line one cell wide lacks ink on both its sides.
                if cell_at(cells, into_right, 1, ground).major == left.major:
                    forward, climb = forward / 2, 1
                if cell_at(cells, into_left, 1, ground).major == right.major:
                    backward, climb = backward / 2, 1
                # Where the two cells hold only part of the blending, interpolate.
                shift = (forward - backward) / min(1.0, max(climb, abs(forward - backward), 1e-9))
                place(address(points[count]), crack, shift)
                count += 1
                step = multiply(subtract(paint[right.major], paint[left.major]), weight)
                chain.contrast += sqrtf(inner(step, step))
            chain.stop = count
    return table[:count]


@cfunc
@inline
@nogil
def cell_at(cells: Cells, ray: Crack, steps: Index, ground: Index) -> Cell:
    """So many steps along the ray. Only the ground has an edge beyond the frame."""
    x, y = ray.x + steps * ray.dx, ray.y + steps * ray.dy
    if 0 <= x < cells.shape[1] - 4 * MARGIN and 0 <= y < cells.shape[0] - 4 * MARGIN:
        return cells[y + 2 * MARGIN, x + 2 * MARGIN]
    return Cell(ground, ground, 0)


@cfunc
@inline
@nogil
def spill(cell: Cell, other: Cell, paint: ColorPtr) -> Real:
    """How far the cell's color lies toward the other's paint."""
    way = subtract(paint[other.major], paint[cell.major])
    along = inner(subtract(paint[cell.minor], paint[cell.major]), way) / (inner(way, way) + 1e-9)
    return min(max(along, 0.0), 1.0) * share_of(cell)
