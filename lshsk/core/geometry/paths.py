# cython kernel
"""Paths, which are runs of curves end to end; and paths as polylines, for asking whether two run together."""

from itertools import pairwise

import numpy as np
from cython import address, cast, cfunc, nogil
from cython.cimports.libc.math import sqrt
from cython.cimports.lshsk.core.geometry.curves import (
    LINE,
    POLYNOMIAL,
    ConstCurves,
    CurveIn,
    Point,
    point_at,
    sample_count,
)
from cython.cimports.lshsk.core.types import Doubles2D, Index, Longs, Real
from numpy.typing import NDArray

from lshsk.core.arrays import Lists
from lshsk.core.geometry.curves import CurveArray
from lshsk.core.geometry.polygons import Points

STEP = 0.7


def path_starts(curves: ConstCurves) -> NDArray[np.int64]:
    """Where each run of one `path` starts, and where the last one stops."""
    table = np.empty(curves.shape[0] + 1, np.int64)
    bounds: Longs = table
    count: Index = 0
    for i in range(curves.shape[0] + 1):
        if i == 0 or i == curves.shape[0] or curves[i].path != curves[i - 1].path:
            bounds[count] = i
            count += 1
    return table[:count]


def split_paths(curves: CurveArray) -> list[CurveArray]:
    return [curves[start:stop] for start, stop in pairwise(path_starts(curves).tolist())]


def polyline(path: ConstCurves, step: Real = STEP) -> Points:
    """Points about `step` apart along one path, its vertices among them."""
    total: Index = 1
    for i in range(path.shape[0]):
        total += sample_count(address(path[i]), step)
    table = np.empty((total, 2))
    points: Doubles2D = table
    points[0, 0], points[0, 1] = path[0].x0, path[0].y0
    done: Index = 1
    for i in range(path.shape[0]):
        count = sample_count(address(path[i]), step)
        for k in range(count):
            point = point_at(address(path[i]), 2.0 * (k + 1) / count - 1)
            points[done + k, 0], points[done + k, 1] = point.x, point.y
        done += count
    return table.view(complex).ravel()


def flatten(paths: Lists, tolerance: Real) -> Lists:
    """Each path as the few points of a polyline within about `tolerance` pixels of it, with both of its ends."""
    curves: ConstCurves = paths.values
    bounds: Longs = paths.starts
    starts = np.zeros(bounds.shape[0], np.int64)
    firsts: Longs = starts
    for path in range(bounds.shape[0] - 1):
        firsts[path + 1] = firsts[path] + 1
        for i in range(bounds[path], bounds[path + 1]):
            firsts[path + 1] += chord_count(address(curves[i]), tolerance)
    table = np.empty((starts[len(starts) - 1], 2))
    points: Doubles2D = table
    for path in range(bounds.shape[0] - 1):
        done: Index = firsts[path]
        for i in range(bounds[path], bounds[path + 1]):
            count = chord_count(address(curves[i]), tolerance)
            points[done, 0], points[done, 1] = curves[i].x0, curves[i].y0
            for k in range(1, count):
                point = point_at(address(curves[i]), 2.0 * k / count - 1)
                points[done + k, 0], points[done + k, 1] = point.x, point.y
            done += count
            points[done, 0], points[done, 1] = curves[i].x1, curves[i].y1
    return Lists(table.view(complex).ravel(), starts)


@cfunc
@nogil
def chord_count(curve: CurveIn, tolerance: Real) -> Index:
    """n chords of a parabola stray by 1 / n² of its height. Twice that allows for rounder curves."""
    return 1 if curve.kind == LINE else 2 + cast(Index, sqrt(2 * bulge_of(curve) / tolerance))


@cfunc
@nogil
def bulge_of(curve: CurveIn) -> Real:
    """At most how far a curve gets from its chord."""
    bulge = abs(curve.params[0]) + abs(curve.params[1])
    if curve.kind == POLYNOMIAL:
        bulge += abs(curve.params[2]) + abs(curve.params[3])
    elif curve.params[2] > 1:
        bulge += sqrt(curve.params[2]) * (abs(curve.x1 - curve.x0) + abs(curve.y1 - curve.y0)) / 2
    return bulge


def gaps(points: Points, line: Points, reach: float) -> NDArray[np.float64]:
    return np.abs(feet(points, line, reach) - points)


def feet(points: Points, line: Points, reach: float) -> Points:
    """The nearest point of `line` to each of `points`, which follow it within `reach`; infinite once they stray."""
    return _feet(points.copy()[:, None].view(float), line.copy()[:, None].view(float), reach).view(complex).ravel()


def _feet(points: Doubles2D, line: Doubles2D, reach: Real) -> NDArray[np.float64]:
    table = np.full((points.shape[0], 2), np.inf)
    found: Doubles2D = table
    segments: Index = line.shape[0] - 1
    at: Index = 0
    lost: Index = 0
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
