# cython kernel
"""The distance between two direction maps when each patch of either may shift a little to meet the other.

A plane is padded with blank cells and walked as one long row, so that every loop is a plain vector loop.
"""

import numpy as np
from cython import address, cfunc, declare, nogil
from cython.cimports.libc.string import memcpy
from cython.cimports.lshsk.core.types import FloatPtr, Floats2D, Floats3D, Index, Ints2D, Single, Void
from numpy.typing import NDArray

REACH = 2
"""How far a patch may shift, in cells."""
STIFFNESS = 0.0015
"""What a patch pays for a shift of one cell, where a whole map has length 1."""
SCALE = 0.465
"""Brings the distance between unrelated drawings near their rigid one."""
PLANES = declare(Index, 16)


@cfunc
@nogil
def _pad(source: FloatPtr, side: Index, out: FloatPtr, width: Index, plane: Index) -> Void:
    for number in range(PLANES):
        for row in range(side):
            memcpy(out + number * plane + row * width, source + (number * side + row) * side, 4 * side)


@cfunc
@nogil
def _products(one: FloatPtr, other: FloatPtr, out: FloatPtr, count: Index, plane: Index) -> Void:
    """Each cell's dot product, over planes that lie `plane` apart. Sixteen cells' sums stay in registers."""
    sums = declare(Single[16])
    lane: Index
    for block in range((count + 15) // 16):
        ours, theirs = one + 16 * block, other + 16 * block
        for lane in range(16):
            sums[lane] = 0
        for _ in range(PLANES):
            for lane in range(16):
                sums[lane] += ours[lane] * theirs[lane]
            ours, theirs = ours + plane, theirs + plane
        for lane in range(16):
            out[16 * block + lane] = sums[lane]


@cfunc
@nogil
def _sum_patches(cells: FloatPtr, rows: FloatPtr, out: FloatPtr, count: Index, width: Index) -> Void:
    for i in range(count):
        rows[i] = cells[i - 1] + cells[i] + cells[i + 1]
    for i in range(count):
        out[i] = rows[i - width] + rows[i] + rows[i + width]


@cfunc
@nogil
def _keep_least(squares: FloatPtr, products: FloatPtr, least: FloatPtr, count: Index, toll: Single) -> Void:
    """Of |a - b|² less |a|², which no shift changes."""
    for i in range(count):
        cost: Single = squares[i] - (products[i] + products[i]) + toll
        old: Single = least[i]
        least[i] = min(cost, old)


def elastic_distances(ones: NDArray[np.float32], others: NDArray[np.float32], pairs: Ints2D) -> NDArray[np.float32]:
    """Between two stacks of (PLANES, side, side) maps, for each pair of their numbers.

    Each 3x3 patch of either map pays its least squared distance to a patch of the other, plus STIFFNESS shift². The
    result is the 1.5-norm of that. One patch with no match outweighs several that are slightly off, but under a higher
    norm a stain or a gap would make a drawing a stranger.
    """
    reach: Index = REACH
    stiffness: Single = STIFFNESS
    side: Index = ones.shape[3]
    width = side + reach
    inked, margin = side * width, 3 * reach * width
    plane = inked + 2 * margin
    first, count = margin - reach * width, inked + 2 * reach * width
    one: Floats2D = ones.reshape(len(ones), PLANES * side * side)
    other: Floats2D = others.reshape(len(others), PLANES * side * side)
    costs = np.full((pairs.shape[0], 2, plane), np.inf, np.float32)
    norms = np.zeros_like(costs)
    least: Floats3D = costs
    squares: Floats3D = norms
    maps: Floats3D = np.zeros((2, PLANES, plane), np.float32)
    work: Floats2D = np.zeros((3, plane), np.float32)
    ours, theirs, cells = address(maps[0, 0, margin]), address(maps[1, 0, margin]), address(work[0, margin])
    around, rows, patches = address(work[0, first]), address(work[1, first]), address(work[2, first])
    with nogil:
        for n in range(pairs.shape[0]):
            for k in range(2):
                own = theirs if k else ours
                _pad(address(other[pairs[n, 1], 0]) if k else address(one[pairs[n, 0], 0]), side, own, width, plane)
                _products(own, own, cells, inked, plane)
                _sum_patches(around, rows, address(squares[n, k, first]), count, width)
            for y in range(-reach, reach + 1):
                for x in range(-reach, reach + 1):
                    shift = y * width + x
                    toll: Single = stiffness * (x * x + y * y)
                    _products(ours, theirs + shift, cells, inked, plane)
                    _sum_patches(around, rows, patches, count, width)
                    _keep_least(
                        address(squares[n, 1, first + shift]), patches, address(least[n, 0, first]), count, toll
                    )
                    _keep_least(
                        address(squares[n, 0, first]), patches, address(least[n, 1, first + shift]), count, toll
                    )
    paid = np.maximum(costs + norms, 0)[:, :, first : first + count]
    return np.asarray(SCALE * np.cbrt(np.vecdot(paid, np.sqrt(paid)) ** 2).mean(axis=1))
