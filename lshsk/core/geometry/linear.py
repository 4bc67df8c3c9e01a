# cython kernel
"""Small systems of normal equations, for kernels."""

from cython import cfunc, nogil
from cython.cimports.lshsk.core.geometry.linear import RealPtr
from cython.cimports.lshsk.core.types import Flag, Index


@cfunc
@nogil
def solve(matrix: RealPtr, stride: Index, side: RealPtr, size: Index) -> Flag:
    """Eliminate in place, reading the upper triangle; the solution replaces `side`. False if it is singular."""
    for i in range(size):
        if matrix[i * stride + i] <= 1e-12:
            return False
        for j in range(i + 1, size):
            factor = matrix[i * stride + j] / matrix[i * stride + i]
            side[j] -= factor * side[i]
            for k in range(j, size):
                matrix[j * stride + k] -= factor * matrix[i * stride + k]
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            side[i] -= matrix[i * stride + j] * side[j]
        side[i] /= matrix[i * stride + i]
    return True
