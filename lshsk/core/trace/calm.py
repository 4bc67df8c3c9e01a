# cython kernel
"""Calm pixels, which lie well inside a region, as connected runs along the rows."""

from cython import address, cfunc, declare, inline, nogil
from cython.cimports.libc.string import memcmp, memcpy, memset
from cython.cimports.lshsk.core.trace.calm import CHUNK, CURVING, MAX_SLOPE, ROUGH, ROUNDING, SLOPED, Grades
from cython.cimports.lshsk.core.trace.canvas import Canvas
from cython.cimports.lshsk.core.trace.runs import RunPtr
from cython.cimports.lshsk.core.types import Byte, BytePtr, ConstBytePtr, Flag, Index, Small, Void, Word


@cfunc
@inline
@nogil
def gap_of(one: Byte, other: Byte) -> Byte:
    high: Byte = max(one, other)
    low: Byte = min(one, other)
    return high - low


@cfunc
@inline
@nogil
def widest(most: Small, one: Small, other: Small) -> Small:
    """The larger of `most` and the gap between the two. Every step has 16 bits, so that eight go in one instruction."""
    high: Small = max(one, other)
    low: Small = min(one, other)
    gap: Small = high - low
    return max(most, gap)


@cfunc
@inline
@nogil
def is_one_color(row: ConstBytePtr, stride: Index, channels: Index, length: Index) -> Flag:
    """Over this many bytes of the row and of the rows above and below."""
    return not (
        memcmp(row, row + channels, length - channels)
        or memcmp(row, row - stride, length)
        or memcmp(row, row + stride, length)
    )


@cfunc
@inline
@nogil
def grade_chunk(row: ConstBytePtr, length: Index, side: Index, count: Index, out: BytePtr) -> Void:
    """Grade each level by its 3x3 window: 0 if flat, SLOPED if it lies on a plane, else ROUGH."""
    if is_one_color(row - side, length, side, (count + 2) * side):
        memset(out, 0, count * side)
        return
    above, below = row - length, row + length
    grades = declare(Grades)
    for i in range(count * side):
        twice: Small = 2 * row[i]
        bend = widest(widest(0, row[i - side] + row[i + side], twice), above[i] + below[i], twice)
        bend = widest(bend, above[i - side] + below[i + side], twice)
        bend = widest(bend, above[i + side] + below[i - side], twice)
        slope: Small = max(gap_of(row[i - side], row[i + side]), gap_of(above[i], below[i]))
        curving: Small = slope * CURVING
        allowed: Small = ROUNDING + (curving >> 3)
        grades[i] = 2 * ((bend > allowed) | (slope > MAX_SLOPE)) + (slope > ROUNDING)
    memcpy(out, grades, count * side)


@cfunc
@nogil
def find_runs(canvas: Canvas, grades: BytePtr, runs: RunPtr, capacity: Index) -> Index:
    """List each row's runs of calm pixels; -1 if too many.

    A run's kind is 1 if any of its pixels has no slope.
    """
    # Constant sizes leave the compiler no loop over channels, and no call.
    if canvas.width < CHUNK + 2:
        return list_runs(canvas, canvas.channels, canvas.width - 2, grades, runs, capacity)
    if canvas.channels == 1:
        return list_runs(canvas, 1, CHUNK, grades, runs, capacity)
    if canvas.channels == 3:
        return list_runs(canvas, 3, CHUNK, grades, runs, capacity)
    if canvas.channels == 4:
        return list_runs(canvas, 4, CHUNK, grades, runs, capacity)
    return list_runs(canvas, 2, CHUNK, grades, runs, capacity)


@cfunc
@inline
@nogil
def list_runs(canvas: Canvas, side: Index, chunk: Index, grades: BytePtr, runs: RunPtr, capacity: Index) -> Index:
    count: Index = 0
    last: Index = canvas.width - 1
    length = canvas.width * side
    for y in range(1, canvas.height - 1):
        row = canvas.data + y * length
        # The grades stay as they are while four rows in a row are alike, as in a margin.
        x: Index = last if y > 1 and not memcmp(row - 2 * length, row - length, 3 * length) else 1
        while x < last:
            start = min(x, last - chunk)
            grade_chunk(row + start * side, length, side, chunk, grades + start * side)
            x += chunk
        x = 1
        while x < last:
            if grade_of(grades + x * side, side) < ROUGH:
                if count == capacity:
                    return -1
                start = x
                sloped: Byte = SLOPED
                while x < last and grade_of(grades + x * side, side) < ROUGH:
                    sloped &= grade_of(grades + x * side, side)
                    x += 1
                    while x + 8 < last and not sloped and are_flat(grades + x * side, side):
                        x += 8
                runs[count].y, runs[count].start, runs[count].stop = y, start, x
                runs[count].kind = not sloped
                count += 1
            x += 1
    return count


@cfunc
@inline
@nogil
def grade_of(grades: BytePtr, side: Index) -> Byte:
    """A pixel's, from those of its levels."""
    return grades[0] | grades[(side - 1) // 2] | grades[side // 2] | grades[side - 1]


@cfunc
@inline
@nogil
def are_flat(grades: BytePtr, side: Index) -> Flag:
    """Eight pixels at once."""
    word: Word = 0
    bits: Word = 0
    for i in range(side):
        memcpy(address(word), grades + 8 * i, 8)
        bits |= word
    return bits == 0
