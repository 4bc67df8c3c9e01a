"""Uneven light on a scan or a photographed page: found from the paper and divided out, so each ink is one color."""

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Box, bands
from lshsk.core.polynomials import monomials, pixel_centers
from lshsk.core.sketch.model import Shading
from lshsk.core.sketch.shading import shade

GRID = 24
STAGES = ((1, 16), (3, 8), (3, 4), (6, 3), (6, 2), (10, 1), (10, 1))
"""Terms of the light, and the multiple of the paper's spread within which a sample then counts as paper."""
SPREAD, SPREAD_PER_GRAIN = 3, 0.25
MIN_PAPER_SHARE = 0.25
DARKEST_PAPER = 30
MIN_GAIN = 2
"""The light must explain this many times the samples that any one level does."""
RIDGE = 1e-3


def even_out(pixels: NDArray[np.uint8], light: Shading) -> NDArray[np.uint8]:
    height, width = pixels.shape[:2]
    result = np.empty_like(pixels)
    xs, ys = pixel_centers(width, 0, width), pixel_centers(height, 0, height)
    for rows in bands(height, width):
        result[rows] = (pixels[rows] / shade(light, xs, ys[rows])).round().clip(0, 255)
    return result


def find_light(pixels: NDArray[np.uint8], grain: float) -> Shading | None:
    """The paper's brightness as a cubic with a mean of 1; None if it is even, or there is no paper to go by."""
    height, width, channels = pixels.shape
    if channels % 2 == 0:
        return None
    rows, columns = (
        (pixel_centers(GRID, 0, side).astype(int)[:, None] + np.arange(-1, 2)).clip(0, side - 1).ravel()
        for side in (height, width)
    )
    squares = pixels.take(rows, 0).take(columns, 1).reshape(GRID, 3, GRID, -1)
    levels = (squares @ np.ones(3 * channels, np.float32)).sum(axis=1).ravel() / (9 * channels)
    spread = SPREAD + SPREAD_PER_GRAIN * grain
    ordered = np.sort(levels)
    flat_share = (np.searchsorted(ordered, ordered + 2 * spread) - np.arange(len(levels))).max() / len(levels)
    if flat_share * MIN_GAIN > 1:
        return None
    centers = pixel_centers(GRID)
    terms = monomials(centers, centers[:, None], 3).reshape(GRID * GRID, -1)
    paper = np.abs(terms[:, 1:3]).max(axis=1) > 1 - 2 / GRID
    # From a plane through the rim, which is mostly paper, to a cubic through all that agrees with it.
    for count, multiple in STAGES:
        chosen = terms[paper, :count]
        fitted = np.linalg.solve(chosen.T @ chosen + RIDGE * np.eye(count), chosen.T @ levels[paper])
        light = terms[:, :count] @ fitted
        paper = np.abs(levels - light) < multiple * spread
        if paper.mean() < MIN_PAPER_SHARE:
            return None
    if light.min() < DARKEST_PAPER or paper.mean() < MIN_GAIN * flat_share:
        return None
    return Shading(Box(0, 0, width, height), fitted[:, None] / light.mean())
