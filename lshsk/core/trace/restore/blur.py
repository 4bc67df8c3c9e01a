"""The blur: separable and symmetric, one for the luma and the alpha and one for the chroma.

It is fitted for the whole picture, and each place takes a sharper or a softer variant of it.
"""

import math
from functools import cache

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
USUAL, VARIANT_STEP = 5, 0.1
"""So many variants are sharper than the usual blur and as many softer, each by so many pixels of sigma."""
ZONE = 3
"""In blocks: the side of a square that has one variant, judged from it and the eight around it."""
ZONE_WEIGHT = 10
"""For each squared level of the residuals: what holds a zone to the usual blur."""


def gaussian(sigma: float | NDArray[np.float64]) -> Levels:
    """(..., TAPS, 4)."""
    offsets = (np.arange(TAPS) - (TAPS - 1) / 2) / 2
    taps = np.exp(-((offsets / np.maximum(sigma, MIN_SIGMA)[..., None]) ** 2) / 2).round(6)
    return np.asarray((taps / taps.sum(axis=-1, keepdims=True))[..., None].repeat(4, axis=-1), np.float32)


def variants(taps: Levels) -> Levels:
    """From the sharpest to the softest. They differ as Gaussians do."""
    return np.ascontiguousarray(taps + _differences(round(max(spread_of(taps), MIN_SIGMA), 2)))


@cache
def _differences(sigma: float) -> Levels:
    gaussians = gaussian(sigma + VARIANT_STEP * np.arange(-USUAL, USUAL + 1))
    return np.asarray(gaussians - gaussians[USUAL])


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


def choose_variants(
    blurs: NDArray[np.uint8],
    blocks: tuple[NDArray[np.int64], ...],
    equations: NDArray[np.float64],
    old: Levels,
    new: Levels,
) -> NDArray[np.uint8]:
    """One such step for each zone, on what is left once the usual blur has changed. `blocks` are the equations'."""
    lacks = equations[:, -1] - ((new - old).T[:, None] @ equations[:, :-1])[:, 0]
    slopes = (variants(new)[USUAL + 1, :, 0] - new[:, 0]) @ equations[:, :-1]
    rows, columns = (-(-side // ZONE) for side in blurs.shape)
    zones = (blocks[0] // ZONE + 1) * (columns + 2) + blocks[1] // ZONE + 1

    def around(terms: NDArray[np.float64]) -> NDArray[np.float64]:
        sums = np.bincount(zones, terms, (rows + 2) * (columns + 2)).reshape(rows + 2, -1)
        sums = sums[:-2] + 2 * sums[1:-1] + sums[2:]
        return np.asarray(sums[:, :-2] + 2 * sums[:, 1:-1] + sums[:, 2:])

    weights = (slopes**2).sum(axis=0)
    pulls = (slopes * lacks).sum(axis=0) + weights * (blurs[blocks] - float(USUAL))
    doubt = ZONE_WEIGHT * (1 + (lacks**2).sum(axis=0).mean())
    chosen = (USUAL + around(pulls) / (around(weights) + doubt)).round().clip(0, 2 * USUAL).astype(np.uint8)
    return np.asarray(chosen.repeat(ZONE, 0).repeat(ZONE, 1)[: blurs.shape[0], : blurs.shape[1]])
