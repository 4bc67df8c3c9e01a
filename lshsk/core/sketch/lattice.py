# cython kernel
"""Borders that follow the edges of pixels, for pixel art and for polygons that give a mask back exactly."""

from typing import Any

import numpy as np
from cython import cclass, cfunc, final, inline, nogil
from cython.cimports.lshsk.core.geometry.curves import LINE, Curve, Curves
from cython.cimports.lshsk.core.types import Bytes2D, Flag, Index, Ints2D, Void
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CURVE, CurveArray
from lshsk.errors import LimitError


def pixel_borders(paints: NDArray[np.integer], straighten: bool, most: int) -> CurveArray:
    """The borders of a (height, width) map of paint numbers, as a sketch has them, if they are at most `most` lines.

    To `straighten` is to cut the corners of stairs, for as far as every pixel's center stays on its own side. No two
    borders can then cross, since each keeps between the centers that it parted before.
    """
    walker: Walker = Walker(np.pad(paints.astype(np.int32), 1, constant_values=-1), straighten)
    for is_second_pass in range(2):
        for y in range(walker.height + 1):
            for x in range(walker.width + 1):
                if is_second_pass or walker.is_junction(x, y):
                    for heading in range(4):
                        if walker.is_open(x, y, heading):
                            walker.follow(x, y, heading)
            if walker.count > most:
                raise LimitError(f"its pixels make over {most:,} edges: choose fewer --colors, or a --region")
    curves: CurveArray = walker.table[: walker.count]
    curves["left"], curves["right"] = curves["left"].clip(0), curves["right"].clip(0)
    return curves.compress(curves["left"] != curves["right"])


@cfunc
@inline
@nogil
def step_x(heading: Index) -> Index:
    """Headings go clockwise from east."""
    return (heading == 0) - (heading == 2)


@cfunc
@inline
@nogil
def step_y(heading: Index) -> Index:
    return (heading == 1) - (heading == 3)


@final
@cclass
class Walker:
    """Walks from one corner of a pixel to the next. `paints` has a margin of one pixel."""

    paints: Ints2D
    walked: Bytes2D
    curves: Curves
    table: Any
    straighten: Flag
    width: Index
    height: Index
    count: Index
    path: Index

    def __init__(self, paints: Ints2D, straighten: Flag) -> None:
        self.paints, self.straighten = paints, straighten
        self.height, self.width = paints.shape[0] - 2, paints.shape[1] - 2
        self.walked = np.zeros((self.height + 1, self.width + 1), np.uint8)
        self.curves = self.table = np.empty(1, CURVE)

    @cfunc
    @inline
    @nogil
    def right_of(self, x: Index, y: Index, heading: Index) -> Index:
        return self.paints[y + (heading < 2), x + (heading == 0 or heading == 3)]

    @cfunc
    @inline
    @nogil
    def is_border(self, x: Index, y: Index, heading: Index) -> Flag:
        return self.right_of(x, y, heading) != self.right_of(x, y, (heading + 3) % 4)

    @cfunc
    @inline
    @nogil
    def is_open(self, x: Index, y: Index, heading: Index) -> Flag:
        return self.is_border(x, y, heading) and not self.walked[y, x] >> heading & 1

    @cfunc
    @inline
    @nogil
    def is_junction(self, x: Index, y: Index) -> Flag:
        """The frame's corners count, so that it stays straight."""
        ways = self.is_border(x, y, 0) + self.is_border(x, y, 1) + self.is_border(x, y, 2) + self.is_border(x, y, 3)
        return ways > 2 or ((x == 0 or x == self.width) and (y == 0 or y == self.height))

    @cfunc
    @nogil
    def next_heading(self, x: Index, y: Index, heading: Index) -> Index:
        if self.is_border(x, y, heading):
            return heading
        return (heading + 1) % 4 if self.is_border(x, y, (heading + 1) % 4) else (heading + 3) % 4

    @cfunc
    def follow(self, x: Index, y: Index, heading: Index) -> Void:
        """One path, to a junction or back to its start."""
        start_x, start_y = x, y
        left, right = self.right_of(x, y, (heading + 3) % 4), self.right_of(x, y, heading)
        while True:
            if self.count == self.curves.shape[0]:
                self.curves = self.table = np.resize(self.table, 2 * self.count)
            line: Curve = Curve(x, y, 0, 0, [0, 0, 0, 0], LINE, left, right, self.path)
            for _ in range(self.reach(x, y, heading, start_x, start_y)):
                self.walked[y, x] |= 1 << heading
                x, y = x + step_x(heading), y + step_y(heading)
                self.walked[y, x] |= 1 << (heading + 2) % 4
                heading = self.next_heading(x, y, heading)
            line.x1, line.y1 = x, y
            self.curves[self.count] = line
            self.count += 1
            if (x == start_x and y == start_y) or self.is_junction(x, y):
                break
        self.path += 1

    @cfunc
    @nogil
    def reach(self, x: Index, y: Index, heading: Index, stop_x: Index, stop_y: Index) -> Index:
        """How many steps one line can stand for.

        The pixels' centers on the left and on the right narrow the angle in which the line may run. They are measured
        from its start in half pixels, so that all is in whole numbers.
        """
        dx: Index = 0
        dy: Index = 0
        best: Index = 0
        steps: Index = 0
        seen: Index = 0
        left_x, left_y = step_x(heading) + step_y(heading), step_y(heading) - step_x(heading)
        right_x, right_y = step_x(heading) - step_y(heading), step_y(heading) + step_x(heading)
        while not seen >> (heading + 2) % 4 & 1 and (self.straighten or not seen & ~(1 << heading)):
            seen |= 1 << heading
            along_x, along_y = step_x(heading), step_y(heading)
            if left_x * (2 * dy + along_y - along_x) > left_y * (2 * dx + along_x + along_y):
                left_x, left_y = 2 * dx + along_x + along_y, 2 * dy + along_y - along_x
            if right_x * (2 * dy + along_y + along_x) < right_y * (2 * dx + along_x - along_y):
                right_x, right_y = 2 * dx + along_x - along_y, 2 * dy + along_y + along_x
            if left_x * right_y <= left_y * right_x:
                break
            dx, dy, steps = dx + along_x, dy + along_y, steps + 1
            if left_x * dy > left_y * dx and right_x * dy < right_y * dx:
                best = steps
            if (x + dx == stop_x and y + dy == stop_y) or self.is_junction(x + dx, y + dy):
                break
            heading = self.next_heading(x + dx, y + dy, heading)
        return best
