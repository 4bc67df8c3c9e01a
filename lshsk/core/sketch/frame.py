"""The image's frame, along which straight paths close the regions that reach it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CURVE, CurveArray

Size = tuple[int, int]


def along_frame(x: NDArray[Any], y: NDArray[Any], size: Size) -> NDArray[Any]:
    """How far points on the frame are from the top-left corner, going clockwise."""
    width, height = size
    return np.asarray(np.where((y == 0) | (x == width), x + y, 2 * (width + height) - x - y))


def close_frame(
    curves: CurveArray, size: Size, changes: NDArray[Any], paints: NDArray[Any]
) -> tuple[CurveArray, NDArray[np.intp]]:
    """Add the paths along the frame, and renumber the paints so that the frame's commonest is 0 and none is unused.

    Going clockwise, `paints[i]` holds up to `changes[i]`, and the last one for the rest of the way.
    Also returns the old number of each paint.
    """
    outside = paints[0]
    if len(changes):
        width, height = size
        corners = np.cumsum([0, width, height, width, height])
        stops = np.concatenate([corners, changes])
        order = np.argsort(stops, kind="stable")
        stops, inside = stops[order], paints[np.cumsum(order >= len(corners))[:-1]]
        outside = np.bincount(inside, np.diff(stops)).argmax()
        x = np.interp(stops, corners, [0, width, width, 0, 0])
        y = np.interp(stops, corners, [0, 0, height, height, 0])
        lines = np.zeros(len(inside), CURVE)
        lines["x0"], lines["y0"], lines["x1"], lines["y1"] = x[:-1], y[:-1], x[1:], y[1:]
        lines["left"], lines["right"] = outside, inside
        lines["path"] = curves["path"].max(initial=0) + 1 + np.arange(len(lines))
        curves = np.concatenate([curves, lines[(inside != outside) & (np.diff(stops) > 0)]])
    is_used = np.zeros(max(outside, curves["left"].max(initial=0), curves["right"].max(initial=0)) + 1, bool)
    is_used[curves["left"]] = is_used[curves["right"]] = True
    is_used[outside] = False
    kept = np.concatenate([[outside], np.flatnonzero(is_used)])
    number = np.zeros(len(is_used), np.int32)
    number[kept] = np.arange(len(kept))
    curves["left"], curves["right"] = number[curves["left"]], number[curves["right"]]
    return curves, kept
