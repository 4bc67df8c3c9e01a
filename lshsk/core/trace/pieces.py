# cython kernel
"""Cover a chain's points with lines and circles, the largest cells first.

At each cell size, on two shifted grids, the uncovered points in a cell get one curve. A cell that the curve
predicts is valid, and its curve takes in neighboring cells for as long as one refit explains them all
(Remark E.6). What stays uncovered goes on to cells of half the size. Cells are laid from the chain's own first
point, so that shifted copies of a shape are cut alike (Remark E.4).
"""

from cython import address, cast, cfunc, declare, inline, nogil, sizeof
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memchr, memset
from cython.cimports.lshsk.core.trace.chains import EdgePointPtr
from cython.cimports.lshsk.core.trace.fitting import Circle, CirclePtr, Offset
from cython.cimports.lshsk.core.trace.pieces import CoverPtr, Int, Moments, MomentsPtr, Opaque, Piece, PiecePtr
from cython.cimports.lshsk.core.types import BytePtr, Flag, Index, Real, Void

INVALID = declare(Real, 1e30)
MIN_ON_A_CIRCLE = declare(Index, 5)
# An arc replaces a line only if it reaches this many times as far.
MIN_ARC_GAIN = declare(Real, 1.25)
# In squared jitters for each point: what a circle must gain over a line, on a soft edge.
BEND_PRICE = declare(Real, 0.3)
# Keeps cells' numbers positive, and points on the lattice off the cells' borders.
CELL_ORIGIN = declare(Real, 1048576.01)


@cfunc
@nogil
def cover_chain(cover: CoverPtr) -> Void:
    """Fill in the pieces, in the order of the points."""
    memset(cover.covered, 0, cover.count)
    cover.piece_count = 0
    if cover.count == 0:
        return
    size: Real = 2
    while size < cover.count / (4 if cover.closed else 1):
        size *= 2
    if cover.count >= 4:
        claim(cover, 0, cover.count)
    while size >= 4:
        cover_cells(cover, size, 0)
        cover_cells(cover, size, size / 2)
        size /= 2
    for shortest in range(3, 0, -1):
        i = next_free(cover, 0)
        while i < cover.count and shortest <= (cover.count if cover.closed else cover.count - i):
            if is_free(cover, i, i + shortest) and (shortest > 1 or is_tip(cover, i)):
                claim(cover, i, i + shortest)
            i = next_free(cover, i + 1)
    qsort(cover.pieces, cover.piece_count, sizeof(Piece), by_start)
    settle_boundaries(cover)


@cfunc
@inline
@nogil
def wrap(cover: CoverPtr, index: Index) -> Index:
    while index >= cover.count:
        index -= cover.count
    return index + cover.count if index < 0 else index


@cfunc
@nogil
def edge_point(cover: CoverPtr, index: Index) -> EdgePointPtr:
    return cover.points + wrap(cover, index)


@cfunc
@nogil
def is_free(cover: CoverPtr, start: Index, stop: Index) -> Flag:
    first = wrap(cover, start)
    before_end = min(stop - start, cover.count - first)
    if memchr(cover.covered + first, True, before_end):
        return False
    return stop - start == before_end or not memchr(cover.covered, True, stop - start - before_end)


@cfunc
@nogil
def is_tip(cover: CoverPtr, index: Index) -> Flag:
    return cover.points[index].corner and edge_point(cover, index + 1).corner


@cfunc
@inline
@nogil
def cell_of(cover: CoverPtr, index: Index, scale: Real, shift: Real) -> Index:
    """The square cell that holds a point."""
    column: Index = cast(Index, (cover.points[index].x - cover.points[0].x + shift) * scale + CELL_ORIGIN)
    row: Index = cast(Index, (cover.points[index].y - cover.points[0].y + shift) * scale + CELL_ORIGIN)
    return (row << 22) + column


