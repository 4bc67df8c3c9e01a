"""The image's frame, along which straight paths close the regions that reach it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lshsk.core.arrays import join
from lshsk.core.geometry.curves import CurveArray, ends, lengths, lines, starts
from lshsk.core.geometry.polygons import Points
from lshsk.core.sketch.placing import renumber_paints

Size = tuple[int, int]


def corners(size: Size) -> Points:
    return np.array([0, size[0], complex(*size), 1j * size[1]])


def clockwise_distance(points: Points, size: Size) -> NDArray[Any]:
    """How far points on the frame are from the top-left corner, going clockwise."""
    (width, height), x, y = size, points.real, points.imag
    return np.asarray(np.where((y == 0) | (x == width), x + y, 2 * (width + height) - x - y))


def frame_lines(size: Size, changes: ArrayLike = ()) -> tuple[CurveArray, NDArray[np.float64]]:
    """Lines clockwise around the frame, cut at its corners and at `changes`; and how far along it each starts."""
    turns = np.cumsum([0, *size, *size])
    stops = np.array(sorted({*turns.tolist(), *np.asarray(changes).tolist()}), float)
    # Curves must meet these points exactly, and NumPy's complex interpolation rounds.
    around = np.append(corners(size), 0)
    points = np.interp(stops, turns, around.real) + 1j * np.interp(stops, turns, around.imag)
    return lines(points[:-1], points[1:]), stops[:-1]


def whole_frame(drawn: CurveArray, size: Size, vertices: Points | None = None) -> CurveArray:
    """`frame_lines` with the paint inside on their right. A sketch has `drawn` them only where that is not paint 0.

    A curve that grazes the frame may lie on top of those, so their changes of paint add up, as when they are rendered.
    The lines are also cut where any of the `vertices` touches the frame.
    """
    firsts, lasts = starts(drawn), ends(drawn)
    cuts = np.append(firsts, lasts)
    if vertices is not None:
        x, y = vertices.real, vertices.imag
        cuts = np.append(cuts, vertices[np.minimum(np.minimum(x, size[0] - x), np.minimum(y, size[1] - y)) == 0])
    ring, stops = frame_lines(size, clockwise_distance(cuts, size))
    is_clockwise = ((complex(*size) / 2 - firsts) * (lasts - firsts).conjugate()).imag > 0
    places = clockwise_distance(np.where(is_clockwise, firsts, lasts), size)
    changes = np.where(is_clockwise, 1, -1) * (drawn["right"] - drawn["left"])
    for place, length, change in zip(places, abs(lasts - firsts), changes, strict=True):
        ring["right"][slice(*stops.searchsorted([place, place + length]))] += change
    # Curves that cross there may add up to no paint at all.
    ring["right"] = ring["right"].clip(0, np.append(drawn["left"], drawn["right"]).max(initial=0))
    return ring


def outer_paint(paints: NDArray[Any], spans: NDArray[np.float64] | None = None) -> int:
    """The one that becomes a sketch's paint 0: of the paints along the frame, that which has most of it."""
    return int(np.bincount(paints, spans).argmax())


def close_frame(
    curves: CurveArray, size: Size, changes: NDArray[Any], paints: NDArray[Any]
) -> tuple[CurveArray, NDArray[np.intp]]:
    """Add the paths along the frame, and renumber the paints so that the frame's commonest is 0 and none is unused.

    Going clockwise, `paints[i]` holds up to `changes[i]`, and the last one for the rest of the way.
    Also returns the old number of each paint.
    """
    outside = paints[0]
    if len(changes):
        ring, stops = frame_lines(size, changes)
        inside = ring["right"] = paints[np.searchsorted(changes, stops, "right")]
        outside = ring["left"] = outer_paint(inside, lengths(ring))
        ring["path"] = curves["path"].max(initial=0) + 1 + np.arange(len(ring))
        curves = join([curves, ring[inside != outside]])
    return curves, renumber_paints(curves, outside)
