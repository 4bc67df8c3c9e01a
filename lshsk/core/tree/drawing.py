"""What one leaf draws, on a grid of points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.polynomials import evaluate
from lshsk.core.tree.boxes import Axes
from lshsk.core.tree.nodes import SHADE_STEPS, Cut, Shade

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


def sides(cuts: Sequence[Cut], axes: Axes) -> NDArray[np.uint8]:
    """Which of a leaf's fills each point has."""
    pattern = np.zeros([len(along) for along in axes], np.uint8)
    for bit, cut in enumerate(cuts):
        pattern += (cut.polynomial().shares(axes, False) > 0) * np.uint8(1 << bit)
    return pattern


def soft_levels(cuts: Sequence[Cut], colors: NDArray[Any], axes: Axes, pitch: Sequence[float]) -> Any:
    """(..., channels): the fills, blended by how much each covers of a pixel that is `pitch` across."""
    levels = list(colors)
    for cut in cuts:
        share = cut.polynomial(pitch).shares(axes, True)[..., None]
        levels = [below + share * (above - below) for below, above in zip(levels[::2], levels[1::2], strict=True)]
    return levels[0]


def shade_levels(shade: Shade, axes: Axes) -> Any:
    """(..., channels)."""
    variables = [along[..., None] / 2**shade.scale for along in np.ix_(*axes)]
    return evaluate(np.array(shade.coefficients).T / SHADE_STEPS, *variables)
