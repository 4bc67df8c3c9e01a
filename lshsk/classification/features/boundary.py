"""A figure's outer boundary as a loop of points, in several forms that each forgive one kind of variation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.features.disks import clearances, roll
from lshsk.core.geometry.polygons import Points, contains, resample, side_lengths, signed_area
from lshsk.core.sketch.figure import Figure

CRACK, BAY = 0.12, 0.3
"""The radii of the disks that close the figure, in units of its own RMS radius."""
MAX_PARTS = 64
MIN_PART_SHARE = 0.01
"""Of the largest part's area."""
THINNEST = 0.006
"""Keeps a line from being stretched without end."""
MIN_ROOM = 0.02
"""Narrower places than this, in RMS radii, all look alike."""
MAX_SAMPLES = 700
TURNING_SHARE = 0.6
BLUR = np.array([1, 8, 28, 56, 70, 56, 28, 8, 1]) / 256


def boundaries(figure: Figure, count: int) -> list[Points]:
    """The largest part's boundary, then the figure's with its cracks closed, and with its bays closed.

    Each has `count` points at equal steps, with mean 0 and RMS 1. A blank image counts as a square.
    """
    parts = figure.parts[:MAX_PARTS]
    loops = [part.outer.polygon for part in parts if part.outer.area > MIN_PART_SHARE * parts[0].outer.area]
    loops = loops or [np.array([0, 1, 1 + 1j, 1j])]
    step = sum(side_lengths(loop).sum() for loop in loops) / MAX_SAMPLES
    loops = [resample(loop, 3 + int(side_lengths(loop).sum() / step)) for loop in loops]
    radius = float(np.concatenate(loops).std())
    return [_normalized(loop, count) for loop in (loops[0], *(_closed(loops, size * radius) for size in (CRACK, BAY)))]


def rounded(boundary: Points) -> Points:
    """Stretched until it spreads equally in all directions."""
    stretch = complex((boundary**2).mean())
    level = boundary * np.exp(-0.5j * np.angle(stretch))
    even = level.real / np.sqrt(1 + abs(stretch)) + 1j * level.imag / np.sqrt(1 + THINNEST - abs(stretch))
    return _normalized(even, len(boundary))


def by_turning(boundary: Points) -> Points:
    """Spaced more by how the boundary turns than by its length, so that a longer limb changes little."""
    headings = _blurred(np.roll(boundary, -1) - boundary)
    turns = _blurred(abs(np.angle(np.roll(headings, -1) * np.roll(headings, 1).conj())))
    shares = (1 - TURNING_SHARE) / len(boundary) + TURNING_SHARE * turns / (turns.sum() + 1e-9)
    return resample(boundary, len(boundary), shares)


def widths(boundary: Points) -> Points:
    """At each point, the log of the room inside the figure, plus i times that of the room outside."""
    return np.log(clearances(boundary.view(float).reshape(-1, 2)) + MIN_ROOM).view(complex).ravel()


def _closed(loops: list[Points], radius: float) -> Points:
    """Around the largest group of loops that a disk cannot pass between."""
    rounds = []
    while loops:
        points = np.concatenate(loops)
        owners = np.repeat(np.arange(len(loops)), [len(loop) for loop in loops])
        touched = roll(points.view(float).reshape(-1, 2), int(points.real.argmin()), radius)
        rounds.append(points[touched])
        is_done = contains(rounds[-1], np.array([loop[0] for loop in loops]))
        is_done[owners[touched]] = True
        loops = [loop for loop, done in zip(loops, is_done, strict=True) if not done]
    return max(rounds, key=signed_area)


def _normalized(loop: Points, count: int) -> Points:
    points = resample(loop, 4 * count).reshape(count, 4).mean(axis=1)
    return np.asarray((points - points.mean()) / (points.std() + 1e-9))


def _blurred(values: NDArray[Any]) -> NDArray[Any]:
    reach = len(BLUR) // 2
    return np.convolve(np.concatenate([values[-reach:], values, values[:reach]]), BLUR, "valid")
