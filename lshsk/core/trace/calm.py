# cython kernel
"""Calm pixels, which lie well inside a region, as connected runs along the rows."""

from cython import address, cast, cfunc, declare, inline, nogil
from cython.cimports.libc.string import memcmp, memcpy, memset
from cython.cimports.lshsk.core.trace.calm import ROUGH, SLOPED, RunPtr
from cython.cimports.lshsk.core.trace.canvas import Canvas
from cython.cimports.lshsk.core.types import Byte, BytePtr, ConstBytePtr, Flag, Index, Real, Small, Void, Word

# Pixels graded at a time: a chunk of one color is passed over.
CHUNK = declare(Index, 16)


@cfunc
@inline
@nogil
def size_of(step: Small) -> Small:
    return step if step > 0 else -step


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
@nogil
def grade_row(canvas: Canvas, y: Index, noise: Real, grades: BytePtr) -> Void:
    """Grade each pixel by its 3x3 window: 0 if flat, SLOPED if it lies on a plane, else ROUGH."""
    allowance: Small = cast(Small, 1 + 0.4 * noise)
    steepest: Small = 24 if noise == 0 else cast(Small, 3 + 0.42 * noise)
    # A gradient may curve by some eighths of its slope.
    curving: Small = 3 if noise == 0 else 0
    side = canvas.channels
    length = canvas.width * side
    start: Index = 1
    while start < canvas.width - 1:
        count = min(CHUNK, canvas.width - 1 - start)
        row, out = canvas.data + y * length + start * side, grades + start
        above, below = row - length, row + length
        start += count
        if is_one_color(row - side, length, side, (count + 2) * side):
            memset(out, 0, count)
            continue
        for i in range(count * side):
            twice: Small = 2 * row[i]
            bend: Small = max(size_of(row[i - side] + row[i + side] - twice), size_of(above[i] + below[i] - twice))
            bend = max(bend, size_of(above[i - side] + below[i + side] - twice))
            bend = max(bend, size_of(above[i + side] + below[i - side] - twice))
            slope: Small = max(size_of(row[i - side] - row[i + side]), size_of(above[i] - below[i]))
            allowed: Small = allowance + (cast(Small, slope * curving) >> 3)
            out[i] = 2 * ((bend > allowed) | (slope > steepest)) + (slope > allowance)
        for i in range(count if side > 1 else 0):
            out[i] = out[i * side] | out[i * side + 1] | out[i * side + side // 2] | out[i * side + side - 1]


@cfunc
@nogil
def find_runs(canvas: Canvas, grades: BytePtr, runs: RunPtr, capacity: Index) -> Index:
    """List each row's runs of calm pixels, joined to those that they touch in the row above; -1 if too many."""
    count: Index = 0
    above: Index = 0
    x: Index
    for y in range(1, canvas.height - 1):
        grade_row(canvas, y, canvas.noise, grades)
        first = count
        x = 1
        while x < canvas.width - 1:
            if grades[x] < ROUGH:
                if count == capacity:
                    return -1
                start = x
                sloped: Byte = SLOPED
                while x < canvas.width - 1 and grades[x] < ROUGH:
                    sloped &= grades[x]
                    x += 8 if x + 9 < canvas.width and is_flat(grades + x) else 1
                runs[count].y, runs[count].start, runs[count].stop = y, start, x
                runs[count].parent, runs[count].flat = count, not sloped
                count += 1
            x += 1
        for i in range(first, count):
            while above < first and runs[above].start < runs[i].stop:
                if runs[above].stop > runs[i].start:
                    join(runs, above, i)
                if runs[above].stop > runs[i].stop:
                    break
                above += 1
        above = first
    return count


@cfunc
@inline
@nogil
def is_flat(grades: BytePtr) -> Flag:
    """Eight pixels at once."""
    word: Word = 0
    memcpy(address(word), grades, 8)
    return word == 0


@cfunc
@nogil
def join(runs: RunPtr, first: Index, second: Index) -> Void:
    first, second = root_of(runs, first), root_of(runs, second)
    runs[max(first, second)].parent = min(first, second)


@cfunc
@nogil
def root_of(runs: RunPtr, run: Index) -> Index:
    while runs[run].parent != run:
        runs[run].parent = runs[runs[run].parent].parent
        run = runs[run].parent
    return run


@cfunc
@nogil
def number_cores(runs: RunPtr, count: Index) -> Index:
    """Replace each run's parent, which always comes before it, by the number of its core."""
    cores: Index = 0
    for i in range(count):
        if runs[i].parent == i:
            runs[i].parent = cores
            cores += 1
        else:
            runs[i].parent = runs[runs[i].parent].parent
    return cores
