"""The tile-sketch map (Remark E.1): an image as a small, smooth array of its tiles' polynomials."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from lshsk.core.polynomials import orthonormal_basis, pixel_centers

FAINT = 0.1
"""A tile whose polynomial has this norm counts half; stronger tiles count about the same, whatever their contrast."""
SPREAD = 0.45
"""The standard deviation of the smoothing, in cells."""
FARTHEST = 13.8
"""A Gaussian is cut off at exp(-FARTHEST), a millionth."""


def tiles_of(images: NDArray[np.float32], tile: int) -> NDArray[np.float32]:
    """(..., height, width) -> (..., tile², places): the pixels of every tile that fits, in reading order."""
    *batch, height, width = images.shape
    shape = (*batch, tile, tile, height - tile + 1, width - tile + 1)
    images = np.ascontiguousarray(images)
    windows = np.ndarray(shape, images.dtype, images, 0, images.strides + images.strides[-2:])
    return windows.reshape(*batch, tile * tile, -1)


def soften(sketches: NDArray[np.float32], faint: float) -> NDArray[np.float32]:
    """Divide each column of (..., terms, places) by its norm plus `faint`, in place."""
    sketches /= np.sqrt(np.einsum("...ij,...ij->...j", sketches, sketches))[..., None, :] + np.float32(faint)
    return sketches


def pool(planes: NDArray[np.float32], cells: int, spread: float = SPREAD) -> NDArray[np.float32]:
    """(..., height, width) -> (..., cells, cells): Gaussian means around a grid of centers."""
    *batch, height, width = planes.shape
    down = _gaussian_weights(height, cells, spread) @ planes
    return (down.reshape(-1, width) @ _gaussian_weights(width, cells, spread).T).reshape(*batch, cells, cells)


def blur(planes: NDArray[np.float32], across: float, down: float) -> NDArray[np.float32]:
    """By a Gaussian with these standard deviations. On a small plane, two products are faster than a filter."""
    height, width = planes.shape[-2:]
    return _gaussian_weights(height, height, down) @ planes @ _gaussian_weights(width, width, across).T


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
    planes = tile_sketches(images, tile, degree)
    if shifts is not None:
        weights = np.zeros(images.shape[-2:], np.float32)
        for x, y in shifts:
            weights[y % tile :: tile, x % tile :: tile] += tile * tile / len(shifts)
        planes *= weights
    by_sign = np.maximum(np.concatenate([planes, -planes], axis=-3), 0)
    return np.sqrt(pool(by_sign, cells)).swapaxes(-3, -2).mT


def tile_sketches(images: NDArray[np.floating], tile: int, degree: int) -> NDArray[np.float32]:
    """(..., height, width) -> (..., terms, height, width): the tile around every pixel as a polynomial.

    The constant term is left out, and each is divided by its norm plus FAINT. Beyond the frame, its pixels repeat.
    """
    rows, columns = (_with_margins(length, tile) for length in images.shape[-2:])
    padded = np.asarray(images, np.float32).take(rows, -2).take(columns, -1)
    sketches = soften(_basis(tile, degree) @ tiles_of(padded, tile), FAINT)
    return sketches.reshape(*sketches.shape[:-1], *images.shape[-2:])


@lru_cache(8)
def _with_margins(length: int, tile: int) -> NDArray[np.intp]:
    return np.arange(-(tile // 2), length + (tile - 1) // 2).clip(0, length - 1)


@lru_cache(8)
def _basis(tile: int, degree: int) -> NDArray[np.float32]:
    return orthonormal_basis(tile, degree)[1:].reshape(-1, tile * tile).astype(np.float32)


@lru_cache(8)
def _gaussian_weights(length: int, cells: int, spread: float) -> NDArray[np.float32]:
    reach = cells / max(spread, spread * cells / length) / 2**0.5
    middles, pixels = (pixel_centers(count, 0, reach).astype(np.float32) for count in (cells, length))
    # Denormal numbers would slow the exponential and the products tenfold.
    squares = np.square(middles[:, None] - pixels)
    weights = np.exp(-np.minimum(squares, FARTHEST)) * (squares < FARTHEST)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
