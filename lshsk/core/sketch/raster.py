# cython kernel
"""Draw curves by exact area. Crossing a curve changes the color by the difference of its two paints, so each curve
adds that change to the pixels that it passes through, and a running sum along each row gives the picture.
Neighboring regions share their curve, so no seam can show between them.
"""

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, inline, nogil
from cython.cimports.libc.math import ceil, floor, sqrt
from cython.cimports.libc.string import memcpy
from cython.cimports.lshsk.core.geometry.curves import LINE, ConstCurves, CurveIn, Point, next_point, walk_along
from cython.cimports.lshsk.core.geometry.paths import bulge_of
from cython.cimports.lshsk.core.sketch.raster import STRETCH, Change, Stretch, Sums, View
from cython.cimports.lshsk.core.types import (
    Byte,
    BytePtr,
    Bytes3D,
    Flag,
    FloatPtr,
    Floats2D,
    Floats3D,
    Index,
    Real,
    Single,
    Void,
    Word,
)
from numpy.typing import NDArray

# As variables: around constants the compiler would branch, and guess wrong at every edge.
BLACK = declare(Real, 0)
WHITE = declare(Real, 255)


def changes_along_rows(
    curves: ConstCurves, paints: Floats2D, view: View, width: Index, height: Index, hard: Flag
) -> NDArray[np.float32]:
    """(height, width + 1, channels): each pixel less the one to its left. `hard` samples the pixels' centers."""
    changes = np.zeros((height, width + 1, paints.shape[1]), np.float32)
    changes[:, 0] = paints[0]
    pen: Pen = Pen(changes, view, hard)
    with nogil:
        for i in range(curves.shape[0]):
            differs: Flag = False
            for channel in range(pen.channels):
                pen.change[channel] = paints[curves[i].left, channel] - paints[curves[i].right, channel]
                differs |= pen.change[channel] != 0
            if differs:
                pen.draw(address(curves[i]))
    return changes


def sum_to_pixels(changes: Floats3D, pixels: Bytes3D) -> None:
    """Sum premultiplied changes along each row, into bytes with straight alpha."""
    with nogil:
        for y in range(pixels.shape[0]):
            row, out = address(changes[y, 0, 0]), address(pixels[y, 0, 0])
            # A constant count of channels lets the compiler unroll each loop.
            if pixels.shape[2] == 1:
                sum_row(row, out, pixels.shape[1], 1)
            elif pixels.shape[2] == 3:
                sum_row(row, out, pixels.shape[1], 3)
            elif pixels.shape[2] == 4:
                sum_row(row, out, pixels.shape[1], 4)
            else:
                sum_row(row, out, pixels.shape[1], 2)


@cfunc
@inline
@nogil
def sum_row(changes: FloatPtr, out: BytePtr, width: Index, channels: Index) -> Void:
    total = declare(Sums, Sums([0, 0, 0, 0], [0, 0, 0, 0]))
    stretch = declare(Stretch)
    x: Index = 0
    while x < width:
        for i in range(channels):
            total.level[i] += changes[x * channels + i]
        scale: Real = 1
        if channels % 2 == 0:
            scale = 255 / total.level[channels - 1] if total.level[channels - 1] >= 0.4993 else 0
        for i in range(channels):
            level = total.level[i] * (scale if i < channels - 1 else 1)
            # Just over a half: a half-covered pixel must round the same way whatever the sum's last bit.
            total.byte[i] = cast(Byte, min(max(level + 0.5007, BLACK), WHITE))
        stop = x + 1 + count_zeros(changes + (x + 1) * channels, (width - x - 1) * channels) // channels
        if stop - x >= STRETCH and channels > 1:
            for i in range(STRETCH):
                for k in range(channels):
                    stretch[i * channels + k] = total.byte[k]
            while x < stop:
                memcpy(out + min(x, stop - STRETCH) * channels, stretch, STRETCH * channels)
                x += STRETCH
            x = stop
        while x < stop:
            for i in range(channels):
                out[x * channels + i] = total.byte[i]
            x += 1


