# cython kernel
"""Curves as polylines, for asking whether two of them run together."""

import numpy as np
from cython import address, cfunc, nogil
from cython.cimports.lshsk.core.geometry.curves import ConstCurves, Point, point_at, sample_count
from cython.cimports.lshsk.core.types import Doubles2D, Index, Real
from numpy.typing import NDArray

STEP = 0.7


def polyline(path: ConstCurves) -> NDArray[np.float64]:
    """(points, 2) along one path, its vertices among them."""
    total: Index = 1
    i: Index
    k: Index
    for i in range(path.shape[0]):
        total += sample_count(address(path[i]), STEP)
    table = np.empty((total, 2))
    points: Doubles2D = table
    points[0, 0], points[0, 1] = path[0].x0, path[0].y0
    done: Index = 1
    for i in range(path.shape[0]):
        count = sample_count(address(path[i]), STEP)
        for k in range(count):
            point = point_at(address(path[i]), 2.0 * (k + 1) / count - 1)
            points[done + k, 0], points[done + k, 1] = point.x, point.y
        done += count
    return table


def signed_area(loop: NDArray[np.float64]) -> float:
    """Positive if the loop runs clockwise on screen, which puts its inside on the right."""
    x, y = (loop - loop[0]).T
    return float(x[: len(x) - 1] @ y[1:] - x[1:] @ y[: len(y) - 1]) / 2


def gaps(points: NDArray[np.float64], line: NDArray[np.float64], reach: float) -> NDArray[np.float64]:
    lengths: NDArray[np.float64] = np.hypot(*(feet(points, line, reach) - points).T)
    return lengths


def feet(points: Doubles2D, line: Doubles2D, reach: Real) -> NDArray[np.float64]:
    """The nearest point of `line` to each of `points`, which follow it within `reach`; infinite once they stray."""
    table = np.full((points.shape[0], 2), np.inf)
    found: Doubles2D = table
    segments: Index = line.shape[0] - 1
    at: Index = 0
    lost: Index = 0
    i: Index
    with nogil:
        for i in range(points.shape[0]):
            point = Point(points[i, 0], points[i, 1])
            at = nearest_segment(point, line, (at + 5 * segments - 5) % segments, 11)
            if squared_gap(point, foot_on(point, line, at)) > reach * reach:
                lost += 1
                if lost > 64:
                    break
                at = nearest_segment(point, line, 0, segments)
            foot = foot_on(point, line, at)
            found[i, 0], found[i, 1] = foot.x, foot.y
    return table


@cfunc
@nogil
def nearest_segment(point: Point, line: Doubles2D, start: Index, count: Index) -> Index:
    nearest: Index = 0
    least: Real = 1e300
    for _ in range(count):
        gap = squared_gap(point, foot_on(point, line, start))
        if gap < least:
            nearest, least = start, gap
        start = start + 1 if start + 2 < line.shape[0] else 0
    return nearest


@cfunc
@nogil
def foot_on(point: Point, line: Doubles2D, segment: Index) -> Point:
    x, y = line[segment, 0], line[segment, 1]
    dx, dy = line[segment + 1, 0] - x, line[segment + 1, 1] - y
    share = min(max(((point.x - x) * dx + (point.y - y) * dy) / (dx * dx + dy * dy + 1e-30), 0.0), 1.0)
    return Point(x + share * dx, y + share * dy)


@cfunc
@nogil
def squared_gap(a: Point, b: Point) -> Real:
    return (a.x - b.x) ** 2 + (a.y - b.y) ** 2
