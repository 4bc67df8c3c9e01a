"""The bucket values z that minimize mean loss + penalty |z|², where a piece is rebuilt as u = mean of its buckets."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

from lshsk.core.simple.averaging import Averaging, Floats

RIDGE_PENALTY = 1e-3
HINGE_PENALTY = 0.028
"""Both are divided by the number of buckets, so that they smooth as much under any layout."""
MAX_ROUNDS = 40
MAX_HALVINGS = 20


def ridge(averaging: Averaging, counts: Floats, sums: Floats) -> Floats:
    """Squared loss. `counts` is each piece's number of samples, and `sums` (pieces, channels) their total.

    The penalty pulls toward the image's mean, which is also what a bucket with no sample holds.
    """
    total = counts.sum()
    mean = sums.sum(axis=0) / total
    centered = sums - counts[:, None] * mean
    offsets = [_solve(averaging, counts / total, channel / total, RIDGE_PENALTY) for channel in centered.T]
    return np.asarray(mean + np.stack(offsets, axis=1))


def hinge(buckets: NDArray[np.int32], count: int, negatives: Floats, positives: Floats) -> Floats:
    """Squared hinge loss max(0, 1 - u y)², given each piece's number of samples with y = -1 and with y = +1.

    Newton's method: ridge on the samples still inside the margin, with the step halved until the loss falls.
    """
    shares = np.stack([negatives, positives]) / (negatives.sum() + positives.sum())
    signs, averaging = np.array([[-1.0], [1.0]]), Averaging(buckets, count)

    def shortfall(z: Floats) -> Floats:
        return np.asarray(np.maximum(0, 1 - signs * averaging.means(z)))

    def loss(z: Floats) -> float:
        return float((shares * shortfall(z) ** 2).sum() + HINGE_PENALTY / len(z) * z @ z)

    z, active = np.zeros(count), shares
    for _ in range(MAX_ROUNDS):
        near = np.flatnonzero(active.any(axis=0))
        weights, targets = active[:, near].sum(axis=0), (signs * active[:, near]).sum(axis=0)
        step = _solve(Averaging(buckets[near], count), weights, targets, HINGE_PENALTY, z) - z
        before = loss(z)
        scale = next((0.5**halvings for halvings in range(MAX_HALVINGS) if loss(z + 0.5**halvings * step) < before), 0)
        z = z + scale * step
        solved, active = active, shares * (shortfall(z) > 0)
        if scale == 0 or not active.any() or (scale == 1 and np.array_equal(solved, active)):
            break
    return z


def _solve(
    averaging: Averaging, weights: Floats, targets: Floats, penalty: float, start: Floats | None = None
) -> Floats:
    """z = (A W Aᵀ + λ I)⁻¹ A t, by conjugate gradients. The penalty bounds their number of steps."""
    count = averaging.count

    def normal(z: Floats) -> Floats:
        return averaging.spread(weights * averaging.means(z)) + penalty / count * z

    operator = LinearOperator((count, count), normal, dtype=float)
    return np.asarray(cg(operator, averaging.spread(targets), start, rtol=1e-6)[0])
