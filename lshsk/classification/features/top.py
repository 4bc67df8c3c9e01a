# cython kernel
"""Keeping the k best scores of each sketch against a dictionary."""

import numpy as np
from cython import address, cfunc, nogil
from cython.cimports.lshsk.core.types import FloatPtr, Floats2D, Index, Single, Void

BLOCK = 256


@cfunc
@nogil
def _sift(scores: FloatPtr, ranked: FloatPtr, lower: FloatPtr, count: Index) -> Void:
    """Leave the greater of each pair in `ranked` and the lesser in `lower`. With no branch, this vectorizes."""
    for i in range(count):
        new: Single = scores[i]
        old: Single = ranked[i]
        ranked[i] = max(new, old)
        lower[i] = min(new, old)


def keep_top(scores: Floats2D, top: Index) -> None:
    """In each column of (entries, sketches), leave by how much the `top` best beat the next, and 0 for the rest.

    Counting from the best score that is left out keeps the result continuous in the sketch.
    """
    ranks: Index = min(top + 1, scores.shape[0])
    block: Index = BLOCK
    ranked: Floats2D = np.empty((ranks, block), np.float32)
    lower: Floats2D = np.empty((2, block), np.float32)
    zero: Single = 0
    with nogil:
        for number in range((scores.shape[1] + block - 1) // block):
            start = number * block
            count = min(block, scores.shape[1] - start)
            ranked[:, :] = -1e30
            for entry in range(scores.shape[0]):
                falling = address(scores[entry, start])
                for rank in range(ranks):
                    _sift(falling, address(ranked[rank, 0]), address(lower[rank % 2, 0]), count)
                    falling = address(lower[rank % 2, 0])
            for entry in range(scores.shape[0]):
                for i in range(count):
                    scores[entry, start + i] = max(scores[entry, start + i] - ranked[ranks - 1, i], zero)
