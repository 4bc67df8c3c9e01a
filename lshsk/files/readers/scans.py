# cython kernel
"""Single passes over freshly decoded pixels."""

import numpy as np
from cython import address, cfunc, declare, nogil
from cython.cimports.libc.string import memcmp
from cython.cimports.lshsk.core.types import Bytes, ConstBytes, Index, Long, LongPtr, Short, ShortPtr, Shorts2D, Void
from numpy.typing import NDArray

MAX_SUMMED = declare(Index, 2**15)


def fewest_channels(pixels: NDArray[np.uint8], has_alpha: bool) -> NDArray[np.uint8]:
    """From C-ordered (height, width, 3 or 4) to gray, gray + alpha, RGB or RGBA, with no color under alpha 0."""
    source: ConstBytes = pixels.reshape(-1)
    size: Index = pixels.shape[2]
    count: Index = source.shape[0] // size
    unset: Index = 0 if has_alpha else 255
    tint: Index = 0
    opacity: Index = 255
    with nogil:
        for i in range(count):
            alpha: Index = source[size * i + size - 1] | unset
            opacity &= alpha
            if alpha:
                tint |= (source[size * i] ^ source[size * i + 1]) | (source[size * i] ^ source[size * i + 2])
                if tint and (unset or opacity != 255):
                    break
    colors: Index = 3 if tint else 1
    channels: Index = colors + (opacity != 255)
    if channels == size == 3:
        return pixels
    reduced = np.empty((*pixels.shape[:2], channels), np.uint8)
    out: Bytes = reduced.reshape(-1)
    keep: Index
    with nogil:
        if channels == 1:
            for i in range(count):
                out[i] = source[size * i]
        elif channels == 3:
            for i in range(count):
                out[3 * i] = source[4 * i]
                out[3 * i + 1] = source[4 * i + 1]
                out[3 * i + 2] = source[4 * i + 2]
        else:
            for i in range(count):
                keep = 255 if source[4 * i + 3] else 0
                out[channels * i] = source[4 * i] & keep
                if channels == 4:
                    out[4 * i + 1] = source[4 * i + 1] & keep
                    out[4 * i + 2] = source[4 * i + 2] & keep
                out[channels * i + colors] = source[4 * i + 3]
    return reduced


def count_steps(gray: Shorts2D) -> tuple[int, int]:
    """Across and down: how many neighbors differ, and how many pixels lie strictly between their two neighbors."""
    height: Index = gray.shape[0]
    width: Index = gray.shape[1]
    steps: Long = 0
    ramps: Long = 0
    with nogil:
        for y in range(height):
            above, row = address(gray[max(y - 1, 0), 0]), address(gray[y, 0])
            below = address(gray[min(y + 1, height - 1), 0])
            steps += row[0] != row[min(1, width - 1)]
            _add_steps(row, row + 1, row + 2, width - 2, address(steps), address(ramps))
            _add_steps(above, row, below, width, address(steps), address(ramps))
    return steps, ramps


@cfunc
@nogil
def _add_steps(before: ShortPtr, own: ShortPtr, after: ShortPtr, count: Index, steps: LongPtr, ramps: LongPtr) -> Void:
    """Summed in 16 bits, so that eight go in one instruction."""
    start: Index = 0 if count > 0 and memcmp(own, after, 2 * count) else count
    while start < count:
        more_steps: Short = 0
        more_ramps: Short = 0
        for i in range(start, min(start + MAX_SUMMED, count)):
            a, b, c = before[i], own[i], after[i]
            more_steps += b != c
            more_ramps += ((a < b) & (b < c)) | ((a > b) & (b > c))
        steps[0], ramps[0] = steps[0] + more_steps, ramps[0] + more_ramps
        start += MAX_SUMMED
