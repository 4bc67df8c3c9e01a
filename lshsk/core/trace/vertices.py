# cython kernel
"""Vertices, placed by least squares where the curves that meet at them pull."""

import numpy as np
from cython import cfunc, nogil
from cython.cimports.libc.math import sqrt
from cython.cimports.lshsk.core.trace.fitting import Offset
from cython.cimports.lshsk.core.trace.vertices import Vertex, VertexPtr
from cython.cimports.lshsk.core.types import Real, Void

VERTEX = np.dtype(
    [(name, "f8") for name in ("x", "y", "xx", "xy", "yy", "pull_x", "pull_y")]
    + [("locked_x", "i4"), ("locked_y", "i4")]
)


@cfunc
@nogil
def pull(vertex: VertexPtr, offset: Offset, weight: Real) -> Void:
    """Draw the vertex toward a curve from which it lies at this offset."""
    vertex.xx += weight * offset.nx * offset.nx
    vertex.xy += weight * offset.nx * offset.ny
    vertex.yy += weight * offset.ny * offset.ny
    vertex.pull_x -= weight * offset.distance * offset.nx
    vertex.pull_y -= weight * offset.distance * offset.ny


@cfunc
@nogil
def solve_vertex(vertex: VertexPtr, stiffness: Real, furthest: Real) -> Void:
    """Move to where the pulls balance. Stiffness keeps a vertex from sliding along curves that barely cross."""
    xx = vertex.xx + stiffness + 1e30 * vertex.locked_x
    yy = vertex.yy + stiffness + 1e30 * vertex.locked_y
    determinant = xx * yy - vertex.xy * vertex.xy
    dx = 0 if vertex.locked_x else (yy * vertex.pull_x - vertex.xy * vertex.pull_y) / determinant
    dy = 0 if vertex.locked_y else (xx * vertex.pull_y - vertex.xy * vertex.pull_x) / determinant
    scale = min(1.0, furthest / (sqrt(dx * dx + dy * dy) + 1e-12))
    x, y = vertex.x + scale * dx, vertex.y + scale * dy
    vertex[0] = Vertex(x, y, 0, 0, 0, 0, 0, vertex.locked_x, vertex.locked_y)
