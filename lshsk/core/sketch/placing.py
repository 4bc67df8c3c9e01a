# cython kernel
"""Between a sketch's dictionary of centered paths and curves in their places."""

from typing import Any

import numpy as np
from cython import address, cast, cfunc, nogil
from cython.cimports.libc.math import floor, sqrt
from cython.cimports.lshsk.core.geometry.curves import (
    CONIC,
    LINE,
    POLYNOMIAL,
    ConstCurves,
    Curve,
    CurveIn,
    CurvePtr,
    Curves,
    Point,
    point_at,
    reversed_curve,
)
from cython.cimports.lshsk.core.sketch.placing import ConstPlacements, Placements
from cython.cimports.lshsk.core.sketch.quantize import snap, snap_params
from cython.cimports.lshsk.core.types import Bytes, Doubles, Flag, Index, Longs, Real, Void
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CURVE, CurveArray
from lshsk.core.geometry.paths import path_starts

PLACEMENT = np.dtype([("path", "i4"), ("x", "i4"), ("y", "i4")])


def center(curves: ConstCurves, bounds: Longs) -> tuple[CurveArray, NDArray[Any]]:
    """Move each path by whole pixels to start in the first pixel, with `path` 0; and say where each one stood."""
    table, places = np.empty(curves.shape[0], CURVE), np.zeros(bounds.shape[0] - 1, PLACEMENT)
    centered: Curves = table
    placements: Placements = places
    for path in range(placements.shape[0]):
        placements[path].x = cast(Index, floor(curves[bounds[path]].x0))
        placements[path].y = cast(Index, floor(curves[bounds[path]].y0))
        for i in range(bounds[path], bounds[path + 1]):
            centered[i] = moved(curves[i], -placements[path].x, -placements[path].y, 0)
    return table, places


def renumber_paints(curves: Curves, first: Index) -> NDArray[np.intp]:
    """In place, so that `first` is 0 and none is unused. Returns the old number of each."""
    most: Index = first
    for i in range(curves.shape[0]):
        most = max(most, curves[i].left, curves[i].right)
    numbers: Longs = np.zeros(most + 1, np.int64)
    for i in range(curves.shape[0]):
        numbers[curves[i].left] = numbers[curves[i].right] = 1
    numbers[first], kept = 0, [first]
    for paint in range(most + 1):
        if numbers[paint]:
            numbers[paint] = len(kept)
            kept.append(paint)
    for i in range(curves.shape[0]):
        curves[i].left, curves[i].right = numbers[curves[i].left], numbers[curves[i].right]
    return np.array(kept, np.intp)


def are_sound(paths: ConstCurves, placements: ConstPlacements, paints: Index, reach: Real) -> bool:
    """Whether the paths are numbered in order and can be drawn, and every number points to something or is in reach."""
    last: Index = -1
    for i in range(paths.shape[0]):
        curve = address(paths[i])
        if not (0 <= curve.left < paints and 0 <= curve.right < paints and LINE <= curve.kind <= POLYNOMIAL):
            return False
        extent = abs(curve.x0) + abs(curve.y0) + abs(curve.x1) + abs(curve.y1)
        bend = abs(curve.params[0]) + abs(curve.params[1]) + abs(curve.params[2]) + abs(curve.params[3])
        if not (extent <= 4 * reach and bend <= 32 * reach and (curve.kind == POLYNOMIAL or curve.params[2] > -1)):
            return False
        if not max(last, 0) <= curve.path <= last + 1:
            return False
        last = curve.path
    for i in range(placements.shape[0]):
        at = placements[i]
        if not (0 <= at.path <= last and -reach <= at.x <= reach and -reach <= at.y <= reach):
            return False
    return True


def place(paths: ConstCurves, placements: ConstPlacements) -> CurveArray:
    """The curves that the placements point to, with `path` numbering the placements."""
    bounds: Longs = path_starts(paths)
    count: Index = 0
    for k in range(placements.shape[0]):
        count += bounds[placements[k].path + 1] - bounds[placements[k].path]
    table = np.empty(count, CURVE)
    curves: Curves = table
    count = 0
    for k in range(placements.shape[0]):
        for i in range(bounds[placements[k].path], bounds[placements[k].path + 1]):
            curves[count] = moved(paths[i], placements[k].x, placements[k].y, k)
            count += 1
    return table


