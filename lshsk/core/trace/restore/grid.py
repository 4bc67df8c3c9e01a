# cython kernel
"""The state of a restoration: a picture, its cells, paints and blur, and what they leave unexplained."""

from typing import Any

import numpy as np
from cython import address, cast, cclass, cfunc, declare, inline, nogil, sizeof
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memset
from cython.cimports.lshsk.core.trace.colors import Color, ColorPtr, inner, subtract
from cython.cimports.lshsk.core.trace.restore.cells import REACH, CellPtr, Cells, color_of, is_uniform
from cython.cimports.lshsk.core.trace.restore.grid import AWAKE, BLOCK, OPEN, SPREAD, TAPS, WINDOW, Scratch
from cython.cimports.lshsk.core.trace.restore.levels import clip, colors_of
from cython.cimports.lshsk.core.types import Flag, FloatPtr, Index, Single, Void
from numpy.typing import NDArray

from lshsk.core.trace.restore.blur import USUAL, variants
from lshsk.core.trace.restore.levels import Levels

BLOCK_SIDE: int = BLOCK

# A pixel that is off by more than this, and so many times its block's noise, may need a paint that is not near it.
OPEN_LEVELS = declare(Single, 8)
OPEN_SIGMAS = declare(Single, 3)


@cclass
class Grid:
    """`levels` has a margin, and `cells` is twice its size.

    A residual above `max_noise` is no noise, but something that the cells have yet to explain.
    For each block, `noises` has its noise and `blurs` the number of its variant of the blur.
    `gaps` has the squared distances between the paints.
    """

    def __init__(self, levels: Levels, cells: NDArray[Any], paints: Levels, taps: Levels, max_noise: Single) -> None:
        self.max_noise = max_noise
        self.levels, self.cells, self.residuals = levels, cells, np.empty_like(levels)
        self.height, self.width = levels.shape[:2]
        self.stride = 2 * self.width
        self.level, self.residual = colors_of(levels), colors_of(self.residuals)
        rows: Cells = cells
        # A spare row, since sweeps read eight at a time.
        self._waiting = np.zeros((2 * self.height + 1, self.stride), np.uint8)
        self.cell, self.waiting = address(rows[0, 0]), address(self._waiting[0, 0])
        self.noise = self.noises = np.zeros((self.height // BLOCK + 1, self.width // BLOCK + 1), np.float32)
        self.blur = self.blurs = np.full(self.noises.shape, USUAL, np.uint8)
        self.set_paints(paints)
        self.set_blur(taps)

    def set_paints(self, paints: Levels) -> None:
        self.paints = np.array(paints, np.float32, order="C")
        self.paint, self.paint_count = colors_of(self.paints), len(paints)
        self.gap = self.gaps = ((self.paints[:, None] - self.paints) ** 2).sum(axis=2)

    def set_blur(self, taps: Levels) -> None:
        """(TAPS, 4): along either axis, what each cell adds to a pixel where the blur is the usual one."""
        self.taps, self._taps = taps, variants(taps)
        by_phase = self._taps.reshape(-1, SPREAD, 2, 4)[:, ::-1].transpose(0, 2, 1, 3)
        self._stencils = np.ascontiguousarray(by_phase[:, :, None, :, None] * by_phase[:, None, :, None, :])
        self.tap, self.stencil = colors_of(self._taps), colors_of(self._stencils)

    def refresh(self) -> None:
        """Work out the residuals and the noise afresh, and wake the cells that may have to change."""
        with nogil:
            memset(self.residual, 0, sizeof(Color) * self.width * self.height)
            for row in range(self.noise.shape[0]):
                for column in range(self.noise.shape[1]):
                    refresh_block(self, column, row)


@cfunc
@nogil
def refresh_block(grid: Grid, column: Index, row: Index) -> Void:
    left, top = max(column * BLOCK, REACH), max(row * BLOCK, REACH)
    width = min((column + 1) * BLOCK, grid.width - REACH) - left
    height = min((row + 1) * BLOCK, grid.height - REACH) - top
    if width <= 0 or height <= 0:
        return
    first, cells = top * grid.width + left, grid.cell + 2 * ((top - REACH) * grid.stride + left - REACH)
    is_flat = is_uniform(cells, grid.stride, 2 * (width + 2 * REACH), 2 * (height + 2 * REACH))
    if not is_flat:
        predict(grid, grid.tap + TAPS * grid.blur[row, column], cells, width, height, grid.residual + first)
    total: Single = 0
    worst: Single = 0
    for y in range(height):
        residual, level = grid.residual + first + y * grid.width, grid.level + first + y * grid.width
        for x in range(width):
            lack = subtract(level[x], grid.paint[cells.major] if is_flat else residual[x])
            residual[x], total, worst = lack, total + inner(lack, lack), max(worst, inner(lack, lack))
    grid.noise[row, column] = noise = min(sqrtf(total / (width * height)), grid.max_noise)
    odd = (OPEN_LEVELS + OPEN_SIGMAS * noise) * (OPEN_LEVELS + OPEN_SIGMAS * noise)
    if worst > odd or not is_flat:
        for y in range(top, top + height):
            for x in range(left, left + width):
                wake_pixel(grid, x, y, odd)


@cfunc
@inline
@nogil
def wake_pixel(grid: Grid, x: Index, y: Index, odd: Single) -> Void:
    stride, residual = grid.stride, grid.residual[y * grid.width + x]
    cell, waiting = grid.cell + 2 * (y * stride + x), grid.waiting + 2 * (y * stride + x)
    is_open: Flag = inner(residual, residual) > odd
    for i in range(4):
        at = i // 2 * stride + i % 2
        # Each cell looks out of its pixel.
        beside, beyond = cell[at + (1 if i % 2 else -1)], cell[at + (stride if i // 2 else -stride)]
        is_on_edge: Flag = (cell[at].share | (cell[at].major ^ beside.major) | (cell[at].major ^ beyond.major)) != 0
        waiting[at] = is_open * OPEN | is_on_edge * AWAKE


@cfunc
@nogil
def predict(grid: Grid, taps: ColorPtr, cells: CellPtr, width: Index, height: Index, out: ColorPtr) -> Void:
    """The pixels of one block, from the cells that start REACH pixels above it and to its left."""
    work = declare(Scratch)
    for i in range(SPREAD * BLOCK):
        work.taps[i] = taps[2 * (i // BLOCK)]
    memset(work.line, 0, sizeof(work.line))
    even, odd = work.line + 0, work.line + WINDOW // 2
    for y in range(2 * (height + 2 * REACH)):
        row, across = cells + y * grid.stride, work.across + y * BLOCK
        if is_uniform(row, 0, 2 * (width + 2 * REACH), 1):
            for x in range(BLOCK):
                across[x] = grid.paint[row.major]
            continue
        for x in range(width + 2 * REACH):
            even[x], odd[x] = color_of(row[2 * x], grid.paint), color_of(row[2 * x + 1], grid.paint)
        gather(work.taps, even, odd, 1, across)
    for y in range(height):
        gather(work.taps, work.across + 2 * y * BLOCK, work.across + (2 * y + 1) * BLOCK, 2 * BLOCK, even)
        for x in range(width):
            out[y * grid.width + x] = clip(even[x])


@cfunc
@inline
@nogil
def gather(taps: ColorPtr, even: ColorPtr, odd: ColorPtr, step: Index, out: ColorPtr) -> Void:
    """A block's row at once and level by level, which the compiler turns into vector instructions.

    The blur is symmetric, so each even cell has the tap of an odd one.
    """
    weights, firsts, seconds = cast(FloatPtr, taps), cast(FloatPtr, even), cast(FloatPtr, odd)
    for i in range(4 * BLOCK):
        total: Single = 0
        for k in range(SPREAD):
            total += weights[4 * BLOCK * k + i] * (firsts[4 * step * k + i] + seconds[4 * step * (SPREAD - 1 - k) + i])
        cast(FloatPtr, out)[i] = total
