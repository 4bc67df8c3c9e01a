# cython kernel
"""Undo the filters of a PNG's rows. With libdeflate before it, a flat graphic is read in a quarter of Pillow's time."""

import numpy as np
from cython import address, cfunc, declare, inline, nogil
from cython.cimports.libc.stdlib import labs
from cython.cimports.libc.string import memcpy
from cython.cimports.lshsk.core.types import Byte, BytePtr, Bytes2D, ConstBytePtr, ConstBytes2D, Index, Void, Word
from numpy.typing import NDArray

SUB = declare(Index, 1)
UP = declare(Index, 2)
AVERAGE = declare(Index, 3)
PAETH = declare(Index, 4)


def unfilter(rows: ConstBytes2D, channels: Index) -> NDArray[np.uint8]:
    """Each row starts with its filter's number, and has at least one pixel."""
    length: Index = rows.shape[1] - 1
    table = np.empty((rows.shape[0] + 1, length), np.uint8)
    table[0] = 0
    out: Bytes2D = table
    for y in range(rows.shape[0]):
        kind, steps = rows[y, 0], address(rows[y, 1])
        above, row = address(out[y, 0]), address(out[y + 1, 0])
        if kind > PAETH:
            raise ValueError("a row has an unknown filter")
        for i in range(channels):
            row[i] = steps[i] + (0 if kind < UP else above[i] >> (kind == AVERAGE))
        if kind == SUB:
            undo_sub(steps, row, length, channels)
        elif kind == UP:
            for i in range(channels, length):
                row[i] = steps[i] + above[i]
        elif kind == AVERAGE:
            for i in range(channels, length):
                row[i] = steps[i] + ((row[i - channels] + above[i]) >> 1)
        elif kind == PAETH:
            undo_paeth(steps, above, row, length, channels)
        else:
            memcpy(row, steps, length)
    return table[1:]


@cfunc
@inline
@nogil
def undo_sub(steps: ConstBytePtr, row: BytePtr, length: Index, channels: Index) -> Void:
    """A channel at a time, so that its sum never waits on memory."""
    for channel in range(channels):
        level: Byte = 0
        i: Index = channel
        while i < length:
            level += steps[i]
            row[i] = level
            i += channels


@cfunc
@inline
@nogil
def undo_paeth(steps: ConstBytePtr, above: BytePtr, row: BytePtr, length: Index, channels: Index) -> Void:
    """Once a whole pixel is like the one above, so are those after it, for as long as their steps are 0."""
    alike: Index = 0
    eight: Word = 1
    i: Index = channels
    while i < length:
        if alike >= channels and i + 8 <= length:
            memcpy(address(eight), steps + i, 8)
            if not eight:
                memcpy(row + i, above + i, 8)
                i += 8
                continue
        left: Index = row[i - channels]
        up: Index = above[i]
        corner: Index = above[i - channels]
        to_left: Index = labs(up - corner)
        to_up: Index = labs(left - corner)
        to_corner: Index = labs(left + up - 2 * corner)
        row[i] = steps[i] + (left if to_left <= min(to_up, to_corner) else up if to_up <= to_corner else corner)
        alike = alike + 1 if row[i] == up else 0
        i += 1
