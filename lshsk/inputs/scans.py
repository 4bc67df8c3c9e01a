# cython kernel
"""Single passes over freshly decoded pixels."""

import numpy as np
from cython import address, nogil
from cython.cimports.libc.string import memcmp
from cython.cimports.lshsk.core.types import Bytes, Bytes2D, ConstBytes, Index
from numpy.typing import NDArray


def fewest_channels(pixels: NDArray[np.uint8], has_alpha: bool) -> NDArray[np.uint8]:
    """From C-ordered (height, width, 4) to gray, gray + alpha, RGB or RGBA, with no color left under alpha 0."""
    source: ConstBytes = pixels.reshape(-1)
    count: Index = source.shape[0] // 4
    unset: Index = 0 if has_alpha else 255
    tint: Index = 0
    opacity: Index = 255
    i: Index
    with nogil:
        for i in range(count):
            alpha: Index = source[4 * i + 3] | unset
            opacity &= alpha
            if alpha:
                tint |= (source[4 * i] ^ source[4 * i + 1]) | (source[4 * i] ^ source[4 * i + 2])
                if tint and (unset or opacity != 255):
                    break
    colors: Index = 3 if tint else 1
    channels: Index = colors + (opacity != 255)
    reduced = np.empty((*pixels.shape[:2], channels), np.uint8)
    out: Bytes = reduced.reshape(-1)
    keep: Index
    with nogil:
        if channels == 1:
            for i in range(count):
                out[i] = source[4 * i]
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


def levels_in(gray: Bytes2D, most: Index) -> NDArray[np.intp]:
    """The distinct levels in order. The pass stops at the end of a row once it has seen more than `most`."""
    present = np.zeros(256, np.uint8)
    seen: Bytes = present
    found: Index = 0
    y: Index
    x: Index
    with nogil:
        for y in range(gray.shape[0]):
            if y and not memcmp(address(gray[y, 0]), address(gray[y - 1, 0]), gray.shape[1]):
                continue
            for x in range(gray.shape[1]):
                if not seen[gray[y, x]]:
                    seen[gray[y, x]] = 1
                    found += 1
            if found > most:
                break
    return np.flatnonzero(present)
