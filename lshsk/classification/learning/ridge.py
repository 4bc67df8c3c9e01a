"""Ridge regression on the polynomial kernel ((1 + x·y) / 2)³, with leave-one-out scores in closed form."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.features.dictionary import Matrix

Classes = NDArray[np.intp]

RIDGE = 0.03
MAX_EXACT = 12_000
LANDMARKS = 8_000
"""Past MAX_EXACT examples, the kernel is spanned by this many of them (Nyström's low-rank form)."""
MAX_HELD_OUT = 3_000
"""So many left-out examples tell the accuracy to half a point."""
BLOCK = 2_000


class Solution(NamedTuple):
    weights: Matrix
    """(supports, classes): the scores of x are kernel(x · supports) @ weights. The supports are the first examples."""
    held_out: NDArray[np.intp]
    scores: Matrix
    """For each example in `held_out`, the scores that a fit without it would give it."""


def kernel(products: Matrix) -> Matrix:
    """In place, from dot products."""
    for start in range(0, len(products), 32):
        rows = products[start : start + 32]
        rows += 1
        rows *= rows * rows / 8
    return products


def solve(vectors: Matrix, classes: Classes) -> Solution:
    """The first examples should be a fair sample of all."""
    if len(vectors) > MAX_EXACT:
        return _solve_low_rank(vectors, classes)
    order = np.random.default_rng(0).permutation(len(vectors))
    shuffled = vectors[order]
    weights, scores = solve_exactly(shuffled @ shuffled.T, classes[order])
    return Solution(weights[order.argsort()], order[-len(scores) :], scores)


def solve_exactly(products: Matrix, classes: Classes) -> tuple[Matrix, Matrix]:
    """The weights w = (K + ridge)⁻¹ y, and the left-out scores y - w / diag((K + ridge)⁻¹). Overwrites `products`.

    Only the last MAX_HELD_OUT examples are scored, since their part of the diagonal needs only the factor's corner.
    """
    from scipy.linalg import cho_solve, cholesky, lapack

    system = kernel(products)
    np.fill_diagonal(system, 1 + RIDGE)
    factor = cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    targets = _targets(classes, classes.max() + 1)
    weights = cho_solve((factor, True), targets, check_finite=False)
    last = slice(-MAX_HELD_OUT, None)
    inverse = lapack.strtri(factor[last, last], lower=True, overwrite_c=True)[0]
    return weights, targets[last] - weights[last] / np.einsum("ij,ij->j", inverse, inverse)[:, None]


def _solve_low_rank(vectors: Matrix, classes: Classes) -> Solution:
    """Minimize |A w - y|² + ridge wᵀ K w, where K is the landmarks' kernel and A that of all examples with them."""
    from scipy.linalg import blas, cho_solve, cholesky, solve_triangular

    landmarks, count = vectors[:LANDMARKS], classes.max() + 1
    system = kernel(landmarks @ landmarks.T).astype(float).T
    np.fill_diagonal(system, 1 + RIDGE)
    system *= RIDGE
    sums = np.zeros((len(landmarks), count))
    for start in range(0, len(vectors), BLOCK):
        rows = kernel(vectors[start : start + BLOCK] @ landmarks.T).astype(float)
        system = blas.dsyrk(1.0, rows.T, 1.0, system, lower=True, overwrite_c=True)
        sums += rows.T @ _targets(classes[start : start + BLOCK], count)
    factor = cholesky(system, lower=True, overwrite_a=True, check_finite=False)
    weights = cho_solve((factor, True), sums, check_finite=False)
    held_out = np.random.default_rng(0).permutation(np.arange(LANDMARKS, len(vectors)))[:MAX_HELD_OUT]
    scores = []
    for block in np.split(held_out, range(BLOCK, len(held_out), BLOCK)):
        rows, targets = kernel(vectors[block] @ landmarks.T).astype(float), _targets(classes[block], count)
        leverages = (solve_triangular(factor, rows.T, lower=True, check_finite=False) ** 2).sum(axis=0)
        scores.append(targets - (targets - rows @ weights) / (1 - leverages)[:, None])
    return Solution(weights.astype(np.float32), held_out, np.concatenate(scores, dtype=np.float32))


def _targets(classes: Classes, count: int) -> Matrix:
    return np.equal.outer(classes, np.arange(count)).astype(np.float32) - np.float32(1 / count)
