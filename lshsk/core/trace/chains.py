# cython kernel
"""Follow the cracks between differently painted pixels into chains: closed loops, or from junction to junction."""

from typing import Any

import numpy as np
from cython import address, cfunc, declare, inline, nogil, sizeof
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.lshsk.core.trace.chains import (
    LEFT_TRACED,
    TOP_TRACED,
    Chain,
    ChainPtr,
    Chains,
    Crack,
    CrackPtr,
    Cracks,
    pixel_beside,
)
from cython.cimports.lshsk.core.trace.labeling import Labeling
from cython.cimports.lshsk.core.trace.vertices import Vertex, Vertices
from cython.cimports.lshsk.core.types import BytePtr, Bytes, Flag, Index, Ints2D, Real, Short, ShortPtr, Word
from numpy.typing import NDArray

from lshsk.core.arrays import copy_of
from lshsk.core.trace.vertices import VERTEX

CRACK = np.dtype([(name, "i4") for name in ("x", "y", "dx", "dy")])
CHAIN = np.dtype(
    [(name, "i4") for name in ("start", "stop", "left", "right", "x0", "y0", "x1", "y1", "closed")]
    + [(name, "i4") for name in ("first_crack", "cracks", "thin_left", "thin_right")]
    + [(name, "f8") for name in ("contrast", "blended", "foreign")],
    align=True,
)
# Of the 36 pixels around a place on it, a thin line has at most so many.
MAX_LINE_PIXELS = declare(Index, 12)
# Labels whose cracks a 16-bit sum can hold.
MAX_COUNTED = declare(Index, 16384)
EACH_OF_FOUR = declare(Word, 0x0001000100010001)


def count_cracks(labeling: Labeling) -> int:
    """Not counting those along the frame."""
    count: Index = 0
    mask: Short = labeling.mask
    with nogil:
        for y in range(labeling.height):
            row = labeling.label + y * labeling.width
            above = row - labeling.width if y else row
            count += (row[0] ^ above[0]) & mask != 0
            start: Index = 1
            while start < labeling.width:
                count += count_within(row + start, above + start, min(labeling.width - start, MAX_COUNTED), mask)
                start += MAX_COUNTED
    return int(count)


@cfunc
@inline
@nogil
def count_within(row: ShortPtr, above: ShortPtr, length: Index, mask: Short) -> Short:
    """The cracks to the left of and above a few labels. The sum has 16 bits, so that eight go in one instruction."""
    count: Short = 0
    for x in range(length):
        beside: Short = (row[x] ^ row[x - 1]) & mask
        over: Short = (row[x] ^ above[x]) & mask
        count += (beside != 0) + (over != 0)
    return count


def follow_cracks(labeling: Labeling, total: Index) -> tuple[NDArray[Any], NDArray[Any]]:
    """CHAIN records, with no points yet, and their CRACK records."""
    total += 2 * (labeling.width + labeling.height) * (labeling.ground >= 0)
    chain_table, crack_table = np.empty(total + 1, CHAIN), np.empty(total + 1, CRACK)
    chains: Chains = chain_table
    cracks: Cracks = crack_table
    # For each lattice point, whether the cracks below it and to its right have been followed.
    flags: Bytes = np.zeros((labeling.height + 1) * (labeling.width + 1), np.uint8)
    first_crack, traced = address(cracks[0]), address(flags[0])
    mask: Short = labeling.mask
    count: Index = 0
    x: Index
    chains[0].first_crack = 0
    with nogil:
        for y in range(labeling.height):
            row = labeling.label + y * labeling.width
            above = row - labeling.width if y else row
            x = -1
            while x + 1 < labeling.width:
                x += 1
                while 0 < x < labeling.width - 4 and is_plain(row + x, above + x, mask):
                    x += 4
                if x and (row[x] ^ row[x - 1]) & mask:
                    count += follow(labeling, Crack(x, y + 1, 0, -1), address(chains[count]), first_crack, traced)
                if (row[x] ^ above[x]) & mask:
                    count += follow(labeling, Crack(x, y, 1, 0), address(chains[count]), first_crack, traced)
        # A chain between a grazing paint and the ground beyond may lie wholly along the frame.
        for i in range(2 * (labeling.width + labeling.height) if labeling.ground >= 0 else 0):
            along, far = i // 2, i % 2
            crack = Crack(along, far * labeling.height, 1, 0)
            if along >= labeling.width:
                crack = Crack(far * labeling.width, along - labeling.width, 0, 1)
            left, right = paint_beside(labeling, crack, -1), paint_beside(labeling, crack, 1)
            if left != right and min(left, right) >= 0:
                count += follow(labeling, crack, address(chains[count]), first_crack, traced)
    return copy_of(chain_table[:count]), crack_table[: chains[count].first_crack]