def on_frame(curves: ConstCurves, width: Real, height: Real) -> NDArray[np.bool]:
    """Which curves are lines along the frame."""
    table = np.empty(curves.shape[0], np.uint8)
    flags: Bytes = table
    for i in range(curves.shape[0]):
        curve = address(curves[i])
        upright: Flag = curve.x0 == curve.x1 and (curve.x0 == 0 or curve.x0 == width)
        level: Flag = curve.y0 == curve.y1 and (curve.y0 == 0 or curve.y0 == height)
        flags[i] = curve.kind == LINE and (upright or level)
    return table.view(bool)


def sides_of(strokes: ConstCurves, widths: Doubles, first_path: Index) -> CurveArray:
    """The loops around strokes with mitered joins and butt ends: two for a ring and one for an open line.

    `widths` has one entry for each path. The loops are numbered from `first_path` and have the ink on their right.
    """
    bounds: Longs = path_starts(strokes)
    table = np.empty(2 * (strokes.shape[0] + bounds.shape[0]), CURVE)
    sides: Curves = table
    done: Index = 0
    for path in range(bounds.shape[0] - 1):
        middle, count = address(strokes[bounds[path]]), bounds[path + 1] - bounds[path]
        closed: Flag = middle[0].x0 == middle[count - 1].x1 and middle[0].y0 == middle[count - 1].y1
        out, back = address(sides[done]), address(sides[done + count + (not closed)])
        for i in range(count):
            out[i] = moved(middle[i], 0, 0, first_path)
            back[i] = moved(reversed_curve(middle[count - 1 - i]), 0, 0, first_path + closed)
            back[i].left, back[i].right = middle[i].left, middle[i].right
        shift_left(out, count, widths[path] / 2, closed)
        shift_left(back, count, widths[path] / 2, closed)
        if not closed:
            out[count], back[count] = link(out + count - 1, back), link(back + count - 1, out)
        done += 2 * (count + (not closed))
        first_path += 1 + closed
    return table[:done]


@cfunc
@nogil
def moved(curve: Curve, dx: Real, dy: Real, path: Index) -> Curve:
    curve.x0, curve.y0, curve.x1, curve.y1, curve.path = (
        curve.x0 + dx,
        curve.y0 + dy,
        curve.x1 + dx,
        curve.y1 + dy,
        path,
    )
    return curve


@cfunc
@nogil
def link(before: CurveIn, after: CurveIn) -> Curve:
    return Curve(before.x1, before.y1, after.x0, after.y0, [0, 0, 0, 0], LINE, before.left, before.right, before.path)


@cfunc
@nogil
def left_normal(curve: CurveIn, t: Real) -> Point:
    behind, ahead = point_at(curve, t - 1e-3), point_at(curve, t + 1e-3)
    length = sqrt((ahead.x - behind.x) ** 2 + (ahead.y - behind.y) ** 2) + 1e-30
    return Point((ahead.y - behind.y) / length, (behind.x - ahead.x) / length)


@cfunc
@nogil
def miter(x: Real, y: Real, one: Point, other: Point, reach: Real) -> Point:
    """Where two edges cross once both have moved by `reach` along their normals; at most four times as far."""
    scale = reach / max(1 + one.x * other.x + one.y * other.y, 0.125)
    return Point(snap(x + scale * (one.x + other.x)), snap(y + scale * (one.y + other.y)))


@cfunc
@nogil
def shift_left(curves: CurvePtr, count: Index, reach: Real, closed: Flag) -> Void:
    """Each curve keeps its kind, and passes through its own shifted middle."""
    first = left_normal(curves, -1)
    start = miter(curves.x0, curves.y0, left_normal(curves + count - 1, 1) if closed else first, first, reach)
    for i in range(count):
        curve = curves + i
        last = left_normal(curve, 1)
        following = left_normal(curve + 1, -1) if i + 1 < count else first if closed else last
        end = miter(curve.x1, curve.y1, last, following, reach)
        middle, normal = point_at(curve, 0), left_normal(curve, 0)
        x, y = middle.x + reach * normal.x - (start.x + end.x) / 2, middle.y + reach * normal.y - (start.y + end.y) / 2
        dx, dy = end.x - start.x, end.y - start.y
        chord = sqrt(dx * dx + dy * dy) + 1e-30
        curve.x0, curve.y0, curve.x1, curve.y1 = start.x, start.y, end.x, end.y
        curve.params[0] = (y * dx - x * dy) / chord
        if curve.kind == CONIC:
            curve.params[1] = (x * dx + y * dy) / chord
        snap_params(curve)
        start = end
