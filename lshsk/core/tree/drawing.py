"""What one leaf draws, at points that are given an axis at a time and broadcast against each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.polynomials import evaluate
from lshsk.core.tree.nodes import SHADE_STEPS, Cut, Shade

NUDGE = 2**-6
"""The step, in voxels, over which a polynomial's slope is taken."""
FLATTEST = 1e-30
LEVELS = 256


def pack(color: NDArray[np.uint8]) -> int:
    """A picture's color as the one number that a leaf holds, with the first channel in the lowest byte."""
    return int.from_bytes(color.tobytes(), "little")


def unpack(values: Any, channels: int) -> NDArray[np.uint8]:
    return (np.asarray(values, np.int64)[..., None] >> 8 * np.arange(channels)).astype(np.uint8)


def level_step(low: float, high: float) -> float:
    """Between LEVELS even steps, in double precision and without overflow."""
    return float(high) / (LEVELS - 1) - float(low) / (LEVELS - 1)


def to_levels(array: NDArray[Any], low: float, high: float) -> NDArray[np.uint8]:
    step = level_step(low, high) or 1
    return np.asarray(np.rint(array.astype(float) / step - float(low) / step).clip(0, LEVELS - 1), np.uint8)


def sides(cuts: Sequence[Cut], points: Sequence[Any]) -> Any:
    """Which of a leaf's fills each point has."""
    pattern: Any = np.uint8(0)
    for bit, cut in enumerate(cuts):
        pattern = pattern | np.asarray(cut.at(points) > 0).view(np.uint8) << bit
    return pattern


def slope(cut: Cut, points: Any, height: Any, pitch: Sequence[float]) -> Any:
    """How much the polynomial, which is `height` at the points, climbs over a pixel that is `pitch` across."""
    square = FLATTEST
    for axis, step in enumerate(pitch):
        nudged = [along + NUDGE * (other == axis) for other, along in enumerate(points)]
        square = square + np.square((cut.at(nudged) - height) * (step / NUDGE))
    return np.sqrt(square)


def soft_levels(cuts: Sequence[Cut], colors: NDArray[Any], points: Sequence[Any], pitch: Sequence[float]) -> Any:
    """(..., channels): the fills, blended by how much each covers of a pixel that is `pitch` across."""
    levels = list(colors)
    for cut in cuts:
        height = cut.at(points)
        share = np.clip(height / slope(cut, points, height, pitch) + 1 / 2, 0, 1).astype(np.float32)[..., None]
        levels = [below + share * (above - below) for below, above in zip(levels[::2], levels[1::2], strict=True)]
    return levels[0]


def shade_levels(shade: Shade, points: Sequence[Any]) -> Any:
    """(..., channels)."""
    variables = [np.asarray(along / 2**shade.scale)[..., None] for along in points]
    return evaluate(np.array(shade.coefficients).T / SHADE_STEPS, *variables)
