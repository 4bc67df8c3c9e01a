"""A dictionary of small sketches, and each sketch as its top k entries (Claim E.2)."""

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.features.top import keep_top

Matrix = NDArray[np.float32]
ROUNDS = 3
SAMPLE = 16_000


def learn_entries(sketches: Matrix, count: int, spacing: float) -> Matrix:
    """At most `count` cluster centers of the rows, started no nearer than `spacing`.

    Without the spacing, a few plain examples would spend the whole dictionary on telling noise from noise.
    """
    sketches = sketches[np.random.default_rng(0).permutation(len(sketches))[:SAMPLE]]
    entries = _spaced(sketches[: 2 * count], spacing)[:count]
    for _ in range(ROUNDS):
        parts = np.array_split(sketches, 32)
        nearest = np.concatenate([_closeness(entries, part).argmax(axis=0) for part in parts])
        sums = np.stack([np.bincount(nearest, column, len(entries)) for column in sketches.T], axis=1)
        entries = ((sums + entries) / (np.bincount(nearest, minlength=len(entries))[:, None] + 1)).astype(np.float32)
    return entries


def nearest_entries(entries: Matrix, sketches: Matrix, top: int) -> Matrix:
    """(entries, sketches): by how much each of a sketch's `top` nearest entries beats the next, and 0 for the rest."""
    scores = _closeness(entries, sketches)
    keep_top(scores, top)
    return scores


def _closeness(entries: Matrix, sketches: Matrix) -> Matrix:
    """(entries, sketches): (|sketch|² - |sketch - entry|²) / 2, as a single product."""
    halves = np.einsum("ij,ij->i", entries, entries) / 2
    ones = np.ones(len(sketches), np.float32)
    return np.asarray(np.column_stack([entries, -halves]) @ np.column_stack([sketches, ones]).T)


def _spaced(sketches: Matrix, spacing: float) -> Matrix:
    is_near = _closeness(sketches, sketches) > (np.einsum("ij,ij->i", sketches, sketches) - spacing**2) / 2
    is_kept = np.ones(len(sketches), bool)
    for index, near in enumerate(is_near):
        if is_kept[index]:
            is_kept[index + 1 :] &= ~near[index + 1 :]
    return sketches[is_kept]
