# cython kernel
"""Single passes over (planes, height, width) of bytes. A cell is a square of 2**CELL_SHIFT pixels."""

import numpy as np
from cython import address, cfunc, declare, nogil
from cython.cimports.libc.math import fabsf
from cython.cimports.libc.stdint import int32_t
from cython.cimports.libc.string import memcmp, memset
from cython.cimports.lshsk.core.types import (
    Byte,
    Bytes3D,
    ConstBytes3D,
    Flag,
    FloatPtr,
    Floats,
    Floats3D,
    Index,
    Single,
    Void,
)
from numpy.typing import NDArray

CELL = 8
CELL_SHIFT = declare(Index, 3)
SCALES = declare(Index, 4)


def on_ground(pixels: ConstBytes3D, ground: int32_t) -> NDArray[np.uint8]:
    """From (height, width, 2 or 4) to planes: the colors laid on a gray, and last the alpha."""
    count, channels = pixels.shape[0] * pixels.shape[1], pixels.shape[2]
    planes = np.empty((channels, pixels.shape[0], pixels.shape[1]), np.uint8)
    out: Bytes3D = planes
    source, alpha = address(pixels[0, 0, 0]), address(out[channels - 1, 0, 0])
    for channel in range(channels - 1, -1, -1):
        plane = address(out[channel, 0, 0])
        for i in range(count):
            plane[i] = source[channels * i + channel]
        for i in range(count if plane != alpha else 0):
            total: int32_t = plane[i] * alpha[i] + ground * (255 - alpha[i]) + 128
            plane[i] = (total + (total >> 8)) >> 8
    return planes


def luma_and_chroma(colors: ConstBytes3D) -> NDArray[np.uint8]:
    """From the three planes of RGB to those of JPEG's YCbCr."""
    planes = np.empty((3, colors.shape[1], colors.shape[2]), np.uint8)
    out: Bytes3D = planes
    red, green, blue = address(colors[0, 0, 0]), address(colors[1, 0, 0]), address(colors[2, 0, 0])
    shares = declare(int32_t[12], [4899, 9617, 1868, 0, -2765, -5427, 8192, 128, 8192, -6860, -1332, 128])
    for band in range(3):
        plane = address(out[band, 0, 0])
        r, g, b, middle = shares[4 * band], shares[4 * band + 1], shares[4 * band + 2], shares[4 * band + 3]
        for i in range(colors.shape[1] * colors.shape[2]):
            plane[i] = ((r * red[i] + g * green[i] + b * blue[i]) >> 14) + middle
    return planes


def contrasts(planes: ConstBytes3D) -> NDArray[np.float32]:
    """(planes, rows, columns): each cell's largest step from a pixel to the one on its left or the one above it."""
    height, width = planes.shape[1], planes.shape[2]
    found = np.zeros((planes.shape[0], _cells(height), _cells(width)), np.float32)
    out: Floats3D = found
    scratch: Floats = np.zeros(width, np.float32)
    tallest = address(scratch[0])
    for plane in range(planes.shape[0]):
        for y in range(height):
            row, above = address(planes[plane, y, 0]), address(planes[plane, max(y - 1, 0), 0])
            tallest[0] = max(tallest[0], _gap(row[0], above[0]))
            for x in range(1, width):
                step: Single = max(_gap(row[x], row[x - 1]), _gap(row[x], above[x]))
                tallest[x] = max(tallest[x], step)
            _gather(tallest, y, height, width, CELL_SHIFT, address(out[plane, 0, 0]))
    return found


def peaks(ours: ConstBytes3D, theirs: ConstBytes3D) -> NDArray[np.float32]:
    """(planes, SCALES, rows, columns): each cell's largest gap, down a pyramid of their differences."""
    height, width = ours.shape[1], ours.shape[2]
    found = np.zeros((ours.shape[0] * SCALES, _cells(height), _cells(width)), np.float32)
    out: Floats3D = found
    scratch: Floats = np.empty((height + 4) * (width + 2), np.float32)
    gaps = address(scratch[0])
    for plane in range(ours.shape[0]):
        first, second = address(ours[plane, 0, 0]), address(theirs[plane, 0, 0])
        if memcmp(first, second, height * width):
            for i in range(height * width):
                gaps[i] = first[i] - second[i]
            for scale in range(SCALES):
                down, across = ((height - 1) >> scale) + 1, ((width - 1) >> scale) + 1
                _descend(gaps, down, across, CELL_SHIFT - scale, address(out[SCALES * plane + scale, 0, 0]))
    return found.reshape(ours.shape[0], SCALES, out.shape[1], out.shape[2])


def fill_gap(ours: ConstBytes3D, theirs: ConstBytes3D, least: Byte) -> tuple[int, int, int]:
    """The largest gap above `least` at the middle of 3x3 pixels that have one color in each; and their left and top."""
    found = 0, 0, 0
    for plane in range(ours.shape[0]):
        for y in range(1, ours.shape[1] - 1):
            for x in range(1, ours.shape[2] - 1):
                gap = _gap(ours[plane, y, x], theirs[plane, y, x])
                if gap > least and _is_even(ours, y, x) and _is_even(theirs, y, x):
                    least, found = gap, (gap, x - 1, y - 1)
    return found


@cfunc
@nogil
def _descend(gaps: FloatPtr, height: Index, width: Index, shift: Index, cells: FloatPtr) -> Void:
    """Blur by [1 2 1] / 4 both ways, with zeros outside, and note the peaks. The plane is left at half the size.

    There is room behind it for four rows, and two values more in each.
    """
    half = (width + 1) // 2
    zeros = gaps + height * width
    tallest, sums, row = zeros + width, zeros + 2 * width, zeros + 3 * width + 2
    memset(zeros, 0, 4 * (4 * width + 4))
    for y in range(height):
        here = gaps + y * width
        above, below = here - width if y else zeros, here + width
        for x in range(width):
            row[x] = above[x] + 2 * here[x] + below[x]
        for x in range(width):
            blurred: Single = (row[x - 1] + 2 * row[x] + row[x + 1]) / 16
            tallest[x] = max(tallest[x], fabsf(blurred))
            sums[x] += blurred
        _gather(tallest, y, height, width, shift, cells)
        if y & 1 or y == height - 1:  # The rows that this overwrites have been read.
            for x in range(half):
                gaps[y // 2 * half + x] = (sums[2 * x] + sums[2 * x + 1]) / 4
            memset(sums, 0, 4 * width)


@cfunc
@nogil
def _gather(tallest: FloatPtr, y: Index, height: Index, width: Index, shift: Index, cells: FloatPtr) -> Void:
    """If row y is the last of its cells, move each column's greatest value into its cell."""
    if (y + 1) >> shift != y >> shift or y == height - 1:
        row = cells + (y >> shift) * (((width - 1) >> shift) + 1)
        for x in range(width):
            row[x >> shift], tallest[x] = max(row[x >> shift], tallest[x]), 0


@cfunc
@nogil
def _cells(pixels: Index) -> Index:
    return ((pixels - 1) >> CELL_SHIFT) + 1


@cfunc
@nogil
def _gap(one: Byte, other: Byte) -> Byte:
    return max(one, other) - min(one, other)


@cfunc
@nogil
def _is_even(planes: ConstBytes3D, y: Index, x: Index) -> Flag:
    for plane in range(planes.shape[0]):
        for down in range(y - 1, y + 2):
            for across in range(x - 1, x + 2):
                if planes[plane, down, across] != planes[plane, y, x]:
                    return False
    return True
