"""An upright picture: its tile-sketch map (Remark E.1), and where each dictionary tile occurs (Claim E.2)."""

from collections.abc import Sequence

import numpy as np

from lshsk.classification.features.dictionary import Matrix, learn_entries
from lshsk.classification.features.top import keep_top
from lshsk.core.tile_map import pool, soften, tile_map, tiles_of

SIDE = 28
TILE = 5
ENTRIES = 64
SPACING = 0.3
TOP = 6
CELLS = 7
FAINT = 0.02
"""A whitened tile of this norm counts half."""
BLANK = 0.03
"""A tile of less norm than this teaches nothing."""
MIN_VARIANCE = 0.05
"""As a share of the mean. Whitening raises no axis as if it had less, since that would raise noise."""


def study(thumbnails: Sequence[Matrix], _: object) -> tuple[dict[str, Matrix], Matrix]:
    tiles = np.hstack([_tiles(thumbnail) for thumbnail in thumbnails[:: len(thumbnails) // 300 + 1]])
    tiles -= tiles.mean(axis=0)
    dots = np.eye(len(tiles), dtype=np.float32) - 1 / len(tiles)  # In case the examples are blank, or nearly.
    tiles = np.hstack([tiles[:, np.linalg.norm(tiles, axis=0) > BLANK], dots])
    whitening = _whitening(soften(tiles.copy(), FAINT))
    entries = learn_entries(soften(whitening @ tiles, FAINT).T, ENTRIES, SPACING)
    learned = {"whitening": whitening, "tiles": entries / np.linalg.norm(entries, axis=1, keepdims=True)}
    return learned, np.array([encode(each, learned) for each in thumbnails])


def encode(thumbnail: Matrix, learned: dict[str, Matrix]) -> Matrix:
    """A unit vector, half of it each map."""
    scores = learned["tiles"] @ soften(learned["whitening"] @ _tiles(thumbnail), FAINT)
    keep_top(scores, TOP)
    maps = tile_map(_padded(thumbnail, 1)).ravel(), np.sqrt(pool(scores.reshape(-1, SIDE, SIDE), CELLS)).ravel()
    return np.concatenate([values / (2 * float(values @ values) + 1e-9) ** 0.5 for values in maps])


def _whitening(tiles: Matrix) -> Matrix:
    """Takes a tile to coordinates of about equal variance, leaving out its mean."""
    variances, axes = (part[..., 1:] for part in np.linalg.eigh(tiles @ tiles.T))
    return np.ascontiguousarray((axes / np.sqrt(variances / variances.mean() + MIN_VARIANCE)).T)


def _tiles(thumbnail: Matrix) -> Matrix:
    """(TILE², pixels): the tile around every pixel."""
    return tiles_of(_padded(thumbnail, TILE // 2), TILE)


def _padded(thumbnail: Matrix, margin: int) -> Matrix:
    padded = np.zeros((SIDE + 2 * margin, SIDE + 2 * margin), np.float32)
    padded[margin:-margin, margin:-margin] = thumbnail
    return padded
