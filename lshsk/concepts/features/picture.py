"""An upright picture: its tile-sketch map (Remark E.1), and where each dictionary tile occurs (Claim E.2)."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.concepts.features.dictionary import Matrix, keep_top, learn_entries
from lshsk.core.tile_map import pool, tile_map

SIDE = 28
CELLS = 7
MAP_WEIGHT = 0.5
FAINT = 0.02
"""A whitened tile of this norm counts half."""


class Layer(NamedTuple):
    tile: int
    entries: int
    top: int
    weight: float


LAYERS = (Layer(3, 32, 4, 0.55), Layer(5, 64, 6, 0.67))


def learn_tiles(thumbnails: Sequence[Matrix]) -> dict[str, Matrix]:
    learned = {}
    for layer in LAYERS:
        tiles = np.concatenate([_tiles(image, layer.tile) for image in thumbnails[:: len(thumbnails) // 300 + 1]])
        tiles -= tiles.mean(axis=1, keepdims=True)
        # Single dots stand in for the tiles of examples that are blank, or nearly.
        tiles = np.vstack([tiles[np.linalg.norm(tiles, axis=1) > 0.03], np.eye(layer.tile**2) - 1 / layer.tile**2])
        whitening = _whitening(_softly_normalized(tiles))
        entries = learn_entries(_softly_normalized(tiles.astype(np.float32) @ whitening), layer.entries, 0.3)
        learned[f"whitening{layer.tile}"] = whitening
        learned[f"tiles{layer.tile}"] = entries / np.linalg.norm(entries, axis=1, keepdims=True)
    return learned


def encode_tiles(thumbnail: Matrix, learned: dict[str, Matrix]) -> Matrix:
    blocks = [(tile_map(_padded(thumbnail, 1)).ravel(), MAP_WEIGHT)]
    for layer in LAYERS:
        sketches = _softly_normalized(_tiles(thumbnail, layer.tile) @ learned[f"whitening{layer.tile}"])
        weights = keep_top(sketches @ learned[f"tiles{layer.tile}"].T, layer.top)
        blocks.append((np.sqrt(pool(weights.reshape(SIDE, SIDE, -1), CELLS)).ravel(), layer.weight))
    return np.concatenate([block * (weight / (float(block @ block) + 1e-9) ** 0.5) for block, weight in blocks])


def _whitening(tiles: Matrix) -> Matrix:
    """Takes a tile to coordinates of about equal variance, leaving out its mean."""
    variances, axes = (part[..., 1:] for part in np.linalg.eigh(tiles.T @ tiles))
    return np.asarray(axes / np.sqrt(variances / variances.mean() + 0.05), np.float32)


def _softly_normalized(rows: Matrix) -> Matrix:
    return np.asarray(rows / (np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + FAINT))


def _tiles(thumbnail: Matrix, tile: int) -> Matrix:
    """(pixels, tile²): the tile around every pixel."""
    return _padded(thumbnail, tile // 2).take(_tile_places(tile))


def _padded(thumbnail: Matrix, margin: int) -> Matrix:
    padded = np.zeros((SIDE + 2 * margin, SIDE + 2 * margin), np.float32)
    padded[margin:-margin, margin:-margin] = thumbnail
    return padded


@cache
def _tile_places(tile: int) -> NDArray[np.intp]:
    places = np.arange((SIDE + tile - 1) ** 2).reshape(SIDE + tile - 1, -1)
    return np.lib.stride_tricks.sliding_window_view(places, (tile, tile)).reshape(SIDE * SIDE, -1)
