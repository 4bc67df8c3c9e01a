"""The blur: separable and symmetric, one for the luma and the alpha and one for the chroma."""

import math

import numpy as np
from numpy.typing import NDArray

from lshsk.core.trace.restore.levels import Levels

TAPS = 10
MIN_SIGMA = 0.3
"""In pixels: that of plain anti-aliasing."""
DAMPING = 0.01
"""Of a step, as a share of the equations' weight."""
MIN_WEIGHT = 100
"""For each equation. It holds the blur of a channel that has no edges."""
MOVES = (np.eye(TAPS) + np.eye(TAPS)[::-1])[: TAPS // 2]
MOVES = MOVES[:-1] - MOVES[-1]
"""The changes that keep the taps symmetric, and their sum at 1."""


def gaussian(sigma: float) -> Levels:
    offsets = (np.arange(TAPS) - (TAPS - 1) / 2) / 2
    taps = np.exp(-((offsets / max(sigma, MIN_SIGMA)) ** 2) / 2).round(6)
    return np.repeat(taps / taps.sum(), 4).reshape(-1, 4).astype(np.float32)


def spread_of(taps: Levels) -> float:
    """In pixels: the sigma of the Gaussian that is as steep as the luma's blur."""
    return 1 / (2 * math.sqrt(math.tau) * max(float(taps[TAPS // 2, 0]), 1 / TAPS))


def refit(taps: Levels, equations: NDArray[np.float64]) -> Levels:
    """One damped Gauss-Newton step on `tallies.blur_equations`."""
    terms = MOVES @ equations[:, :-1]
    grams, sides = terms @ terms.transpose(0, 2, 1), terms @ equations[:, -1, :, None]
    # Luma goes with alpha, and chroma with chroma.
    grams, sides = grams + grams[::-1], sides + sides[::-1]
    damping = DAMPING * (np.trace(grams, axis1=1, axis2=2) / TAPS + MIN_WEIGHT * equations.shape[2])
    steps = np.linalg.solve(grams + damping[:, None, None] * (MOVES @ MOVES.T), sides)[..., 0]
    return np.asarray(taps + (steps @ MOVES).T, np.float32)
