"""The frame as a ring of lines that tell which paint reaches it where."""

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CURVE, CurveArray, Kind
from lshsk.core.sketch.faces import Points


def is_on_frame(curves: CurveArray, size: tuple[int, int]) -> NDArray[np.bool]:
    upright = (curves["x0"] == curves["x1"]) & (curves["x0"] % size[0] == 0)
    level = (curves["y0"] == curves["y1"]) & (curves["y0"] % size[1] == 0)
    return np.asarray((upright | level) & (curves["kind"] == Kind.LINE))


def whole_frame(drawn: CurveArray, size: tuple[int, int]) -> CurveArray:
    """A sketch draws its frame only where the paint inside is not paint 0. This adds the rest."""
    width, height = size
    drawn = drawn[(drawn["left"] == 0) | (drawn["right"] == 0)]
    corners = np.array([0, width, complex(width, height), 1j * height])
    stops = np.unique(np.concatenate([corners, _starts(drawn), _ends(drawn)]))
    stops = stops[np.argsort(_way_round(stops, size))]
    lines = np.zeros(len(stops), CURVE)
    lines["x0"], lines["y0"] = stops.real, stops.imag
    lines["x1"], lines["y1"] = np.roll(stops.real, -1), np.roll(stops.imag, -1)
    first = np.where(drawn["left"] == 0, _starts(drawn), _ends(drawn))
    places = np.searchsorted(_way_round(stops, size), _way_round(first, size))
    lines["right"][places % len(lines)] = drawn["left"] + drawn["right"]
    return lines


def frame_shares(frame: CurveArray, paints: int) -> NDArray[np.float64]:
    lengths = chords(frame)
    return np.asarray(np.bincount(frame["right"], lengths, paints) / lengths.sum())


def corner_paints(frame: CurveArray, size: tuple[int, int]) -> NDArray[np.int32]:
    return np.asarray(frame["right"][(frame["x0"] % size[0] == 0) & (frame["y0"] % size[1] == 0)])


def chords(curves: CurveArray) -> NDArray[np.float64]:
    return np.abs(_ends(curves) - _starts(curves))


def _starts(curves: CurveArray) -> Points:
    return np.asarray(curves["x0"] + 1j * curves["y0"])


def _ends(curves: CurveArray) -> Points:
    return np.asarray(curves["x1"] + 1j * curves["y1"])


def _way_round(points: Points, size: tuple[int, int]) -> NDArray[np.float64]:
    """Grows clockwise along the frame."""
    return np.angle(points - complex(*size) / 2)
