"""A dictionary of small sketches, and each sketch as its top k entries (Claim E.2)."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
ROUNDS = 3


def learn_entries(sketches: Matrix, count: int, spacing: float) -> Matrix:
    """At most `count` cluster centers, no two nearer than `spacing`.

    Without the spacing, a few plain examples would spend the whole dictionary on telling noise from noise.
    """
    sketches = np.random.default_rng(0).permutation(sketches)[: 40 * count]
    entries = _spaced(sketches[: 2 * count], spacing)[:count]
    for _ in range(ROUNDS):
        nearest = np.concatenate([_closeness(part, entries).argmax(axis=1) for part in np.array_split(sketches, 16)])
        sums = np.stack([np.bincount(nearest, column, len(entries)) for column in sketches.T], axis=1)
        entries = ((sums + entries) / (np.bincount(nearest, minlength=len(entries))[:, None] + 1)).astype(np.float32)
    return entries


def nearest_entries(sketches: Matrix, entries: Matrix, top: int) -> Matrix:
    """(sketches, entries): by how much each of the `top` nearest entries beats the next one, and 0 for the rest."""
    return keep_top(_closeness(sketches, entries), top)


def keep_top(scores: Matrix, top: int) -> Matrix:
    """In place. Counting from the best score that is left out keeps the result continuous in the sketch."""
    rank = max(scores.shape[1] - top - 1, 0)
    # A vectorized sort beats selection on short rows.
    ranked = np.sort(scores) if scores.shape[1] <= 128 else np.partition(scores, rank)
    scores -= ranked[:, rank, None]
    return np.maximum(scores, 0, out=scores)


def _closeness(sketches: Matrix, entries: Matrix) -> Matrix:
    """-|sketch - entry|² / 2, less a term that is the same for all entries."""
    scores = sketches @ entries.T
    scores -= np.einsum("ij,ij->i", entries, entries) / 2
    return scores


def _spaced(sketches: Matrix, spacing: float) -> Matrix:
    is_near = _closeness(sketches, sketches) > (np.einsum("ij,ij->i", sketches, sketches)[:, None] - spacing**2) / 2
    is_kept = np.ones(len(sketches), bool)
    for index, near in enumerate(is_near):
        if is_kept[index]:
            is_kept[index + 1 :] &= ~near[index + 1 :]
    return sketches[is_kept]