@cfunc
@nogil
def cover_cells(cover: CoverPtr, size: Real, shift: Real) -> Void:
    start = next_free(cover, 0)
    while start < cover.count:
        stop = start + 1
        cell = cell_of(cover, start, 1 / size, shift)
        while stop < cover.count and not cover.covered[stop] and cell_of(cover, stop, 1 / size, shift) == cell:
            stop += 1
        # A chain that only clips the cell's corner waits for a smaller cell.
        if stop - start >= max(4.0, size / 2):
            claim(cover, start, stop)
        start = next_free(cover, stop)


@cfunc
@nogil
def next_free(cover: CoverPtr, start: Index) -> Index:
    found = cast(BytePtr, memchr(cover.covered + start, False, cover.count - start))
    return found - cover.covered if found else cover.count


@cfunc
@nogil
def claim(cover: CoverPtr, start: Index, stop: Index) -> Void:
    """If a curve predicts these points, grow it and keep it. A circle must reach clearly further than a line."""
    piece = Piece(start, start, Circle(0, 0, 0, 0, 0, 0))
    moments = sampled_moments(cover, start, stop)
    if (
        not cover.straight
        and stop - start >= MIN_ON_A_CIRCLE
        and not is_valid(cover, address(moments), start, stop, True)
    ):
        return
    if is_valid(cover, address(moments), start, stop, False):
        piece.stop = stop
        grow(cover, address(piece), False)
    length = piece.stop - piece.start
    if not cover.straight and max(length, stop - start) >= MIN_ON_A_CIRCLE:
        arc = piece if length else Piece(start, stop, piece.circle)
        if length == 0 or can_extend(cover, address(arc), 1 + length // 8):
            grow(cover, address(arc), True)
            if arc.stop - arc.start > MIN_ARC_GAIN * length + 2:
                piece = arc
    if piece.stop > piece.start:
        piece.stop += wrap(cover, piece.start) - piece.start
        piece.start = wrap(cover, piece.start)
        memset(cover.covered + piece.start, True, min(piece.stop, cover.count) - piece.start)
        memset(cover.covered, True, max(piece.stop - cover.count, 0))
        cover.pieces[cover.piece_count] = piece
        cover.piece_count += 1


@cfunc
@nogil
def can_extend(cover: CoverPtr, arc: PiecePtr, step: Index) -> Flag:
    return extend(cover, arc, 0, step, True) or extend(cover, arc, step, 0, True)


@cfunc
@nogil
def extend(cover: CoverPtr, piece: PiecePtr, back: Index, ahead: Index, bent: Flag) -> Flag:
    start, stop = piece.start - back, piece.stop + ahead
    if stop - start > cover.count or (not cover.closed and (start < 0 or stop > cover.count)):
        return False
    if not (is_free(cover, start, piece.start) and is_free(cover, piece.stop, stop)):
        return False
    moments = sampled_moments(cover, start, stop)
    if not is_valid(cover, address(moments), start, stop, bent):
        return False
    piece.start, piece.stop = start, stop
    return True


@cfunc
@nogil
def grow(cover: CoverPtr, piece: PiecePtr, bent: Flag) -> Void:
    """Take in points at both ends, by steps that double while one refit explains them and then halve."""
    ahead: Index = max(1, (piece.stop - piece.start) // 4)
    back: Index = ahead
    ahead_failed: Flag = False
    back_failed: Flag = False
    while ahead or back:
        if ahead:
            ahead_failed |= not extend(cover, piece, 0, ahead, bent)
            ahead = ahead // 2 if ahead_failed else 2 * ahead
        if back:
            back_failed |= not extend(cover, piece, back, 0, bent)
            back = back // 2 if back_failed else 2 * back


@cfunc
@inline
@nogil
def sampled_moments(cover: CoverPtr, start: Index, stop: Index) -> Moments:
    return moments_of(cover, start, stop, 1 + ((stop - start) // 128 if cover.tolerance.hard else (stop - start) // 24))


@cfunc
@inline
@nogil
def is_valid(cover: CoverPtr, moments: MomentsPtr, start: Index, stop: Index, bent: Flag) -> Flag:
    circle = circle_of(moments, bent)
    return squared_error(cover, address(circle), start, stop) <= (stop - start) * cover.tolerance.rms**2


@cfunc
@inline
@nogil
def squared_error(cover: CoverPtr, circle: CirclePtr, start: Index, stop: Index) -> Real:
    """INVALID if any point is too far off, or a corner lies among them."""
    if abs(value_at(circle, edge_point(cover, stop - 1))) > cover.tolerance.worst + 0.5 * cover.tolerance.hard:
        return INVALID
    total: Real = 0
    point, end = edge_point(cover, start), cover.points + cover.count
    for i in range(start, stop):
        distance = value_at(circle, point)
        allowed = cover.tolerance.worst
        if cover.tolerance.hard:
            slope = circle.ny + 2 * circle.bend * (point.y - circle.y)
            allowed += 0.5 * abs(slope if point.axis else circle.nx + 2 * circle.bend * (point.x - circle.x))
        if abs(distance) > allowed or (point.corner and i > start):
            return INVALID
        total += distance * distance
        point = point + 1 if point + 1 < end else cover.points
    return total


@cfunc
@inline
@nogil
def value_at(circle: CirclePtr, point: EdgePointPtr) -> Real:
    dx, dy = point.x - circle.x, point.y - circle.y
    return (circle.bend * dx + circle.nx) * dx + (circle.bend * dy + circle.ny) * dy + circle.offset


@cfunc
@nogil
def offset_from_circle(circle: CirclePtr, x: Real, y: Real) -> Offset:
    dx, dy = x - circle.x, y - circle.y
    nx, ny = circle.nx + 2 * circle.bend * dx, circle.ny + 2 * circle.bend * dy
    value = circle.bend * (dx * dx + dy * dy) + circle.nx * dx + circle.ny * dy + circle.offset
    slope = sqrt(nx * nx + ny * ny) + 1e-12
    return Offset(2 * value / (1 + slope), nx / slope, ny / slope)


@cfunc
@nogil
def fit_circle(cover: CoverPtr, start: Index, stop: Index, bent: Flag) -> Circle:
    moments = moments_of(cover, start, stop, 1)
    return circle_of(address(moments), bent)


@cfunc
@inline
@nogil
def moments_of(cover: CoverPtr, start: Index, stop: Index, stride: Index) -> Moments:
    """Of every stride-th point, with the middle one as origin."""
    center, quarter = start + (stop - start) // 2, max(1, (stop - start) // 4)
    middle = edge_point(cover, center)
    behind, ahead = edge_point(cover, max(center - quarter, start)), edge_point(cover, min(center + quarter, stop - 1))
    cos, sin = ahead.x - behind.x, ahead.y - behind.y
    length = sqrt(cos * cos + sin * sin)
    cos, sin = (cos / length if length > 1e-6 else middle.axis), (sin / length if length > 1e-6 else 1 - middle.axis)
    n = su = sq = sv = suu = suq = sqq = suv = sqv = 0.0
    steps: Index = (stop - 1 - start) // stride if stride > 1 else stop - 1 - start
    point, end = edge_point(cover, start + (stop - 1 - start - steps * stride) // 2), cover.points + cover.count
    for _ in range(steps + 1):
        dx, dy = point.x - middle.x, point.y - middle.y
        u, v, q = dx * cos + dy * sin, dy * cos - dx * sin, dx * dx + dy * dy
        n, su, sv, suu, suv = n + 1, su + u, sv + v, suu + u * u, suv + u * v
        sq, suq, sqq, sqv = sq + q, suq + u * q, sqq + q * q, sqv + q * v
        point += stride if point + stride < end else stride - cover.count
    u, q = su / n, sq / n
    return Moments(
        middle.x, middle.y, cos, sin, u, sv / n, q, suu - u * su, suq - u * sq, sqq - q * sq, suv - u * sv, sqv - q * sv
    )


@cfunc
@inline
@nogil
def circle_of(m: MomentsPtr, bent: Flag) -> Circle:
    """Fit v = a + b u + c (u² + v²), where c is 0 unless `bent`."""
    determinant = m.uu * m.qq - m.uq * m.uq
    if not m.uu > 1e-12 or (bent and determinant <= 1e-12 * m.uu):
        return Circle(m.x, m.y, 0, -m.sin, m.cos, 0)
    c = (m.uu * m.qv - m.uq * m.uv) / determinant if bent else 0.0
    b = (m.uv - c * m.uq) / m.uu
    a = m.v - b * m.u - c * m.q
    scale = 1 / sqrt(max(1 + b * b - 4 * a * c, 1e-6))
    return Circle(m.x, m.y, -c * scale, (-m.sin - b * m.cos) * scale, (m.cos - b * m.sin) * scale, -a * scale)


@cfunc
@nogil
def by_start(one: Opaque, other: Opaque) -> Int:
    return cast(PiecePtr, one).start - cast(PiecePtr, other).start


@cfunc
@nogil
def refit(cover: CoverPtr, piece: PiecePtr) -> Void:
    count = piece.stop - piece.start
    if count >= 10 and not cover.tolerance.hard:
        # A point at the very end may belong to a corner.
        inner = Piece(piece.start + 1, piece.stop - 1, piece.circle)
        choose_circle(cover, address(inner))
        piece.circle = inner.circle
    else:
        choose_circle(cover, piece)


@cfunc
@nogil
def choose_circle(cover: CoverPtr, piece: PiecePtr) -> Void:
    """A line, unless a circle is better by more than the points' noise can account for."""
    count = piece.stop - piece.start
    moments = moments_of(cover, piece.start, piece.stop, 1)
    piece.circle = circle_of(address(moments), False)
    if cover.straight or count < MIN_ON_A_CIRCLE - 1:
        return
    straight = squared_error(cover, address(piece.circle), piece.start, piece.stop)
    noise = (12 + (0.5 if cover.tolerance.hard else BEND_PRICE) * count) * cover.tolerance.jitter**2
    if straight > noise:
        circle = circle_of(address(moments), True)
        if straight == INVALID or straight - squared_error(cover, address(circle), piece.start, piece.stop) > noise:
            piece.circle = circle


@cfunc
@nogil
def settle_boundaries(cover: CoverPtr) -> Void:
    """A growing piece overshoots. Give the points at each boundary to the curve that lies nearer."""
    pieces = cover.pieces
    for i in range(cover.piece_count):
        # Fitted without the ends, where the overshoot is.
        trim: Index = min((pieces[i].stop - pieces[i].start) // 8, 3 + cast(Index, 20 * cover.tolerance.jitter))
        inner = Piece(pieces[i].start + trim, pieces[i].stop - trim, pieces[i].circle)
        choose_circle(cover, address(inner))
        pieces[i].circle = inner.circle
    for i in range(cover.piece_count - 1):
        settle(cover, pieces + i, pieces + i + 1, 0)
    if cover.closed and cover.piece_count > 1:
        settle(cover, pieces + cover.piece_count - 1, pieces, cover.count)
    for i in range(cover.piece_count):
        refit(cover, pieces + i)


@cfunc
@nogil
def settle(cover: CoverPtr, first: PiecePtr, second: PiecePtr, lap: Index) -> Void:
    boundary = first.stop
    if boundary != second.start + lap or edge_point(cover, boundary).corner:
        return
    best, most = boundary, 0.0
    for step in range(-1, 2, 2):
        at, gain = boundary, 0.0
        while first.start + 2 <= at + step <= second.stop + lap - 2 and gain > -4 * cover.tolerance.worst**2:
            point = edge_point(cover, min(at, at + step))
            gain += step * (value_at(address(second.circle), point) ** 2 - value_at(address(first.circle), point) ** 2)
            at += step
            if gain > most:
                best, most = at, gain
    first.stop, second.start = best, best - lap
