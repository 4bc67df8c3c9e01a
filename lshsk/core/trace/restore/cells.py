# cython kernel
"""The grid of cells, twice as fine as the pixels and with a margin: a first guess at it, and changes of its paints."""

from typing import Any

import numpy as np
from cython import address, cast, cfunc, declare, inline, nogil, sizeof
from cython.cimports.libc.string import memcpy
from cython.cimports.lshsk.core.trace.colors import Color, ColorPtr, inner, scale, squared_gap, subtract
from cython.cimports.lshsk.core.trace.restore.cells import (
    MARGIN,
    WHOLE,
    Cell,
    CellPtr,
    Cells,
    cell_of,
    color_of,
    nearest_paint,
    share_of,
)
from cython.cimports.lshsk.core.trace.restore.levels import colors_of
from cython.cimports.lshsk.core.trace.restore.ramps import Ramps, with_true_hue
from cython.cimports.lshsk.core.types import Flag, Index, Longs, Shorts2D, Single, Void
from numpy.typing import NDArray

from lshsk.core.trace.restore.levels import Levels

CELL = np.dtype([("major", "u1"), ("minor", "u1"), ("share", "u2")])
PIXEL_MARGIN: int = MARGIN

# A first guess is this much steeper than the blurred edge that it is read from.
FIRST_GAIN = declare(Single, 1.5)
# Of two inks that both explain a line, the one that needs less thinning is preferred, by this weight.
PALE_COST = declare(Single, 0.1)
# In squared levels: a color this near to a paint needs no search for a nearer one.
SURELY_NEAREST = declare(Single, 4)
# In cells: the width of the finest line that is kept, and the least share of a cell on its crest.
MIN_RIDGE = declare(Single, 0.4)
MIN_CREST = declare(Single, 0.15)


def guess_cells(levels: Levels, smoothed: Levels, ramps: Ramps, paints: Levels) -> NDArray[Any]:
    """A flat pixel takes the nearest paint, and one on a ramp a blend of those at the ramp's ends."""
    height: Index = levels.shape[0]
    width: Index = levels.shape[1]
    count: Index = len(paints)
    table = np.empty((2 * height, 2 * width), CELL)
    cells: Cells = table
    level, calm, paint = colors_of(levels), colors_of(smoothed), colors_of(paints)
    nearest: Index = 0
    line: Index = 0
    with nogil:
        for y in range(height):
            row = address(cells[2 * y, 0])
            for x in range(width):
                if squared_gap(calm[y * width + x], paint[nearest]) > SURELY_NEAREST:
                    nearest = nearest_paint(paint, count, calm[y * width + x])
                row[2 * x] = row[2 * x + 1] = Cell(nearest, nearest, 0)
            memcpy(row + 2 * width, row, 2 * width * sizeof(Cell))
        for i in range(ramps.shape[0]):
            at, near, far, step = ramps[i].at, ramps[i].near, ramps[i].far, ramps[i].step
            ground, other = nearest_paint(paint, count, level[near]), nearest_paint(paint, count, level[far])
            if squared_gap(level[far], paint[other]) < squared_gap(level[near], paint[ground]):
                ground, far = other, near
            color = with_true_hue(level, height * width, far, step, paint[ground])
            while at >= (line + 1) * width:
                line += 1
            first = address(cells[2 * line, 2 * (at - line * width)])
            blend_pixel(first, level + at, width, paint, ground, best_ink(paint, count, ground, color))
    return table


@cfunc
@inline
@nogil
def blend_pixel(cells: CellPtr, level: ColorPtr, width: Index, paints: ColorPtr, ground: Index, ink: Index) -> Void:
    """Fill in the pixel's four cells from its color and its slope."""
    way = subtract(paints[ink], paints[ground])
    way = scale(way, FIRST_GAIN / (inner(way, way) + 1))
    share = inner(subtract(level[0], paints[ground]), way) - (FIRST_GAIN - 1) / 2
    across = inner(subtract(level[1], (level - 1)[0]), way) / 8
    down = inner(subtract(level[width], level[-width]), way) / 8
    cells[0], cells[1] = cell_of(ground, ink, share - across - down), cell_of(ground, ink, share + across - down)
    cells[2 * width] = cell_of(ground, ink, share - across + down)
    cells[2 * width + 1] = cell_of(ground, ink, share + across + down)


@cfunc
@nogil
def best_ink(paints: ColorPtr, count: Index, ground: Index, color: Color) -> Index:
    """The paint that gives this color when blended with the ground, as a thin line's does."""
    offset = subtract(color, paints[ground])
    reach = inner(offset, offset)
    best, least = ground, reach
    for i in range(count):
        way = subtract(paints[i], paints[ground])
        along, span = inner(way, offset), inner(way, way)
        # Most paints miss by more than the best so far, however much of them is taken.
        if along > 0 and (reach - least) * span < along * along:
            share: Single = min(along, span) / span
            pale: Single = (span - min(along, span)) / span
            cost = reach - share * (along + along - share * span) + PALE_COST * pale * pale * reach
            if cost < least:
                best, least = i, cost
    return best


