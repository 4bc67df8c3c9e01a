"""The tile-sketch map (Remark E.1): an image as a small, smooth array of its tiles' polynomials."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lshsk.core.polynomials import orthonormal_basis, pixel_centers

FAINT = 0.1
"""A tile whose polynomial has this norm counts half; stronger tiles count about the same, whatever their contrast."""
SPREAD = 0.45
"""The standard deviation of the smoothing, in cells."""


def tile_sketches(images: NDArray[np.floating], tile: int = 3, degree: int = 2) -> NDArray[np.float32]:
    """(..., height, width) -> (..., height, width, terms): the tile around every pixel as a polynomial.

    Values run from 0 to 1. The constant term is left out, and each sketch is divided by its norm plus FAINT.
    """
    margin = [(0, 0)] * (images.ndim - 2) + [(tile // 2, (tile - 1) // 2)] * 2
    tiles = sliding_window_view(np.pad(images.astype(np.float32), margin, "edge"), (tile, tile), (-2, -1))
    sketches = np.tensordot(tiles, orthonormal_basis(tile, degree)[1:].astype(np.float32), ((-2, -1), (1, 2)))
    sketches /= np.sqrt(np.einsum("...i,...i", sketches, sketches))[..., None] + np.float32(FAINT)
    return sketches


def pool(values: NDArray[np.float32], cells: int) -> NDArray[np.float32]:
    """(..., height, width, depth) -> (..., cells, cells, depth): Gaussian means around a grid of centers."""
    *batch, height, width, depth = values.shape
    rows = _gaussian_weights(height, cells) @ values.reshape(*batch, height, width * depth)
    return _gaussian_weights(width, cells) @ rows.reshape(*batch, cells, width, depth)


def tile_map(
    images: NDArray[np.floating],
    tile: int = 3,
    degree: int = 2,
    cells: int = 9,
    shifts: Sequence[tuple[int, int]] | None = None,
) -> NDArray[np.float32]:
    """(..., height, width) -> (..., cells, cells, 2 x terms): the tiles' sketches, split by sign and smoothed.

    `shifts` are the (x, y) shifts of the tilings to use. The default is all of them, which a few approximate.
    """
    sketches = tile_sketches(images, tile, degree)
    if shifts is not None:
        weights = np.zeros((*images.shape[-2:], 1), np.float32)
        for x, y in shifts:
            weights[y % tile :: tile, x % tile :: tile] += tile * tile / len(shifts)
        sketches *= weights
    positive, negative = pool(np.maximum(sketches, 0), cells), pool(np.maximum(-sketches, 0), cells)
    return np.asarray(np.sqrt(np.concatenate([positive, negative], axis=-1)), np.float32)


def _gaussian_weights(length: int, cells: int) -> NDArray[np.float32]:
    gaps = pixel_centers(cells, 0, cells)[:, None] - pixel_centers(length, 0, cells)
    weights = np.exp(-0.5 * (gaps / max(SPREAD, SPREAD * cells / length)) ** 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
