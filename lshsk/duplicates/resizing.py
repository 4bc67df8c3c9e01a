# cython kernel
"""Resizing planes of bytes to the very levels that Pillow gives, for some columns alone if need be.

Pillow takes longer to hand an icon's pixels over than to resize them, and sums flat areas like any other.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from cython import address, cfunc, declare, inline, nogil
from cython.cimports.libc.stdint import int32_t
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.lshsk.core.types import Byte, Bytes3D, ConstBytes3D, Ints, Ints2D
from numpy.typing import NDArray

BITS = declare(int32_t, 22)
"""Of a weight."""
FILTERS: dict[str, tuple[float, Any]] = {
    "lanczos": (3, lambda x: np.sinc(x) * np.sinc(x / 3)),
    "bicubic": (
        2,
        lambda x: np.where(abs(x) < 1, (1.5 * abs(x) - 2.5) * x**2 + 1, (1 - abs(x)) * (abs(x) - 2) ** 2 / 2),
    ),
    "bilinear": (1, lambda x: 1 - abs(x)),
    "box": (0.5, np.ones_like),
    "nearest": (0, np.ones_like),
}
"""How far each reaches, and its shape up to there."""


class Taps(NamedTuple):
    """Each new pixel is a weighted sum of as many old ones, from its first on."""

    firsts: NDArray[np.int32]
    weights: NDArray[np.int32]


@lru_cache(maxsize=256)
def taps_of(old: int, new: int, method: str) -> Taps:
    support, shape = FILTERS["nearest" if old == new else method]
    step = old / new
    width, centers = max(step, 1), (np.arange(new) + 0.5) * step
    reach = support * width or 0.5
    if not support:
        centers = np.append(step / 2, np.full(new - 1, step)).cumsum() // 1 + 0.5
    starts, stops = ((centers + side + 0.5).astype(int).clip(0, old)[:, None] for side in (-reach, reach))
    count = (stops - starts).max()
    places = np.minimum(starts, old - count) + np.arange(count)
    weights = shape((places - centers[:, None] + 0.5) / width) * ((starts <= places) & (places < stops))
    weights *= (1 << BITS) / weights.sum(axis=1, keepdims=True)
    return Taps(places[:, 0].astype(np.int32), np.rint(weights).astype(np.int32))


def resize(
    planes: NDArray[np.uint8], size: tuple[int, int], method: str, columns: NDArray[np.intp] | None = None
) -> NDArray[np.uint8]:
    """Of (planes, height, width)."""
    firsts, weights = taps_of(planes.shape[2], size[0], method)
    if columns is not None:
        firsts, weights = firsts.take(columns), weights.take(columns, 0)
    return _down(_across(planes, firsts, weights), *taps_of(planes.shape[1], size[1], method))


def _across(planes: ConstBytes3D, firsts: Ints, weights: Ints2D) -> NDArray[np.uint8]:
    width, count = planes.shape[2], weights.shape[1]
    narrow = np.empty((planes.shape[0], planes.shape[1], firsts.shape[0]), np.uint8)
    out: Bytes3D = narrow
    for plane in range(planes.shape[0]):
        for y in range(planes.shape[1]):
            row, new = address(planes[plane, y, 0]), address(out[plane, y, 0])
            if y and not memcmp(row, row - width, width):
                memcpy(new, new - firsts.shape[0], firsts.shape[0])
                continue
            for x in range(firsts.shape[0]):
                old, shares = row + firsts[x], address(weights[x, 0])
                if memcmp(old, old + 1, count - 1):
                    total: int32_t = 0
                    for tap in range(count):
                        total += old[tap] * shares[tap]
                    new[x] = _level(total)
                else:
                    new[x] = old[0]
    return narrow


def _down(planes: ConstBytes3D, firsts: Ints, weights: Ints2D) -> NDArray[np.uint8]:
    width = planes.shape[2]
    short = np.empty((planes.shape[0], firsts.shape[0], width), np.uint8)
    out: Bytes3D = short
    scratch: Ints = np.zeros(width, np.int32)
    totals = address(scratch[0])
    for plane in range(planes.shape[0]):
        for y in range(firsts.shape[0]):
            for tap in range(weights.shape[1]):
                row, share = address(planes[plane, firsts[y] + tap, 0]), weights[y, tap]
                for x in range(width):
                    totals[x] += row[x] * share
            new = address(out[plane, y, 0])
            for x in range(width):
                new[x], totals[x] = _level(totals[x]), 0
    return short


@cfunc
@inline
@nogil
def _level(total: int32_t) -> Byte:
    return min(max((total + (1 << BITS - 1)) >> BITS, 0), 255)
