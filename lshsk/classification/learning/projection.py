"""Long feature vectors as short ones with the same angles between them, the commonest variations toned down."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.features.dictionary import Matrix

RANK = 768
LOUD = 1.5e-3
"""Along an axis with more variance than this, features are scaled down toward it."""


def as_stored(values: Matrix) -> Matrix:
    """Rounded as a model file will round it, so that a model gives the same answers before and after saving."""
    return values.astype(np.float16).astype(np.float32)


class Short(NamedTuple):
    rows: Matrix
    """Of length at most 1: what lies outside the axes counts toward the length, and is then left out."""
    scales: Matrix
    """What each row was divided by."""

    def take(self, numbers: NDArray[np.intp] | slice) -> "Short":
        return Short(self.rows[numbers], self.scales[numbers])


@dataclass(frozen=True, eq=False)
class Projection:
    mean: Matrix
    axes: Matrix
    """(rank, features), orthonormal."""
    gains: Matrix

    @classmethod
    def fit(cls, vectors: Matrix) -> Self:
        """The principal axes: exact for up to RANK vectors, and by one round of subspace iteration for more."""
        from scipy.linalg import eigh, qr

        mean = vectors.mean(axis=0)
        rows = vectors - mean
        total = float(np.einsum("ij,ij->", rows, rows, dtype=float)) + 1e-9
        if len(rows) > RANK:
            rows = qr(rows @ rows[:RANK].T, mode="economic", check_finite=False)[0].T @ rows
        energies, mixes = eigh(rows @ rows.T, driver="evd")
        kept = energies > 2e-6 * total
        axes = (mixes[:, kept] / np.sqrt(energies[kept])).T @ rows
        # In a small sample every axis looks loud, so the bar rises.
        gains = 1 / np.sqrt(1 + energies[kept] / total / (LOUD + 2 / len(vectors)))
        return cls(mean, as_stored(axes), gains)

    def apply(self, vectors: Matrix) -> Short:
        rows = vectors - self.mean
        along = rows @ self.axes.T
        outside = np.maximum(0, _squares(rows) - _squares(along))
        along *= self.gains
        scales = np.sqrt(_squares(along) + outside + 1e-9)
        return Short(as_stored(along / scales[:, None]), scales)

    def squared_distances(self, ones: Short, others: Short) -> Matrix:
        """Between the long vectors, row by row, if what lies outside the axes is unrelated."""
        gaps = (ones.rows * ones.scales[:, None] - others.rows * others.scales[:, None]) / self.gains
        outside = [each.scales**2 * np.maximum(1 - _squares(each.rows), 0) for each in (ones, others)]
        return np.asarray((gaps**2).sum(axis=1) + sum(outside))


def _squares(rows: Matrix) -> Matrix:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))
