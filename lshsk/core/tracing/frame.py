"""The image's frame: the junctions on it, and the straight paths that close the regions which reach it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.curves import CURVE, CurveArray
from lshsk.core.tracing.joints import VERTEX


def find_junctions(chains: NDArray[Any], size: tuple[int, int]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The distinct ends of the open chains as vertices, and for each chain the numbers of its two."""
    ends = np.zeros((len(chains), 2), np.int32)
    is_open = chains["closed"] == 0
    if not is_open.any():
        return np.zeros(0, VERTEX), ends
    stride = np.int64(size[0] + 1)
    keys = np.stack([chains["y0"] * stride + chains["x0"], chains["y1"] * stride + chains["x1"]], axis=1)
    distinct, ends[is_open] = np.unique(keys[is_open], return_inverse=True)
    junctions = np.zeros(len(distinct), VERTEX)
    y, x = np.divmod(distinct, stride)
    junctions["x"], junctions["y"] = x, y
    junctions["locked_x"], junctions["locked_y"] = x % size[0] == 0, y % size[1] == 0
    return junctions, ends


def frame_paints(labels: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """The labels met on a clockwise walk along the frame from the top-left corner, one for each pixel's side."""
    return np.concatenate([labels[0], labels[:, -1], labels[-1, ::-1], labels[::-1, 0]])


def close_frame(
    paints: NDArray[Any], outside: int, size: tuple[int, int], junctions: NDArray[Any], moved: NDArray[Any]
) -> CurveArray:
    """Lines along the frame wherever the paint inside is not `outside`, ending where the junctions have moved to."""
    width, height = size
    corners = np.cumsum([0, width, height, width, height])
    stops = np.union1d(np.flatnonzero(paints[1:] != paints[:-1]) + 1, corners)
    x = np.interp(stops, corners, [0, width, width, 0, 0])
    y = np.interp(stops, corners, [0, 0, height, height, 0])
    on_junction = ~np.isin(stops, corners)
    numbers = np.searchsorted(junctions["y"] * (width + 1) + junctions["x"], (y * (width + 1) + x)[on_junction])
    x[on_junction], y[on_junction] = moved["x"][numbers], moved["y"][numbers]
    lines = np.zeros(len(stops) - 1, CURVE)
    lines["x0"], lines["y0"], lines["x1"], lines["y1"] = x[:-1], y[:-1], x[1:], y[1:]
    lines["left"], lines["right"] = outside, paints[stops[:-1]]
    return lines[lines["right"] != outside]
