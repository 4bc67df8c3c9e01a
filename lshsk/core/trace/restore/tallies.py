# cython kernel
"""What a grid's residuals say about its paints and its blur."""

import numpy as np
from cython import address, cfunc, inline, nogil
from cython.cimports.lshsk.core.trace.colors import Color, add, inner, multiply, scale, subtract
from cython.cimports.lshsk.core.trace.restore.cells import MARGIN, REACH, CellPtr, color_of, differences
from cython.cimports.lshsk.core.trace.restore.grid import BLOCK, TAPS, Grid
from cython.cimports.lshsk.core.trace.restore.levels import clip, colors_of
from cython.cimports.lshsk.core.types import Doubles3D, Flag, Floats2D, Index, Ints2D, Ints3D, Longs, Single
from numpy.typing import NDArray

from lshsk.core.trace.restore.blur import USUAL


def sum_residuals(grid: Grid, stray: Single) -> NDArray[np.float64]:
    """(2, paints, 7), over the pixels along a paint's edge and those deep inside it, judged from every other one.

    For each: how many they are, the weighted sum of their residuals, the sum of the residuals' squares, and the weight.
    A deep pixel that is `stray` levels off weighs half.
    """
    table = np.zeros((2, grid.paint_count, 7))
    sums: Doubles3D = table
    reach: Single = stray * stray
    with nogil:
        for y in range(MARGIN, grid.height - MARGIN):
            x = MARGIN + y % 2
            while x < grid.width - MARGIN:
                cell = grid.cell + 2 * (y * grid.stride + x)
                deep = is_deep(cell, grid.stride)
                residual, row = residual_at(grid, x, y, deep), address(sums[deep, cell.major, 0])
                row[0] += 1
                square = inner(residual, residual)
                weight: Single = reach / (reach + square) if deep else 1
                for i in range(4):
                    row[1 + i] += weight * residual.level[i]
                row[5] += square
                row[6] += weight
                x += 2
    return 2 * table


def squared_errors(grid: Grid) -> NDArray[np.float32]:
    """For each pixel; 0 in the margin. A channel counts for less the more it is smeared, as a JPEG's chroma is."""
    usual: Index = USUAL
    sharpness = grid.tap[TAPS * usual + TAPS // 2]
    weights = scale(sharpness, 1 / max(sharpness.level[0], sharpness.level[1]))
    table = np.zeros((grid.height, grid.width), np.float32)
    errors: Floats2D = table
    for y in range(MARGIN, grid.height - MARGIN):
        for x in range(MARGIN, grid.width - MARGIN):
            residual = residual_at(grid, x, y, is_deep(grid.cell + 2 * (y * grid.stride + x), grid.stride))
            errors[y, x] = inner(multiply(residual, weights), multiply(residual, weights))
    return table


@cfunc
@inline
@nogil
def is_deep(cell: CellPtr, stride: Index) -> Flag:
    """Whether the pixel that starts at this cell has its own paint on all sides."""
    return not differences(cell - 2 * stride - 2, stride, 6, 6).major


@cfunc
@inline
@nogil
def residual_at(grid: Grid, x: Index, y: Index, deep: Flag) -> Color:
    """Deep inside a paint, the share of another is no edge. It only makes up for a wrong color, and is an error."""
    cell, residual = grid.cell[2 * (y * grid.stride + x)], grid.residual[y * grid.width + x]
    if deep and cell.share:
        return add(residual, subtract(color_of(cell, grid.paint), grid.paint[cell.major]))
    return residual


def count_paints(grid: Grid, side: Index) -> NDArray[np.int32]:
    """(paints, rows, columns): how much each paint has of each square of pixels, with a spare row and column."""
    table = np.zeros((grid.paint_count, grid.height // side + 2, grid.width // side + 2), np.int32)
    counts: Ints3D = table
    for y in range(grid.height - 2 * MARGIN):
        row = grid.cell + 2 * ((y + MARGIN) * grid.stride + MARGIN)
        for column in range(counts.shape[2]):
            for x in range(column * side, min((column + 1) * side, grid.width - 2 * MARGIN)):
                counts[row[2 * x].major, y // side, column] += 1
    return table


def count_borders(grid: Grid, ground: Index) -> NDArray[np.int32]:
    """(paints, 2): on every other row, the length of each paint's border, and of its part along the ground."""
    table = np.zeros((grid.paint_count, 2), np.int32)
    counts: Ints2D = table
    for y in range(MARGIN, grid.height - MARGIN, 2):
        for x in range(MARGIN, grid.width - MARGIN):
            cell = grid.cell + 2 * (y * grid.stride + x)
            for i in range(2):
                own, other = cell.major, cell[2 * grid.stride if i else 2].major
                if own != other:
                    counts[own, 0], counts[other, 0] = counts[own, 0] + 1, counts[other, 0] + 1
                    counts[own, 1] += other == ground
                    counts[other, 1] += own == ground
    return table


def blur_equations(grid: Grid, pixels: Longs) -> NDArray[np.float64]:
    """(4, TAPS + 1, pixels): for each channel, how these pixels change with each tap, and what they now lack."""
    table = np.zeros((pixels.shape[0], TAPS + 1, 4), np.float32)
    out = colors_of(table)
    with nogil:
        for n in range(pixels.shape[0]):
            at, row = pixels[n], out + n * (TAPS + 1)
            cells = grid.cell + 2 * ((at // grid.width - REACH) * grid.stride + at % grid.width - REACH)
            tap = grid.tap + TAPS * grid.blur[at // grid.width // BLOCK, at % grid.width // BLOCK]
            predicted = Color([0, 0, 0, 0])
            for y in range(TAPS):
                across = Color([0, 0, 0, 0])
                for x in range(TAPS):
                    color = color_of(cells[y * grid.stride + x], grid.paint)
                    across = add(across, multiply(tap[x], color))
                    row[x] = add(row[x], multiply(tap[y], color))
                row[y], predicted = add(row[y], across), add(predicted, multiply(tap[y], across))
            row[TAPS] = subtract(grid.level[at], clip(predicted))
    return table.transpose(2, 1, 0).astype(np.float64)
