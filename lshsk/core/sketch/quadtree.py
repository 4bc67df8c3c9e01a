# cython kernel
"""The tiles that a default sketch's curves would need, for its plot and its count of `leaves`.

A tile is a leaf when one polynomial, or a simple combination of them, draws it; otherwise it splits in four.
The curves decide the tree, so a file does not store it. The paper's own tree is in `core.tree`.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from cython import address, cclass, cfunc, declare, final, nogil
from cython.cimports.lshsk.core.geometry.curves import ConstCurves, CurveIn, SamplePtr, Samples
from cython.cimports.lshsk.core.sketch.quadtree import CORNER, EDGE, FLAT, JUNCTION, STROKE, Leaf, LeafPtr, Leaves
from cython.cimports.lshsk.core.types import Flag, Index, Real, Void
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CurveArray, sample
from lshsk.core.sketch.model import Sketch

LEAF = np.dtype([(name, "i4") for name in ("x", "y", "size", "kind")] + [("curves", "i4", 4)])
LeafKind = IntEnum("LeafKind", ["FLAT", "EDGE", "CORNER", "STROKE", "JUNCTION"], start=0)
SAMPLE_STEP = 3.0
MAX_STROKE_GAP = declare(Real, 4.5)
"""Between the samples on a stroke's two sides."""


def leaves(sketch: Sketch) -> NDArray[Any]:
    """LEAF records. `curves` points into `sketch.outline()` and is padded with -1."""
    outline = sketch.outline()
    table = np.empty(Tree(outline, sketch.size).grow(), LEAF)
    Tree(outline, sketch.size).grow(table)
    return table


def count_leaves(outline: CurveArray, size: tuple[int, int]) -> int:
    return Tree(outline, size).grow()


@cfunc
@nogil
def touch(a: CurveIn, b: CurveIn) -> Flag:
    return (
        (a.x1 == b.x0 and a.y1 == b.y0)
        or (a.x0 == b.x1 and a.y0 == b.y1)
        or (a.x0 == b.x0 and a.y0 == b.y0)
        or (a.x1 == b.x1 and a.y1 == b.y1)
    )


@cfunc
@nogil
def partition(samples: SamplePtr, count: Index, by_y: Flag, limit: Real) -> Index:
    """Move the samples below the limit to the front, and count them."""
    below: Index = 0
    for i in range(count):
        if (samples[i].y if by_y else samples[i].x) < limit:
            samples[i], samples[below] = samples[below], samples[i]
            below += 1
    return below


@final
@cclass
class Tree:
    curves: ConstCurves
    samples: Samples
    found: Leaves
    keeps_leaves: Flag
    count: Index
    width: Index
    height: Index

    def __init__(self, outline: CurveArray, size: tuple[int, int]) -> None:
        self.curves, self.samples = outline, sample(outline, SAMPLE_STEP)
        self.width, self.height = size

    def grow(self, table: Any = None) -> int:
        """Count the leaves, and write them into `table` if there is one."""
        self.count, self.keeps_leaves = 0, table is not None
        if self.keeps_leaves:
            self.found = table
        size: Index = 1
        while size < max(self.width, self.height):
            size *= 2
        with nogil:
            self.split(0, 0, size, address(self.samples[0]), self.samples.shape[0])
        return int(self.count)

    @cfunc
    @nogil
    def split(self, x: Index, y: Index, size: Index, samples: SamplePtr, count: Index) -> Void:
        if x >= self.width or y >= self.height:
            return
        leaf = Leaf(x, y, size, FLAT, [-1, -1, -1, -1])
        if self.describe(address(leaf), samples, count) or size <= 4:
            if self.keeps_leaves:
                self.found[self.count] = leaf
            self.count += 1
            return
        half = size // 2
        upper = partition(samples, count, True, y + half)
        upper_left = partition(samples, upper, False, x + half)
        lower_left = partition(samples + upper, count - upper, False, x + half)
        self.split(x, y, half, samples, upper_left)
        self.split(x + half, y, half, samples + upper_left, upper - upper_left)
        self.split(x, y + half, half, samples + upper, lower_left)
        self.split(x + half, y + half, half, samples + upper + lower_left, count - upper - lower_left)

    @cfunc
    @nogil
    def describe(self, leaf: LeafPtr, samples: SamplePtr, count: Index) -> Flag:
        """Fill in the tile's curves and kind. False if it must split."""
        seen: Index = 0
        for i in range(count):
            slot: Index = 0
            while slot < seen and leaf.curves[slot] != samples[i].curve:
                slot += 1
            if slot == 4:
                return False
            leaf.curves[slot], seen = samples[i].curve, max(seen, slot + 1)
            leaf.kind = EDGE if seen == 1 else CORNER if seen == 2 else JUNCTION
        if seen < 2:
            return True
        first, second = address(self.curves[leaf.curves[0]]), address(self.curves[leaf.curves[1]])
        if seen == 2 and not touch(first, second):
            leaf.kind = STROKE
            return self.is_thin(leaf, samples, count)
        for i in range(1, seen):
            other = address(self.curves[leaf.curves[i]])
            if not touch(first, other) or not (i == 1 or touch(second, other)):
                return False
        return True

    @cfunc
    @nogil
    def is_thin(self, leaf: LeafPtr, samples: SamplePtr, count: Index) -> Flag:
        """Whether two curves are the sides of one stroke, judged at a few samples."""
        for k in range(4):
            probe = samples[k * (count - 1) // 3]
            nearest: Real = 1e9
            for i in range(count):
                if samples[i].curve != probe.curve:
                    nearest = min(nearest, (samples[i].x - probe.x) ** 2 + (samples[i].y - probe.y) ** 2)
            if nearest > MAX_STROKE_GAP**2:
                return False
        return True
