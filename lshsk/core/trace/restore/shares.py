# cython kernel
"""Solve for the paints' shares of the cells, so that the cells, once blurred, give the picture.

A sweep visits the cells that are awake, which lie along the edges. Each takes the blend nearest to its color plus the
back-projected residual, while a prior draws its shares toward those of its neighbors, exaggerated. That keeps edges
both smooth and sharp. The residual is kept up to date cell by cell (Gauss-Seidel).
"""

from cython import address, cast, cfunc, declare, inline, nogil
from cython.cimports.libc.string import memcpy
from cython.cimports.lshsk.core.trace.colors import Color, ColorPtr, add, inner, multiply, scale, squared_gap, subtract
from cython.cimports.lshsk.core.trace.restore.cells import (
    REACH,
    WHOLE,
    CellPtr,
    best_ink,
    cell_of,
    color_of,
)
from cython.cimports.lshsk.core.trace.restore.grid import ASLEEP, AWAKE, BLOCK, OPEN, SPREAD, Grid
from cython.cimports.lshsk.core.trace.restore.shares import Choice, Rivals, RivalsPtr, Row, lowest_bit
from cython.cimports.lshsk.core.types import Flag, FloatPtr, Index, Single, Void, Word

# How far a cell goes along the back-projected residual. At 4, a whole pixel's cells would just cancel an even one.
STEP = declare(Single, 12)
# The prior wants a cell's shares to be this many times its window's.
SHARPENING = declare(Single, 1.8)
# The prior's weight, for each squared level of noise and of contrast.
NOISE_WEIGHT = declare(Single, 10)
CONTRAST_WEIGHT = declare(Single, 0.18)
# A cell that would change by less than this share of its contrast stays as it is, and wakes no other.
MIN_CHANGE = declare(Single, 0.01)

# A pure cell stays so while its paint has this share of its window.
MAX_OWN = declare(Single, 0.93)
# As constants, these would be compiled to branches, which the processor cannot foresee.
NONE = declare(Single, 0)
ALL = declare(Single, 1)


def sweep(grid: Grid, count: Index) -> None:
    """Refresh the grid, and visit its waiting cells so many times, down and up by turns."""
    grid.refresh()
    edge: Index = 2 * REACH
    rows = 2 * grid.height - 2 * edge
    eight: Word = 0
    with nogil:
        for turn in range(count):
            for i in range(rows):
                y = edge + (rows - 1 - i if turn % 2 else i)
                waiting, x = grid.waiting + y * grid.stride, edge
                while x < grid.stride - edge:
                    if waiting[x]:
                        visit(grid, x, y)
                        x += 1
                    else:
                        memcpy(address(eight), waiting + x, 8)
                        x += 1 if eight else 8


