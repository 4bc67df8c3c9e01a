"""Uneven light on a scan: found from the paper, and divided out so that each ink is one color again."""

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Box, bands
from lshsk.core.polynomials import monomials, pixel_centers
from lshsk.core.sketch.model import Shading
from lshsk.core.sketch.shading import shade

GRID = 24
DARKEST_PAPER = 60


def find_light(luma: NDArray[np.uint8], noise: float) -> Shading | None:
    """The paper's brightness as a cubic with a mean of 1; None if it is even, or there is no paper to go by."""
    height, width = luma.shape
    rows, columns = (pixel_centers(GRID, 0, side).astype(int) for side in luma.shape)
    levels = luma[np.ix_(rows, columns)].astype(float).ravel()
    centers = pixel_centers(GRID)
    terms = monomials(centers, centers[:, None], 3).reshape(GRID * GRID, -1)
    paper = np.abs(terms[:, 1:3]).max(axis=1) > 1 - 2 / GRID
    # From a plane through the rim, which is mostly paper, to a cubic through all that agrees with it.
    for count, spread in ((1, 8), (3, 4), (3, 2), (6, 2), (6, 1), (10, 1), (10, 1)):
        chosen = terms[paper, :count]
        fitted = np.linalg.solve(chosen.T @ chosen + 1e-3 * np.eye(count), chosen.T @ levels[paper])
        light = terms[:, :count] @ fitted
        paper = np.abs(levels - light) < spread * (2 + 0.4 * noise)
        if paper.mean() < 0.25:
            return None
    if light.min() < DARKEST_PAPER or light[paper].std() < 1:
        return None
    return Shading(Box(0, 0, width, height), fitted[:, None] / light.mean())


def divide_by_light(field: NDArray[np.uint8], light: Shading) -> None:
    """In place, on gray or on luma and chroma."""
    height, width, channels = field.shape
    xs, ys = pixel_centers(width, 0, width), pixel_centers(height, 0, height)
    for rows in bands(height, width):
        gain = 1 / shade(light, xs, ys[rows])[..., 0]
        for channel, zero in zip(range(channels), (0, 128, 128), strict=False):
            plane = field[rows, :, channel]
            plane[:] = ((plane - np.float32(zero)) * gain + np.float32(zero + 0.5)).clip(0, 255)
