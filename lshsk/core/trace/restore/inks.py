# cython kernel
"""Inks: the paints of lines too thin for a plateau. One is a color at the end of ramps that no two paints blend to."""

import numpy as np
from cython import address, cast, cfunc, declare, inline, nogil, sizeof
from cython.cimports.libc.math import sqrtf
from cython.cimports.lshsk.core.trace.colors import Color, ColorPtr, inner, multiply, squared_gap, subtract
from cython.cimports.lshsk.core.trace.restore.cells import nearest_paint
from cython.cimports.lshsk.core.trace.restore.inks import End, EndPtr
from cython.cimports.lshsk.core.trace.restore.levels import colors_of
from cython.cimports.lshsk.core.trace.restore.ramps import Ramps
from cython.cimports.lshsk.core.types import Bytes, Floats2D, Index, Single

from lshsk.core.trace.restore.levels import Levels

MAX_RAMPS = declare(Index, 1500)
MAX_CANDIDATES = declare(Index, 24)
# In pixels. They count by how far they are from every known blend, so that a lone bright one is kept.
MIN_INK = declare(Single, 16)
# A new ink lies beyond this share of its contrast, and so many flat slopes, from every blend of known paints.
MIN_MISS = declare(Single, 0.07)
MIN_MISS_SLOPES = declare(Single, 2)
# Ringing carries a blend this far past its paint.
OVERSHOOT = declare(Single, 1.5)
# A line with less of a known ink may have its own, unless a stronger edge within so many pixels has rung.
MIN_SHARE = declare(Single, 0.5)
RINGING_REACH = declare(Index, 8)
# A thin line loses much of its chroma.
WEIGHTS = np.array([1, 0.7, 0.7, 1], np.float32)


def add_inks(paints: Levels, levels: Levels, slopes: Floats2D, ramps: Ramps, flat: Single, most: Index) -> Levels:
    """These paints and then the inks, `most` in all."""
    count: Index = len(paints)
    table = np.empty((most, 4), np.float32)
    table[:count] = paints * WEIGHTS
    known, level, weights = colors_of(table), colors_of(levels), colors_of(WEIGHTS)[0]
    stride: Index = 1 + ramps.shape[0] // MAX_RAMPS
    memory: Bytes = np.empty((MAX_RAMPS + 1) * sizeof(End), np.uint8)
    ends = cast(EndPtr, address(memory[0]))
    odd: Index = 0
    for i in range((ramps.shape[0] + stride - 1) // stride):
        ramp, end = ramps[i * stride], ends + odd
        near, far = multiply(level[ramp.near], weights), multiply(level[ramp.far], weights)
        ground, other = known[nearest_paint(known, count, near)], known[nearest_paint(known, count, far)]
        if squared_gap(far, other) < squared_gap(near, ground):
            ground, far = other, near
        contrast = sqrtf(squared_gap(far, ground))
        end[0] = End(far, ground, MIN_MISS * contrast + MIN_MISS_SLOPES * flat, MIN_SHARE, 0)
        if oddity_of(end, known, count) > 1:
            end.least *= 4 * steepest_near(slopes, ramp.at) < contrast * contrast
            end.oddity = oddity_of(end, known, count)
            odd += end.oddity > 1
    while odd and count < most:
        known[count] = best_candidate(ends, odd)
        explained: Single = 0
        left: Index = 0
        for i in range(odd):
            if miss(ends + i, known[count], OVERSHOOT) > ends[i].allowed:
                ends[left] = ends[i]
                left += 1
            else:
                explained += ends[i].oddity
        if explained * stride < MIN_INK:
            break
        count, odd = count + 1, left
    return np.asarray(table[:count] / WEIGHTS, np.float32)


@cfunc
@nogil
def best_candidate(ends: EndPtr, count: Index) -> Color:
    """The color, of some of these, whose blends miss them all least."""
    best = ends[0].color
    least: Single = 1e30
    stride: Index = 1 + count // MAX_CANDIDATES
    for k in range((count + stride - 1) // stride):
        total: Single = 0
        for i in range(count):
            total += min(miss(ends + i, ends[k * stride].color, 1), ends[i].allowed)
        if total < least:
            best, least = ends[k * stride].color, total
    return best


@cfunc
@nogil
def oddity_of(end: EndPtr, paints: ColorPtr, count: Index) -> Single:
    least: Single = 1e30
    for i in range(count):
        least = min(least, miss(end, paints[i], OVERSHOOT))
    return least / end.allowed


@cfunc
@inline
@nogil
def miss(end: EndPtr, ink: Color, most: Single) -> Single:
    """How far the color is from the blends of its ground with at most this share of the ink."""
    way, offset = subtract(ink, end.ground), subtract(end.color, end.ground)
    along: Single = inner(way, offset)
    span: Single = inner(way, way) + 1
    share = min(max(along / span, end.least), most)
    return sqrtf(max(inner(offset, offset) - share * (along + along - share * span), 0))


@cfunc
@nogil
def steepest_near(slopes: Floats2D, at: Index) -> Single:
    """The largest slope on every other row within reach of this pixel."""
    row, column = at // slopes.shape[1], at % slopes.shape[1]
    most: Single = 0
    for y in range(max(row - RINGING_REACH, 0) // 2, min(row + RINGING_REACH + 1, slopes.shape[0]) // 2):
        for x in range(max(column - RINGING_REACH, 0), min(column + RINGING_REACH + 1, slopes.shape[1])):
            most = max(most, slopes[2 * y, x])
    return most
