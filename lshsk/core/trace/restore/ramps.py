# cython kernel
"""Ramps: the two colors between which each pixel of a blurred edge lies, and the paints that they suggest."""

from typing import Any

import numpy as np
from cython import cfunc, declare, inline, nogil
from cython.cimports.lshsk.core.trace.colors import Color, ColorPtr, add, inner, scale, squared_gap, subtract
from cython.cimports.lshsk.core.trace.restore.cells import MARGIN
from cython.cimports.lshsk.core.trace.restore.levels import colors_of
from cython.cimports.lshsk.core.trace.restore.ramps import Ramp, Ramps
from cython.cimports.lshsk.core.types import Floats, Floats2D, Index, Longs, Single
from numpy.typing import NDArray

from lshsk.core.trace.restore.levels import Levels

RAMP = np.dtype([(name, "i4") for name in ("at", "near", "far", "step")])
MAX_STEPS = declare(Index, 3)
# A ramp ends at a step that adds less than this share to the way that it has come.
MIN_PROGRESS = declare(Single, 0.08)
# So many pixels from a thin line's crest, its two sides together have less than this share of its contrast.
LINE_REACH = declare(Index, 3)
MAX_BESIDE_LINE = declare(Single, 0.4)


def find_ramps(levels: Levels, slopes: Floats2D, flat: Single) -> NDArray[Any]:
    """RAMP records for the pixels whose squared slope is above `flat`, but for those too near the frame."""
    height, width = slopes.shape[0], slopes.shape[1]
    table = np.empty(height * width, RAMP)
    ramps: Ramps = table
    colors = colors_of(levels)
    count: Index = 0
    with nogil:
        for y in range(MAX_STEPS, height - MAX_STEPS):
            for x in range(MAX_STEPS, width - MAX_STEPS):
                if slopes[y, x] > flat:
                    at = y * width + x
                    step = 1 if change_at(colors + at, 1) > change_at(colors + at, width) else width
                    ramps[count] = Ramp(at, at + ramp_end(colors + at, -step), at + ramp_end(colors + at, step), step)
                    count += 1
    return table[:count]


@cfunc
@inline
@nogil
def change_at(color: ColorPtr, step: Index) -> Single:
    return squared_gap(color[0], color[step]) + squared_gap(color[0], color[-step])


@cfunc
@inline
@nogil
def ramp_end(color: ColorPtr, step: Index) -> Index:
    """How far the color goes on changing in one direction. On the crest of a thin line, it goes nowhere uphill."""
    ahead, behind = squared_gap(color[0], color[step]), squared_gap(color[0], color[-step])
    start: Index = 0 if ahead > behind else -step
    end: Index = start + step
    while end != MAX_STEPS * step:
        so_far = subtract(color[end], color[start])
        if inner(subtract(color[end + step], color[end]), so_far) <= MIN_PROGRESS * inner(so_far, so_far):
            break
        end += step
    return end


@cfunc
@nogil
def with_true_hue(levels: ColorPtr, size: Index, at: Index, step: Index, ground: Color) -> Color:
    """Lossy formats smear a thin line's chroma more than its luma, but the sum across the line still has its hue."""
    if not LINE_REACH * step <= at < size - LINE_REACH * step:
        return levels[at]
    crest: Single = levels[at].level[0] - ground.level[0]
    before, after = subtract(levels[at - LINE_REACH * step], ground), subtract(levels[at + LINE_REACH * step], ground)
    if abs(before.level[0]) + abs(after.level[0]) >= MAX_BESIDE_LINE * abs(crest):
        return levels[at]
    total = Color([0, 0, 0, 0])
    for i in range(-LINE_REACH, LINE_REACH + 1):
        total = add(total, subtract(levels[at + i * step], ground))
    return add(ground, scale(total, crest / total.level[0])) if 2 * total.level[0] / crest > 1 else levels[at]


def even_squares(levels: Levels, ramps: Ramps, spread: Single) -> tuple[Levels, NDArray[np.int64]]:
    """The squares of four like pixels that start on a ramp, clear of the margin: their mean colors, and places."""
    height: Index = levels.shape[0]
    width: Index = levels.shape[1]
    means, table = np.empty((ramps.shape[0], 4), np.float32), np.empty(ramps.shape[0], np.int64)
    places: Longs = table
    level, mean = colors_of(levels), colors_of(means)
    count: Index = 0
    for i in range(ramps.shape[0]):
        at: Index = ramps[i].at
        top, bottom = level + at, level + at + width
        mean[count], places[count] = scale(add(add(top[0], top[1]), add(bottom[0], bottom[1])), 0.25), at
        worst = max(squared_gap(top[0], mean[count]), squared_gap(top[1], mean[count]))
        if max(worst, squared_gap(bottom[0], mean[count]), squared_gap(bottom[1], mean[count])) < spread * spread:
            count += MARGIN <= at % width < width - MARGIN - 1 and MARGIN <= at // width < height - MARGIN - 1
    return means[:count], table[:count]


def cluster(colors: Levels, radius: Single, most: Index) -> tuple[Levels, NDArray[np.float32]]:
    """Clusters by the leader algorithm: their means and sizes. Colors that would start one too many are left out."""
    means, sizes = np.zeros((most, 4), np.float32), np.zeros(most, np.float32)
    size: Floats = sizes
    color, mean = colors_of(colors), colors_of(means)
    count: Index = 0
    last: Index = 0
    for i in range(len(colors)):
        if squared_gap(color[i], mean[last]) > radius * radius / 4 or not count:
            nearest, least = count, radius * radius
            for k in range(count):
                if squared_gap(color[i], mean[k]) < least:
                    nearest, least = k, squared_gap(color[i], mean[k])
            if nearest == most:
                continue
            last, count = nearest, max(count, nearest + 1)
        size[last] += 1
        for k in range(4):
            mean[last].level[k] += (color[i].level[k] - mean[last].level[k]) / size[last]
    return means[:count], sizes[:count]
