# cython kernel
"""Corners: where two of a chain's curves cross, although the pixels show the tip rounded off."""

from cython import address, cast, cfunc, declare, nogil
from cython.cimports.lshsk.core.trace.fitting import CirclePtr
from cython.cimports.lshsk.core.trace.pieces import CoverPtr, Piece, PiecePtr, edge_point, offset_from_circle
from cython.cimports.lshsk.core.trace.vertices import Vertex, VertexPtr, pull, solve_vertex
from cython.cimports.lshsk.core.types import Flag, Index, Real, Void

# Curves that meet at a smaller angle carry on from one another.
CORNER_SINE = 0.3
# What keeps a vertex from sliding, at a corner and where curves carry on; and how many pixels it goes in a step.
CORNER_STIFFNESS = declare(Real, 0.002)
SMOOTH_STIFFNESS = declare(Real, 0.04)
MAX_STEP = declare(Real, 1.5)
# In pixels from the last points: where any vertex may lie, and how much further at a blunt corner or a wedge's tip.
REACH = declare(Real, 0.4)
BLUNT_REACH = declare(Real, 0.3)
MAX_WEDGE_REACH = declare(Real, 2.5)
# For each point of the shorter side: how far a wedge's tip may lie, any vertex may lie, and a corner may be rounded.
WEDGE_REACH = declare(Real, 0.3)
MAX_REACH = declare(Real, 0.35)
ROUNDING = declare(Real, 0.005)
# In pixels: how much further apart two curves may end on a hard edge.
HARD_GAP = declare(Real, 0.3)
# The points that a corner's rounding may have, without any blur.
ROUNDED_POINTS = declare(Real, 2.5)


@cfunc
@nogil
def gap_to(circle: CirclePtr, x: Real, y: Real) -> Real:
    return abs(offset_from_circle(circle, x, y).distance)


@cfunc
@nogil
def piece_at(cover: CoverPtr, index: Index) -> Piece:
    """Past either end of a loop, with its points renumbered to match."""
    count = cover.piece_count
    piece = cover.pieces[(index + count) % count]
    lap = ((index + count) // count - 1) * cover.count
    return Piece(piece.start + lap, piece.stop + lap, piece.circle)


@cfunc
@nogil
def meet(cover: CoverPtr, first: PiecePtr, second: PiecePtr, vertex: VertexPtr) -> Real:
    """Find where two curves meet, and return the sine of their angle; -1 if that leaves points unexplained."""
    tolerance, one, other = cover.tolerance, address(first.circle), address(second.circle)
    before, after = edge_point(cover, first.stop - 1), edge_point(cover, second.start)
    x, y = (before.x + after.x) / 2, (before.y + after.y) / 2
    a, b = offset_from_circle(one, x, y), offset_from_circle(other, x, y)
    is_wedge: Flag = a.nx * b.nx + a.ny * b.ny < 0
    sine: Real = 1 if is_wedge else abs(a.nx * b.ny - a.ny * b.nx)
    vertex[0] = Vertex(x, y, 0, 0, 0, 0, 0, False, False)
    for _ in range(3):
        pull(vertex, offset_from_circle(one, vertex.x, vertex.y), 1)
        pull(vertex, offset_from_circle(other, vertex.x, vertex.y), 1)
        solve_vertex(vertex, CORNER_STIFFNESS if sine > CORNER_SINE else SMOOTH_STIFFNESS, 4 if is_wedge else MAX_STEP)

    # The tip of a wedge lies beyond its last points, but only long sides can say how far.
    shorter, between = min(first.stop - first.start, second.stop - second.start), second.start - first.stop
    reach: Real = (
        (min(WEDGE_REACH * shorter, MAX_WEDGE_REACH) if is_wedge else BLUNT_REACH)
        + REACH
        + 3 * tolerance.rounding
        + min(between, shorter) / 4.0
    )
    reach = min(reach, 1 + MAX_REACH * shorter)
    # Curves that carry on from one another may end a little apart: merging and polishing see to that.
    apart: Real = tolerance.worst * (2 if sine < CORNER_SINE and between <= 1 else 1) + HARD_GAP * tolerance.hard
    if (vertex.x - x) ** 2 + (vertex.y - y) ** 2 > reach * reach:
        return -1
    if max(gap_to(one, vertex.x, vertex.y), gap_to(other, vertex.x, vertex.y)) > apart:
        return -1

    # The longer the sides, the surer the corner.
    rounding = tolerance.rounding + ROUNDING * min(shorter, 30)
    for i in range(first.stop, second.start):
        point = edge_point(cover, i)
        if min(gap_to(one, point.x, point.y), gap_to(other, point.x, point.y)) > rounding:
            return -1
    return sine


@cfunc
@nogil
def sharpen_corners(cover: CoverPtr) -> Void:
    """Drop the short pieces, two together or one alone, that are only a corner as pixels and blur have rounded it."""
    for run in range(2, 0, -1):
        kept: Index = 0
        i: Index = 0
        while i < cover.piece_count:
            left = kept + cover.piece_count - i - run
            is_inside: Flag = i + run <= cover.piece_count if cover.closed else kept > 0 and i + run < cover.piece_count
            if is_inside and left > 1 + cover.closed and is_rounding(cover, kept - 1, i, i + run):
                i += run
            else:
                cover.pieces[kept] = cover.pieces[i]
                kept, i = kept + 1, i + 1
        cover.piece_count = kept


@cfunc
@nogil
def is_rounding(cover: CoverPtr, previous: Index, begin: Index, end: Index) -> Flag:
    """Whether pieces [begin, end) only round off the corner between piece `previous` and piece `end`."""
    start = cover.pieces[begin].start
    length = cover.pieces[end - 1].stop - start
    longest: Index = min(cast(Index, ROUNDED_POINTS + 10 * cover.tolerance.rounding), 24)
    if length >= longest + end - begin - 1 or edge_point(cover, start).corner:
        return False
    vertex = declare(Vertex)
    before, after = piece_at(cover, previous), piece_at(cover, end)
    if length > min(before.stop - before.start, after.stop - after.start):
        return False
    return meet(cover, address(before), address(after), address(vertex)) > CORNER_SINE