def find_junctions(chains: Chains, labeling: Labeling) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The distinct ends of the open chains as VERTEX records, and for each chain the numbers of its two."""
    table, pairs = np.empty(2 * chains.shape[0], VERTEX), np.zeros((chains.shape[0], 2), np.int32)
    junctions: Vertices = table
    ends: Ints2D = pairs
    numbers: dict[int, int] = {}
    for i in range(chains.shape[0]):
        for end in range(0 if chains[i].closed else 2):
            x, y = chains[i].x1 if end else chains[i].x0, chains[i].y1 if end else chains[i].y0
            ends[i, end] = numbers.setdefault(y * (labeling.width + 1) + x, len(numbers))
            junctions[ends[i, end]] = Vertex(x, y, 0, 0, 0, 0, 0, x % labeling.width == 0, y % labeling.height == 0)
    return table[: len(numbers)], pairs


def thin_loops(chains: Chains, min_cracks: Index, min_share: Real) -> list[int]:
    """The closed chains that are so long, and have thin ink on one hand along so much of their way."""
    return [
        i
        for i in range(chains.shape[0])
        if chains[i].closed
        and chains[i].cracks >= min_cracks
        and max(chains[i].thin_left, chains[i].thin_right) > min_share * chains[i].cracks
    ]


@cfunc
@inline
@nogil
def is_plain(row: ShortPtr, above: ShortPtr, mask: Word) -> Flag:
    """Whether four labels have no crack to their left or above them."""
    own, left, over = declare(Word), declare(Word), declare(Word)
    memcpy(address(own), row, 8)
    memcpy(address(left), row - 1, 8)
    memcpy(address(over), above, 8)
    return not ((own ^ left) | (own ^ over)) & mask * EACH_OF_FOUR


@cfunc
@inline
@nogil
def paint_beside(labeling: Labeling, crack: Crack, side: Index) -> Index:
    pixel = pixel_beside(crack, side)
    return labeling.paint_at(pixel.x, pixel.y)


@cfunc
@nogil
def advance(labeling: Labeling, crack: CrackPtr, left: Index, right: Index) -> Flag:
    """Step to the next crack between the same two paints. False, leaving it as it is, at a junction."""
    ahead = Crack(crack.x + crack.dx, crack.y + crack.dy, crack.dx, crack.dy)
    ahead_left, ahead_right = paint_beside(labeling, ahead, -1), paint_beside(labeling, ahead, 1)
    turn: Index = 0
    if (ahead_left != left and ahead_left != right) or (ahead_right != left and ahead_right != right):
        # A thin line that steps diagonally between two other paints goes on, and makes no junction.
        turn = (ahead_right == left) - (ahead_left == right)
        if not turn or count_around(labeling, ahead.x, ahead.y, left if turn > 0 else right) > MAX_LINE_PIXELS:
            return False
    elif ahead_left == ahead_right:
        turn = 1 if ahead_left == left else -1
    elif ahead_left == right:
        turn = 1 if rarer_paint(labeling, ahead.x, ahead.y, left, right) == left else -1
    crack[0] = Crack(ahead.x, ahead.y, -turn * crack.dy, turn * crack.dx) if turn else ahead
    return True


@cfunc
@nogil
def rarer_paint(labeling: Labeling, x: Index, y: Index, first: Index, second: Index) -> Index:
    """Where two paints cross like a checkerboard, the rarer one is a thin line and stays connected."""
    balance = count_around(labeling, x, y, first) - count_around(labeling, x, y, second)
    return max(first, second) if balance == 0 else first if balance < 0 else second


@cfunc
@nogil
def count_around(labeling: Labeling, x: Index, y: Index, paint: Index) -> Index:
    """Of the 6x6 pixels around a lattice point."""
    count: Index = 0
    for i in range(36):
        count += labeling.paint_at(x - 3 + i % 6, y - 3 + i // 6) == paint
    return count


@cfunc
@inline
@nogil
def reverse(crack: Crack) -> Crack:
    return Crack(crack.x + crack.dx, crack.y + crack.dy, -crack.dx, -crack.dy)


@cfunc
@inline
@nogil
def is_same(a: Crack, b: Crack) -> Flag:
    return a.x == b.x and a.y == b.y and a.dx == b.dx and a.dy == b.dy


@cfunc
@nogil
def is_thin(labeling: Labeling, crack: Crack, side: Index, ground: Index) -> Flag:
    """Whether the ground comes back within a few pixels on this side."""
    pixel = pixel_beside(crack, side)
    for step in range(1, 5):
        if labeling.paint_at(pixel.x + step * pixel.dx, pixel.y + step * pixel.dy) == ground:
            return True
    return False


@cfunc
@inline
@nogil
def place_of(labeling: Labeling, crack: Crack) -> Index:
    """The number of the lattice point at its top or left end."""
    return min(crack.y, crack.y + crack.dy) * (labeling.width + 1) + min(crack.x, crack.x + crack.dx)


@cfunc
@nogil
def follow(labeling: Labeling, found: Crack, chain: ChainPtr, cracks: CrackPtr, traced: BytePtr) -> Flag:
    """Unless that was done, fill in the chain through `found`, and set where the next chain starts."""
    if traced[place_of(labeling, found)] & (LEFT_TRACED if found.dy else TOP_TRACED):
        return False
    left, right = paint_beside(labeling, found, -1), paint_beside(labeling, found, 1)
    start: Index = chain.first_crack
    memset(chain, 0, sizeof(Chain))
    own, crack = cracks + start, reverse(found)
    count: Index = 0
    # Back to the chain's start, or all the way round; then turned over, and on to its end.
    while not chain.closed:
        own[count] = reverse(crack)
        count += 1
        if not advance(labeling, address(crack), right, left):
            break
        chain.closed = is_same(crack, reverse(found))
    turned = own + chain.closed
    for i in range((count - chain.closed) // 2):
        turned[i], own[count - 1 - i] = own[count - 1 - i], turned[i]
    crack = found
    while not chain.closed and advance(labeling, address(crack), left, right):
        own[count] = crack
        count += 1
    for i in range(count):
        traced[place_of(labeling, own[i])] |= LEFT_TRACED if own[i].dy else TOP_TRACED
    for i in range(3, count if chain.closed else 0, 4):
        chain.thin_left += 4 * is_thin(labeling, own[i], -1, right)
        chain.thin_right += 4 * is_thin(labeling, own[i], 1, left)
    chain.first_crack, chain[1].first_crack = start, start + count
    chain.cracks, chain.left, chain.right = count, left, right
    last = reverse(own[count - 1])
    chain.x0, chain.y0, chain.x1, chain.y1 = own.x, own.y, last.x, last.y
    return True