@cfunc
@inline
@nogil
def count_zeros(values: FloatPtr, most: Index) -> Index:
    """How many values in a row are zero, going eight at a time while it can."""
    word: Word = 0
    count: Index = 0
    while count + 8 <= most:
        bits: Word = 0
        for i in range(4):
            memcpy(address(word), values + count + 2 * i, 8)
            bits |= word
        if bits:
            break
        count += 8
    while count < most and values[count] == 0:
        count += 1
    return count


@final
@cclass
class Pen:
    changes: FloatPtr
    view: View
    hard: Flag
    width: Index
    height: Index
    channels: Index
    change: Change

    def __init__(self, changes: Floats3D, view: View, hard: Flag) -> None:
        self.changes, self.view, self.hard = address(changes[0, 0, 0]), view, hard
        self.height, self.width, self.channels = changes.shape[0], changes.shape[1] - 1, changes.shape[2]

    @cfunc
    @inline
    @nogil
    def to_output(self, point: Point) -> Point:
        return Point((point.x - self.view.x) * self.view.scale_x, (point.y - self.view.y) * self.view.scale_y)

    @cfunc
    @nogil
    def draw(self, curve: CurveIn) -> Void:
        start, end = self.to_output(Point(curve.x0, curve.y0)), self.to_output(Point(curve.x1, curve.y1))
        if curve.kind == LINE:
            self.draw_line(start, end)
            return
        bulge = bulge_of(curve) * max(self.view.scale_x, self.view.scale_y)
        if max(start.y, end.y) + bulge < 0 or min(start.y, end.y) - bulge > self.height:
            return
        # Enough chords to stay within about 0.01 px.
        count: Index = cast(Index, min(ceil(10 * sqrt(bulge)), 4096.0))
        walk = walk_along(curve, count)
        for _ in range(1, count):
            point = self.to_output(next_point(curve, address(walk)))
            self.draw_line(start, point)
            start = point
        self.draw_line(start, end)

    @cfunc
    @nogil
    def draw_line(self, start: Point, end: Point) -> Void:
        if start.y == end.y:
            return
        sign: Real = 1 if end.y > start.y else -1
        top, bottom = max(min(start.y, end.y), 0.0), min(max(start.y, end.y), 1.0 * self.height)
        if not top < bottom:
            return
        slope = (end.x - start.x) / (end.y - start.y)
        row: Index = cast(Index, top)
        while row < bottom:
            if not self.hard:
                upper, lower = max(top, 1.0 * row), min(bottom, row + 1.0)
                one, other = start.x + slope * (upper - start.y), start.x + slope * (lower - start.y)
                self.cross_row(row, min(one, other), max(one, other), sign * (lower - upper))
            elif top <= row + 0.5 < bottom:
                x = floor(start.x + slope * (row + 0.5 - start.y) + 0.5)
                self.cross_row(row, x, x, sign)
            row += 1

    @cfunc
    @inline
    @nogil
    def cross_row(self, row: Index, left: Real, right: Real, drop: Real) -> Void:
        """A stretch of line within one row, from x = left to right, that covers `drop` of the row's height."""
        if not left < self.width:
            return
        if right <= 0:
            self.add(row, 0, drop)
            return
        column: Index = cast(Index, max(left, 0.0))
        if left >= 0 and right <= column + 1:
            self.cover(row, column, (left + right) / 2, drop)
            return
        rate = drop / (right - left)
        if left < 0:
            self.add(row, 0, -left * rate)
            left = 0
        while column < min(right, 1.0 * self.width):
            stop = min(right, column + 1.0)
            self.cover(row, column, (left + stop) / 2, (stop - left) * rate)
            left = stop
            column += 1

    @cfunc
    @inline
    @nogil
    def cover(self, row: Index, column: Index, middle: Real, drop: Real) -> Void:
        self.add(row, column, drop * (column + 1 - middle))
        self.add(row, column + 1, drop * (middle - column))

    @cfunc
    @inline
    @nogil
    def add(self, row: Index, column: Index, amount: Single) -> Void:
        pixel = self.changes + (row * (self.width + 1) + column) * self.channels
        # A loop of unknown length would be prepared for long runs.
        for i in range(4):
            if i < self.channels:
                pixel[i] += amount * self.change[i]
