# cython kernel
"""The hot loops of `faces`. Path p has two sides, 2p and 2p + 1, each with its paint on the right."""

import numpy as np
from cython import address, cfunc, nogil
from cython.cimports.libc.math import atan2
from cython.cimports.lshsk.core.geometry.curves import ConstCurves, CurveIn, Point, point_at
from cython.cimports.lshsk.core.geometry.point_grid import Grid
from cython.cimports.lshsk.core.types import Bytes, Doubles, Doubles2D, Flag, Index, Longs, Real
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
NEAR_END = 0.9
"""The t at which a curve's heading is read: near its end, yet far enough in to part two that leave side by side."""


def link_sides(firsts: ConstCurves, lasts: ConstCurves, order: Longs, exits: Longs) -> tuple[Numbers, Numbers]:
    """The sides in order around their loops, and where each loop starts. At a junction, a loop keeps to the right.

    `firsts` and `lasts` are each side's end curves. `order` sorts the sides by their starts, and `exits` has for each
    side the first place in that order of those that start where it ends.
    """
    count: Index = order.shape[0]
    sides, starts = np.empty(count, np.int64), np.zeros(count + 1, np.int64)
    linked: Longs = sides
    bounds: Longs = starts
    is_taken: Bytes = np.zeros(count, np.uint8)
    near_end: Real = NEAR_END
    done: Index = 0
    loops: Index = 0
    with nogil:
        for origin in range(count):
            side: Index = origin
            while not is_taken[side]:
                linked[done], is_taken[side] = side, True
                done += 1
                last = address(lasts[side])
                most: Real = -4
                for place in range(exits[side], count):
                    first = address(firsts[order[place]])
                    if first.x0 != last.x1 or first.y0 != last.y1:
                        break
                    if first.right == last.right and (order[place] == origin or not is_taken[order[place]]):
                        angle = turn(last, first, near_end)
                        if angle > most:
                            side, most = order[place], angle
            if done > bounds[loops]:
                loops += 1
                bounds[loops] = done
    return sides, starts[: loops + 1]


@cfunc
@nogil
def turn(last: CurveIn, first: CurveIn, near_end: Real) -> Real:
    """In radians, positive to the right."""
    behind, ahead = point_at(last, near_end), point_at(first, -near_end)
    a, b = Point(last.x1 - behind.x, last.y1 - behind.y), Point(ahead.x - last.x1, ahead.y - last.y1)
    return atan2(a.x * b.y - a.y * b.x, a.x * b.x + a.y * b.y)


def polygon_areas(points: Doubles2D, starts: Longs) -> NDArray[np.float64]:
    table = np.zeros(starts.shape[0] - 1)
    areas: Doubles = table
    for loop in range(areas.shape[0]):
        x, y = points[starts[loop], 0], points[starts[loop], 1]
        for i in range(starts[loop] + 1, starts[loop + 1] - 1):
            areas[loop] += (
                (points[i, 0] - x) * (points[i + 1, 1] - y) - (points[i, 1] - y) * (points[i + 1, 0] - x)
            ) / 2
    return table


def nest_holes(points: Doubles2D, starts: Longs, paints: Longs, outers: Longs, holes: Longs) -> Numbers:
    """For each hole, its place in `outers`, which are largest first: the smallest loop of its paint that surrounds it.

    A paint's largest loop takes, untested, whatever the others leave. A hole whose paint has no loop gets -1.
    """
    table = np.full(holes.shape[0], -1)
    owners: Longs = table
    places = np.asarray(starts)[np.asarray(holes)]
    middles = (np.asarray(points)[places] + np.asarray(points)[places + 1]) / 2
    probes: Doubles2D = middles
    grid: Grid = Grid(middles[:, 0].astype(np.float32), middles[:, 1].astype(np.float32), 1)
    largest: Longs = np.full(np.max(paints, initial=0) + 1, -1)
    with nogil:
        for outer in range(outers.shape[0] - 1, -1, -1):
            largest[paints[outers[outer]]] = outer
        for outer in range(outers.shape[0] - 1, -1, -1):
            start, stop, paint = starts[outers[outer]], starts[outers[outer] + 1], paints[outers[outer]]
            if outer == largest[paint]:
                continue
            low, high = Point(points[start, 0], points[start, 1]), Point(points[start, 0], points[start, 1])
            for i in range(start, stop):
                low = Point(min(low.x, points[i, 0]), min(low.y, points[i, 1]))
                high = Point(max(high.x, points[i, 0]), max(high.y, points[i, 1]))
            first, last = grid.around(low.x, low.y, 0), grid.around(high.x, high.y, 0)
            for row in range(first.top, last.bottom):
                cell = row * grid.columns
                for member in range(grid.starts[cell + first.left], grid.starts[cell + last.right]):
                    hole = grid.members[member]
                    is_open: Flag = owners[hole] < 0 and paints[holes[hole]] == paint
                    if is_open and surrounds(points, start, stop, probes[hole, 0], probes[hole, 1]):
                        owners[hole] = outer
        for hole in range(holes.shape[0]):
            if owners[hole] < 0:
                owners[hole] = largest[paints[holes[hole]]]
    return table


@cfunc
@nogil
def surrounds(points: Doubles2D, start: Index, stop: Index, x: Real, y: Real) -> Flag:
    is_inside: Flag = False
    before: Index = stop - 1
    for i in range(start, stop):
        if (points[i, 1] > y) != (points[before, 1] > y):
            slope = (points[before, 0] - points[i, 0]) / (points[before, 1] - points[i, 1])
            is_inside ^= x < points[i, 0] + slope * (y - points[i, 1])
        before = i
    return is_inside


def components(pairs: Longs, count: Index) -> Numbers:
    """For each of `count` nodes, the lowest of all that it is tied to. `pairs` lists the ties, two nodes at a time."""
    table = np.arange(count, dtype=np.int64)
    roots: Longs = table
    with nogil:
        for i in range(0, pairs.shape[0], 2):
            one, other = root_of(roots, pairs[i]), root_of(roots, pairs[i + 1])
            roots[max(one, other)] = min(one, other)
        for node in range(count):
            roots[node] = roots[roots[node]]
    return table


@cfunc
@nogil
def root_of(roots: Longs, node: Index) -> Index:
    while roots[node] != node:
        roots[node] = roots[roots[node]]
        node = roots[node]
    return node