@cfunc
@inline
@nogil
def visit(grid: Grid, x: Index, y: Index) -> Void:
    stride = grid.stride
    cell, waiting = grid.cell + y * stride + x, grid.waiting + y * stride + x
    is_open: Flag = waiting[0] >= OPEN
    waiting[0] = ASLEEP
    rivals = declare(Rivals)
    find_rivals(cell, stride, address(rivals))
    if not (is_open or cell.share or rivals.share[0] < MAX_OWN * (9 * WHOLE)):
        return
    row, column = (y >> 1) // BLOCK, (x >> 1) // BLOCK
    stencil = grid.stencil + (4 * grid.blur[row, column] + 2 * (y & 1) + (x & 1)) * SPREAD * SPREAD
    residual = grid.residual + ((y >> 1) - REACH) * grid.width + (x >> 1) - REACH
    before = color_of(cell[0], grid.paint)
    target = add(before, scale(back_project(stencil, residual, grid.width), STEP))
    if is_open:
        add_rival(address(rivals), best_ink(grid.paint, grid.paint_count, cell.major, target))
    if rivals.count == 1:
        return
    choice = choose(grid, target, address(rivals), grid.noise[row, column])
    chosen = cell_of(choice.first, choice.second, choice.share)
    change = subtract(color_of(chosen, grid.paint), before)
    is_purified: Flag = cell.share and not chosen.share
    if is_purified or inner(change, change) > MIN_CHANGE * MIN_CHANGE * choice.contrast:
        cell[0] = chosen
        project(stencil, change, residual, grid.width)
        for i in range(9):
            waiting[(i // 3 - 1) * stride + i % 3 - 1] |= AWAKE


@cfunc
@inline
@nogil
def find_rivals(cell: CellPtr, stride: Index, rivals: RivalsPtr) -> Void:
    """The cell's own major paint comes first."""
    own: Index = cell.major
    paints: Word = 0
    others: Index = 0
    for i in range(9):
        near = cell[(i // 3 - 1) * stride + i % 3 - 1]
        paints |= (cast(Word, 1) << near.major) | (cast(Word, 1) << near.minor)
        others += near.share if near.major == own else WHOLE - near.share
    paints ^= cast(Word, 1) << own
    rivals.count, rivals.paint[0], rivals.share[0] = 1, own, 9 * WHOLE
    while paints:
        other = lowest_bit(paints)
        paints &= paints - 1
        # Most cells lie between just two paints.
        share = share_in_window(cell, stride, other) if paints or rivals.count > 1 else others
        rivals.paint[rivals.count], rivals.share[rivals.count] = other, share
        rivals.count += 1
        rivals.share[0] -= share


@cfunc
@inline
@nogil
def share_in_window(cell: CellPtr, stride: Index, paint: Index) -> Index:
    share: Index = 0
    for i in range(9):
        near = cell[(i // 3 - 1) * stride + i % 3 - 1]
        share += (near.major == paint) * (WHOLE - near.share) + (near.minor == paint) * near.share
    return share


@cfunc
@inline
@nogil
def add_rival(rivals: RivalsPtr, paint: Index) -> Void:
    for i in range(rivals.count):
        if rivals.paint[i] == paint:
            return
    rivals.paint[rivals.count], rivals.share[rivals.count] = paint, 0
    rivals.count += 1


@cfunc
@inline
@nogil
def choose(grid: Grid, target: Color, rivals: RivalsPtr, noise: Single) -> Choice:
    """The least of |target - blend|² + weight |shares - SHARPENING x the window's shares|², over all pairs."""
    contrast: Single = 0
    for i in range(1, rivals.count):
        contrast = max(contrast, grid.gap[rivals.paint[0], rivals.paint[i]])
    twice_weight: Single = NOISE_WEIGHT + NOISE_WEIGHT * noise * noise + CONTRAST_WEIGHT * contrast
    twice_weight += twice_weight
    reward: Single = twice_weight * SHARPENING * cast(Single, 1.0 / (9 * WHOLE))
    for i in range(rivals.count):
        rivals.cost[i] = squared_gap(target, grid.paint[rivals.paint[i]]) - reward * rivals.share[i]
    best = Choice(0, 0, 0, 0)
    least: Single = 1e30
    for i in range(rivals.count - 1):
        for k in range(i + 1, rivals.count):
            gap = grid.gap[rivals.paint[i], rivals.paint[k]]
            stiffness = gap + twice_weight
            pull = stiffness + rivals.cost[i] - rivals.cost[k]
            share: Single = min(max(pull / (stiffness + stiffness), NONE), ALL)
            cost = rivals.cost[i] - share * (pull - share * stiffness)
            if cost < least:
                best, least = Choice(rivals.paint[i], rivals.paint[k], share, gap), cost
    return best


@cfunc
@inline
@nogil
def back_project(stencil: ColorPtr, residual: ColorPtr, width: Index) -> Color:
    """Level by level, which is the form that the compiler turns into vector instructions."""
    weights, levels, sums = cast(FloatPtr, stencil), cast(FloatPtr, residual), declare(Row)
    for i in range(4 * SPREAD):
        total: Single = 0
        for y in range(SPREAD):
            total += weights[4 * SPREAD * y + i] * levels[4 * width * y + i]
        sums.level[i] = total
    columns = cast(ColorPtr, sums.level)
    return add(add(add(columns[0], columns[1]), add(columns[2], columns[3])), columns[4])


@cfunc
@inline
@nogil
def project(stencil: ColorPtr, change: Color, residual: ColorPtr, width: Index) -> Void:
    for y in range(SPREAD):
        for x in range(SPREAD):
            residual[y * width + x] = subtract(residual[y * width + x], multiply(stencil[y * SPREAD + x], change))
