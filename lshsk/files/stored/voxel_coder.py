# cython kernel
"""A block's voxels through the range coder.

Each voxel is asked about the distinct values of its earlier neighbors in turn, with odds that are learned for every
pattern of neighbors that have the value in question. Only a value that none of them has is spelled out.
"""

from typing import Any

import numpy as np
from cython import cclass, cfunc, declare, final, nogil
from cython.cimports.lshsk.core.types import Flag, Index, Ints, Long, Shorts2D
from cython.cimports.lshsk.files.stored.range_coder import RangeCoder
from numpy.typing import NDArray

NEIGHBORS = np.array(
    [
        *[(0, 0, -1), (0, -1, 0), (-1, 0, 0), (0, -1, 1), (0, -1, -1), (-1, 1, 0)],
        *[(-1, 0, 1), (-1, -1, 0), (-1, 0, -1), (0, 0, -2), (0, -2, 0), (-2, 0, 0)],
    ]
)
"""As (z, y, x), the most telling first. In a picture, z is the channel."""
PAD = declare(Index, 2)
OUTSIDE = declare(Index, -1)
SLOWEST = declare(Index, 1000)
"""The odds are a mean over about this many answers."""


@final
@cclass
class VoxelCoder:
    coder: RangeCoder
    model: Index
    odds: Shorts2D
    counts: Shorts2D
    seen: Ints
    last: Long

    def __init__(self, coder: RangeCoder, model: Index) -> None:
        """`model` is the coder's own, for the values that are spelled out."""
        contexts = 2 * 2**3, 2 ** len(NEIGHBORS)
        self.coder, self.model, self.seen = coder, model, np.zeros(len(NEIGHBORS), np.int32)
        self.odds, self.counts, self.last = np.full(contexts, 2**15, np.uint16), np.zeros(contexts, np.uint16), 0

    def code(self, voxels: Any) -> NDArray[np.uint16]:
        """Write the (depth, height, width) array, or read one of its shape."""
        depth: Index = voxels.shape[0]
        height: Index = voxels.shape[1]
        width: Index = voxels.shape[2]
        padded = np.full((depth + 2 * PAD, height + 2 * PAD, width + 2 * PAD), OUTSIDE, np.int32)
        inner = padded[PAD:-PAD, PAD:-PAD, PAD:-PAD]
        inner[...] = voxels
        cells: Ints = padded.ravel()
        steps: Ints = (NEIGHBORS @ padded.strides // padded.itemsize).astype(np.int32)
        z: Index
        y: Index
        x: Index
        for z in range(depth):
            for y in range(height):
                row: Index = ((z + PAD) * (height + 2 * PAD) + y + PAD) * (width + 2 * PAD) + PAD
                for x in range(width):
                    self.coder.make_room()
                    cells[row + x] = self.code_voxel(cells, row + x, steps, 4 * (z == 0) + 2 * (y == 0) + (x == 0))
        return inner.astype(np.uint16)

    @cfunc
    @nogil
    def code_voxel(self, cells: Ints, at: Index, steps: Ints, sides: Index) -> Long:
        asked: Index = 0
        i: Index
        k: Index
        for i in range(steps.shape[0]):
            guess = cells[at + steps[i]]
            k = 0
            while k < asked and self.seen[k] != guess:
                k += 1
            if guess == OUTSIDE or k < asked:
                continue
            pattern: Index = 0
            for k in range(steps.shape[0]):
                pattern = 2 * pattern + (cells[at + steps[k]] == guess or cells[at + steps[k]] == OUTSIDE)
            if self.code_answer(2 * sides + (asked > 0), pattern, cells[at] == guess):
                return guess
            self.seen[asked], asked = guess, asked + 1
        near: Long = self.seen[0] if asked else self.last
        self.last = (near + self.coder.code_number(self.model, cells[at] - near, True)) & 0xFFFF
        return self.last

    @cfunc
    @nogil
    def code_answer(self, group: Index, pattern: Index, bit: Flag) -> Flag:
        odds: Index = self.odds[group, pattern]
        bit = self.coder.split(odds, bit)
        count: Index = self.counts[group, pattern]
        # Rounded away from the old odds, so that a long run drives them all the way.
        step: Index = (4 * (odds - 16 if bit else 65520 - odds) + 4 * count + 5) // (4 * count + 6)
        self.odds[group, pattern] = odds - step if bit else odds + step
        self.counts[group, pattern] = min(count + 1, SLOWEST)
        return bit