def renumber(cells: Cells, numbers: Longs, old_paints: Levels, paints: Levels) -> None:
    """Go over to other paints. `numbers` has the new one for each old one, or -1 to have its cells choose."""
    old, paint = colors_of(old_paints), colors_of(paints)
    count: Index = len(paints)
    cell = address(cells[0, 0])
    with nogil:
        for i in range(cells.shape[0] * cells.shape[1]):
            major, minor = numbers[cell[i].major], numbers[cell[i].minor]
            if major == cell[i].major and minor == cell[i].minor:
                continue
            if major >= 0 and minor >= 0:
                cell[i] = cell_of(major, minor, share_of(cell[i]))
                continue
            color = color_of(cell[i], old)
            ground = max(major, minor) if max(major, minor) >= 0 else nearest_paint(paint, count, color)
            ink = best_ink(paint, count, ground, color)
            way = subtract(paint[ink], paint[ground])
            cell[i] = cell_of(ground, ink, inner(subtract(color, paint[ground]), way) / (inner(way, way) + 1))


def raise_ridges(cells: Cells) -> None:
    """A line too fine to have most of any cell would be lost. Its crest gets all its ink, as its major paint."""
    stride: Index = cells.shape[1]
    with nogil:
        for y in range(2 * MARGIN, cells.shape[0] - 2 * MARGIN):
            row = address(cells[y, 0])
            for x in range(2 * MARGIN, stride - 2 * MARGIN):
                if row[x].share and share_of(row[x]) > MIN_CREST and not raise_ridge(row + x, 1, stride):
                    raise_ridge(row + x, stride, 1)


@cfunc
@inline
@nogil
def raise_ridge(cell: CellPtr, step: Index, along: Index) -> Flag:
    ink, crest = cell.minor, share_of(cell[0])
    if cell[-step].major == ink or cell[step].major == ink:
        return False
    before, after = share_in(cell[-step], ink), share_in(cell[step], ink)
    total = before + crest + after
    if before >= crest or after > crest or total < MIN_RIDGE:
        return False
    if 2 * max(share_in(cell[-2 * step], ink), share_in(cell[2 * step], ink)) > crest:
        return False
    behind, ahead = most_in_row(cell - along, step, ink), most_in_row(cell + along, step, ink)
    # The tip of a round shape has a crest too, but one that leads nowhere.
    if max(behind, ahead) > 0.5 and 2 * min(behind, ahead) < crest:
        return False
    cell[0] = Cell(ink, cell.major if total < 1 else ink, cast(Index, WHOLE * max(1 - total, 0)))
    for i in range(-1, 2, 2):
        if cell[i * step].minor == ink:
            spare = max(total - 1, 0) * share_of(cell[i * step]) / (before + after + 1e-9)
            cell[i * step] = cell_of(cell[i * step].major, ink, spare)
    return True


@cfunc
@inline
@nogil
def most_in_row(cell: CellPtr, step: Index, paint: Index) -> Single:
    return max(share_in(cell[-step], paint), share_in(cell[0], paint), share_in(cell[step], paint))


@cfunc
@inline
@nogil
def share_in(cell: Cell, paint: Index) -> Single:
    return 1 - share_of(cell) if cell.major == paint else share_of(cell) if cell.minor == paint else 0


def labels_of(cells: Cells) -> NDArray[np.uint16]:
    """Each cell's major paint, without the margin."""
    table = np.empty((cells.shape[0] - 4 * MARGIN, cells.shape[1] - 4 * MARGIN), np.uint16)
    labels: Shorts2D = table
    with nogil:
        for y in range(labels.shape[0]):
            row, out = address(cells[y + 2 * MARGIN, 2 * MARGIN]), address(labels[y, 0])
            for x in range(labels.shape[1]):
                out[x] = row[x].major
    return table


def take_labels(cells: Cells, labels: Shorts2D) -> None:
    """The inverse of `labels_of`. A paint that a cell gives up goes from its neighbors' blends too."""
    with nogil:
        for y in range(labels.shape[0]):
            row, wanted = address(cells[y + 2 * MARGIN, 2 * MARGIN]), address(labels[y, 0])
            for x in range(labels.shape[1]):
                old = row[x].major
                if old != wanted[x]:
                    row[x] = cell_of(wanted[x], row[x].minor, share_of(row[x]))
                    for i in range(9):
                        near = row + x + (i // 3 - 1) * cells.shape[1] + i % 3 - 1
                        if near.minor == old and near.share:
                            near[0] = cell_of(near.major, wanted[x], share_of(near[0]))
