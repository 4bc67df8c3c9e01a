# cython kernel
"""Where to take descriptors: discs on the chords that cross a shape or a gap, from one outline to the next.

A chord moves with the shape under any similarity, and needs no corner or blob: a circle and a bar have them too.
"""

import numpy as np
from cython import address, cast, cfunc, declare, nogil
from cython.cimports.libc.math import sqrt
from cython.cimports.lshsk.core.geometry.point_grid import Grid
from cython.cimports.lshsk.core.types import Bytes, Flag, Floats, Index, Real
from cython.cimports.lshsk.search.types import LIGHT, EdgeList, EdgePtr, Pose, Poses

from lshsk.search.records import POSE, Records

MIN_LANDING = declare(Real, 0.5)
"""The least cosine between a chord and the normal where it lands."""
PEN = declare(Real, 0.5)
"""What lies behind a chord's ends is a stroke if it is narrower than this share of the chord."""


def chord_keypoints(edges: EdgeList, smallest: Real, largest: Real, radii: Floats) -> Records:
    """Keypoints of `radii` times each chord's length, from `smallest` to `largest`. Squarest landings come first."""
    keypoints = np.empty(2 * radii.shape[0] * edges.shape[0], POSE)
    slants = np.empty(len(keypoints), np.uint8)
    out: Poses = keypoints
    out_slants: Bytes = slants
    count: Index = 0
    with nogil:
        for i in range(edges.shape[0]):
            edge = address(edges[i])
            for side in range(2):
                if edge.landings[side] < MIN_LANDING:
                    continue
                half = edge.chords[side] / 2 if side == LIGHT else -edge.chords[side] / 2
                x, y = edge.x + half * edge.nx, edge.y + half * edge.ny
                length = between_centers(edge, side, address(edges[edge.opposite[side]]))
                slant = sqrt(max(0.0, 1 - edge.landings[side] ** 2 * edge.weight / edge.length))
                for k in range(radii.shape[0]):
                    radius = radii[k] * length
                    if smallest <= radius <= largest:
                        out[count] = Pose(radius * edge.nx, radius * edge.ny, x, y, 1)
                        out_slants[count] = cast(Index, 255 * slant)
                        count += 1
    return keypoints.take(slants[:count].argsort(kind="stable"))


@cfunc
@nogil
def between_centers(edge: EdgePtr, side: Index, other: EdgePtr) -> Real:
    """A chord's length. Between two strokes it runs to their middles, which stay put when the pen changes."""
    parallel: Flag = edge.nx * other.nx + edge.ny * other.ny > 0
    chord, pen = edge.chords[side], min(edge.chords[1 - side], other.chords[side if parallel else 1 - side])
    return chord + max(0.0, min(pen, 2 * (PEN * chord - pen)))


def moments_of(edges: EdgeList) -> tuple[float, float, float]:
    """The outline's centroid, and its root mean square distance from there."""
    total = x = y = squares = 0.0
    for i in range(edges.shape[0]):
        weight, u, v = edges[i].weight + 1e-9, cast(Real, edges[i].x), cast(Real, edges[i].y)
        total, x, y, squares = total + weight, x + weight * u, y + weight * v, squares + weight * (u * u + v * v)
    x, y = x / total, y / total
    return x, y, sqrt(max(squares / total - x * x - y * y, 0.0))


def thin(keypoints: Records, spacing: Real) -> Records:
    """Keep each keypoint, in order, unless one already kept is within `spacing` of it."""
    items: Poses = keypoints
    kept = np.ones(len(keypoints), bool)
    alive: Bytes = kept.view(np.uint8)
    if not len(keypoints):
        return keypoints
    typical = float(np.hypot(keypoints["a"][::16], keypoints["b"][::16]).mean())
    grid: Grid = Grid(keypoints["x"].astype("f4"), keypoints["y"].astype("f4"), spacing * typical / 2)
    with nogil:
        for i in range(items.shape[0]):
            if not alive[i]:
                continue
            keypoint = items[i]
            cells = grid.around(keypoint.x, keypoint.y, spacing * sqrt(keypoint.a**2 + keypoint.b**2))
            for row in range(cells.top, cells.bottom):
                first = row * grid.columns
                for member in range(grid.starts[first + cells.left], grid.starts[first + cells.right]):
                    other = grid.members[member]
                    if other > i and alive[other] and squared_distance(keypoint, items[other]) < spacing * spacing:
                        alive[other] = False
    return keypoints.compress(kept)


@cfunc
@nogil
def squared_distance(one: Pose, other: Pose) -> Real:
    """|shift|² / R² + (sin² turn + ln² growth) / 2, with ln²(r / s) taken as (r² - s²)² / (2 r s)²."""
    square, other_square = one.a**2 + one.b**2, other.a**2 + other.b**2
    shift = (one.x - other.x) ** 2 + (one.y - other.y) ** 2
    turn = (one.a * other.b - one.b * other.a) ** 2
    growth = (square - other_square) ** 2 / 4
    return (shift * other_square + (turn + growth) / 2) / (square * other_square)
