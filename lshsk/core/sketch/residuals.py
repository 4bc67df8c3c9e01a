# cython kernel
"""Compare a drawn band with the pixels that it stands for."""

from cython import address, cfunc, inline, nogil
from cython.cimports.libc.string import memcmp
from cython.cimports.lshsk.core.sketch.residuals import Bound, Errors, ErrorsPtr
from cython.cimports.lshsk.core.types import BytePtr, Bytes2D, ConstBytePtr, ConstBytes3D, Flag, Index, Real, Void


def compare(source: ConstBytes3D, top: Index, drawn: ConstBytes3D, bound: Bound, failures: Bytes2D) -> Errors:
    """Flag what is out of bounds in `drawn`, which starts at row `top`. Errors omit those to be dotted."""
    errors = Errors(0, 0, 0)
    with nogil:
        for y in range(drawn.shape[0]):
            got, flags = address(drawn[y, 0, 0]), address(failures[y, 0])
            # A constant count of channels spares a loop and two divisions at each pixel.
            if drawn.shape[2] == 1:
                compare_row(source, top + y, got, 1, bound, flags, address(errors))
            elif drawn.shape[2] == 3:
                compare_row(source, top + y, got, 3, bound, flags, address(errors))
            else:
                compare_row(source, top + y, got, drawn.shape[2], bound, flags, address(errors))
    return errors


@cfunc
@inline
@nogil
def compare_row(
    source: ConstBytes3D, y: Index, got: ConstBytePtr, channels: Index, bound: Bound, flags: BytePtr, errors: ErrorsPtr
) -> Void:
    wanted, width = address(source[y, 0, 0]), source.shape[1]
    x = next_different(wanted, got, 0, width, channels)
    while x < width:
        error = error_of(wanted + x * channels, got + x * channels, channels, bound.strict)
        fails: Flag = error.worst > bound.floor and exceeds_slope(source, x, y, channels, bound, error.worst)
        flags[x], errors.failed = fails, errors.failed + fails
        if not (fails and bound.dots):
            errors.total, errors.worst = errors.total + error.total, max(errors.worst, error.worst)
        x = next_different(wanted, got, x + 1, width, channels)


@cfunc
@inline
@nogil
def next_different(first: ConstBytePtr, second: ConstBytePtr, x: Index, width: Index, channels: Index) -> Index:
    """The first pixel from x on that differs, looking at many bytes at a time."""
    start, stop = x * channels, width * channels
    while start + 32 <= stop and not memcmp(first + start, second + start, 32):
        start += 32
    while start + 8 <= stop and not memcmp(first + start, second + start, 8):
        start += 8
    while start < stop and first[start] == second[start]:
        start += 1
    return start // channels


@cfunc
@inline
@nogil
def level_of(pixel: ConstBytePtr, channel: Index, channels: Index) -> Real:
    if channels % 2 == 0 and channel < channels - 1:
        return pixel[channel] * pixel[channels - 1] / 255.0
    return pixel[channel]


@cfunc
@inline
@nogil
def error_of(wanted: ConstBytePtr, got: ConstBytePtr, channels: Index, strict: Flag) -> Errors:
    """One pixel's mean and worst error over its channels."""
    error = Errors(0, 0, 0)
    for i in range(channels):
        shown = abs(level_of(wanted, i, channels) - level_of(got, i, channels))
        error.total += shown
        error.worst = max(error.worst, shown, abs(1.0 * wanted[i] - got[i]) if strict else 0.0)
    error.total /= channels
    return error


@cfunc
@inline
@nogil
def exceeds_slope(source: ConstBytes3D, x: Index, y: Index, channels: Index, bound: Bound, error: Real) -> Flag:
    """Whether no channel's range around the pixel is wide enough to allow this error."""
    for channel in range(channels if bound.slope else 0):
        low: Real = 255
        high: Real = 0
        for row in range(max(y - bound.reach, 0), min(y + bound.reach + 1, source.shape[0])):
            for column in range(max(x - bound.reach, 0), min(x + bound.reach + 1, source.shape[1])):
                level = level_of(address(source[row, column, 0]), channel, channels)
                low, high = min(low, level), max(high, level)
            if error <= bound.floor + bound.slope * (high - low):
                return False
    return True
