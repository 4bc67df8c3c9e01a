# cython kernel
"""Compare a drawn band with the pixels that it stands for."""

from cython import address, cfunc, inline, nogil
from cython.cimports.libc.string import memcmp
from cython.cimports.lshsk.core.comparing import Bound, Errors
from cython.cimports.lshsk.core.types import Bytes2D, ConstBytePtr, ConstBytes3D, Flag, Index, Real


def compare(source: ConstBytes3D, top: Index, drawn: ConstBytes3D, bound: Bound, failures: Bytes2D) -> Errors:
    """Flag the pixels of `drawn`, which starts at row `top`, that are out of bounds. Errors count the others."""
    errors = Errors(0, 0, 0)
    width, channels = drawn.shape[1], drawn.shape[2]
    x: Index
    y: Index
    block: Index
    i: Index
    with nogil:
        for y in range(drawn.shape[0]):
            for block in range(width // 8 + (width % 8 != 0)):
                if 8 * block + 8 <= width and is_same(
                    address(source[top + y, 8 * block, 0]), address(drawn[y, 8 * block, 0]), channels
                ):
                    continue
                for x in range(8 * block, min(8 * block + 8, width)):
                    wanted, got = address(source[top + y, x, 0]), address(drawn[y, x, 0])
                    worst: Real = 0
                    total: Real = 0
                    for i in range(channels):
                        error = abs(level_of(wanted, i, channels) - level_of(got, i, channels))
                        worst, total = max(worst, error), total + error
                    off = max(worst, straight_error(wanted, got, channels)) if bound.strict else worst
                    if off > bound.floor and off > bound.floor + bound.slope * contrast_at(source, x, top + y, bound):
                        failures[y, x] = True
                        errors.failed += 1
                    else:
                        errors.total += total / channels
                        errors.worst = max(errors.worst, off)
    return errors


@cfunc
@inline
@nogil
def is_same(first: ConstBytePtr, second: ConstBytePtr, channels: Index) -> Flag:
    """Eight pixels, a word at a time."""
    i: Index
    for i in range(channels):  # noqa: SIM110
        if memcmp(first + 8 * i, second + 8 * i, 8):
            return False
    return True


@cfunc
@inline
@nogil
def level_of(pixel: ConstBytePtr, channel: Index, channels: Index) -> Real:
    if channels % 2 == 0 and channel < channels - 1:
        return pixel[channel] * pixel[channels - 1] / 255.0
    return pixel[channel]


@cfunc
@nogil
def straight_error(wanted: ConstBytePtr, got: ConstBytePtr, channels: Index) -> Real:
    worst: Real = 0
    i: Index
    for i in range(channels):
        worst = max(worst, abs(1.0 * wanted[i] - got[i]))
    return worst


@cfunc
@nogil
def contrast_at(source: ConstBytes3D, x: Index, y: Index, bound: Bound) -> Real:
    """The widest range of any channel around the pixel."""
    channels = source.shape[2]
    contrast: Real = 0
    channel: Index
    row: Index
    column: Index
    for channel in range(channels if bound.slope else 0):
        low: Real = 255
        high: Real = 0
        for row in range(max(y - bound.reach, 0), min(y + bound.reach + 1, source.shape[0])):
            for column in range(max(x - bound.reach, 0), min(x + bound.reach + 1, source.shape[1])):
                level = level_of(address(source[row, column, 0]), channel, channels)
                low, high = min(low, level), max(high, level)
        contrast = max(contrast, high - low)
    return contrast
