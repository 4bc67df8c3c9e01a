# cython kernel
"""The descriptor in a keypoint: how much outline runs in each of 4 directions through each of 4 x 4 buckets."""

import numpy as np
from cython import address, cast, cfunc, declare, nogil
from cython.cimports.libc.math import fabsf, sqrt, sqrtf
from cython.cimports.libc.string import memset
from cython.cimports.lshsk.core.geometry.point_grid import Grid
from cython.cimports.lshsk.core.types import Flag, Floats3D, Index, Real, Single, Void
from cython.cimports.lshsk.search.types import EdgeList, EdgePtr, Levels2D, Pose, Poses
from numpy.typing import NDArray

from lshsk.search.records import EDGE, Records

SIZE = 64
UNIT = declare(Single, 255)
"""A descriptor has this length, in whole numbers."""
FLOOR = declare(Single, 0.15 / 64)
"""Added to every bucket's share, so that the square root does not magnify a stray edge."""
FULL_WIDTH = declare(Single, 0.2)
"""Strokes thinner than this share of the radius count for less, so that a wire does not hide a solid symbol."""
EDGES_A_RADIUS = 5
COARSER = 2.2
"""Each outline that larger keypoints read has edges this many times as long."""
ADJACENT = declare(Real, 0.3)
"""Two edges meet if their middles' squared distance is under this share of their squared length."""
SAME_WAY = declare(Real, 0.9)
BUCKETS_A_RADIUS = declare(Real, 2.5)


def describe(edges: Records, step: float, keypoints: Records) -> NDArray[np.int16]:
    """(keypoints, SIZE), in the order (v, u, direction). Larger ones read a coarser outline, so all cost the same."""
    sketches = np.empty((len(keypoints), SIZE), np.int16)
    radii = np.hypot(keypoints["a"], keypoints["b"])
    waiting = np.ones(len(keypoints), bool)
    while waiting.any():
        chosen = waiting & (radii < COARSER * step * EDGES_A_RADIUS)
        if chosen.any():
            grid = Grid(edges["x"], edges["y"], 3 * step)
            sketches[chosen] = fill_all(edges, grid, keypoints.compress(chosen))
        waiting &= ~chosen
        step *= COARSER
        edges = coarsen(edges, step)
    return sketches


def coarsen(edges: EdgeList, step: Real) -> Records:
    """Join neighbors that run the same way into edges of up to `step`. Only the shorter chord is kept true."""
    joined = np.empty(edges.shape[0], EDGE)
    out: EdgeList = joined
    count: Index = 0
    for i in range(edges.shape[0]):
        edge = address(edges[i])
        if count and joins(address(out[count - 1]), edge, step):
            absorb(address(out[count - 1]), edge)
        else:
            out[count] = edges[i]
            count += 1
    return joined[:count]


@cfunc
@nogil
def joins(last: EdgePtr, edge: EdgePtr, step: Real) -> Flag:
    length = last.length + edge.length
    adjacent: Flag = (last.x - edge.x) ** 2 + (last.y - edge.y) ** 2 < ADJACENT * length * length
    return length <= step and adjacent and last.nx * edge.nx + last.ny * edge.ny > SAME_WAY


@cfunc
@nogil
def absorb(last: EdgePtr, edge: EdgePtr) -> Void:
    share = edge.length / (last.length + edge.length)
    nx, ny = last.nx + share * (edge.nx - last.nx), last.ny + share * (edge.ny - last.ny)
    norm = sqrt(nx * nx + ny * ny)
    last.nx, last.ny = nx / norm, ny / norm
    last.x += share * (edge.x - last.x)
    last.y += share * (edge.y - last.y)
    last.chords[0] = last.chords[1] = (1 - share) * width_of(last) + share * width_of(edge)
    last.length += edge.length
    last.weight += edge.weight


@cfunc
@nogil
def width_of(edge: EdgePtr) -> Single:
    return min(edge.chords[0], edge.chords[1])


def fill_all(edges: EdgeList, grid: Grid, keypoints: Poses) -> NDArray[np.int16]:
    sketches = np.empty((keypoints.shape[0], SIZE), np.int16)
    out: Levels2D = sketches
    buckets: Floats3D = np.empty((8, 8, 4), np.float32)  # A rim of two takes what spills over the 4 x 4.
    with nogil:
        for i in range(keypoints.shape[0]):
            memset(address(buckets[0, 0, 0]), 0, 8 * 8 * 4 * 4)
            fill(edges, grid, keypoints[i], buckets)
            total: Single = 1e-9
            for v in range(4):
                for u in range(16):
                    total += address(buckets[v + 2, 2, 0])[u]
            for v in range(4):
                for u in range(16):
                    share = address(buckets[v + 2, 2, 0])[u] / total
                    out[i, 16 * v + u] = cast(Index, UNIT * sqrtf(share + FLOOR) + 0.5)
    return sketches


@cfunc
@nogil
def fill(edges: EdgeList, grid: Grid, keypoint: Pose, buckets: Floats3D) -> Void:
    """Spread each edge in the disc over its four nearest buckets, which are 0.4 radii apart, and two directions."""
    radius: Single = sqrt(keypoint.a**2 + keypoint.b**2)
    a: Single = keypoint.a / radius**2
    b: Single = keypoint.b / radius**2
    center_x: Single = keypoint.x
    center_y: Single = keypoint.y
    directions = declare(Single[4])
    cells = grid.around(keypoint.x, keypoint.y, radius)
    for row in range(cells.top, cells.bottom):
        first = row * grid.columns
        for member in range(grid.starts[first + cells.left], grid.starts[first + cells.right]):
            edge = address(edges[grid.members[member]])
            x, y = edge.x - center_x, edge.y - center_y
            u: Single = a * x + b * y
            v: Single = a * y - b * x
            square: Single = u * u + v * v
            if square >= 1:
                continue
            along, across = a * edge.nx + b * edge.ny, a * edge.ny - b * edge.nx
            cos2: Single = along * along - across * across
            sin2: Single = 2 * along * across
            thickness: Single = min(width_of(edge), FULL_WIDTH * radius)
            weight: Single = edge.weight * (1 - square * square) * thickness / (fabsf(cos2) + fabsf(sin2))
            directions[0], directions[2] = fabsf(cos2) + cos2, fabsf(cos2) - cos2
            directions[1], directions[3] = fabsf(sin2) + sin2, fabsf(sin2) - sin2
            u, v = BUCKETS_A_RADIUS * u + (4 - 0.5), BUCKETS_A_RADIUS * v + (4 - 0.5)
            column, line = cast(Index, u), cast(Index, v)
            u, v = u - column, v - line
            upper, lower = address(buckets[line, column, 0]), address(buckets[line, column, 0]) + 32
            for k in range(4):
                amount: Single = weight * directions[k]
                upper[k] += amount * ((1 - u) * (1 - v))
                upper[k + 4] += amount * (u * (1 - v))
                lower[k] += amount * ((1 - u) * v)
                lower[k + 4] += amount * (u * v)
