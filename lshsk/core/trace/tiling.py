# cython kernel
"""Algorithm 1 on one chain: cover its marks with lines and circles, the largest tiles first.

At each tile size, on two shifted tilings, the uncovered marks in a tile get one curve. A tile that the curve
predicts is valid, and its curve takes in neighboring tiles for as long as one refit explains them all
(Remark E.6). What stays uncovered goes on to tiles of half the size. Tiles are laid from the chain's own first
mark, so that shifted copies of a shape are cut alike (Remark E.4).
"""

from cython import address, cast, cfunc, declare, inline, nogil
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.string import memset
from cython.cimports.lshsk.core.trace.chains import MarkPtr
from cython.cimports.lshsk.core.trace.fitting import Circle, CirclePtr, Offset, System, solve
from cython.cimports.lshsk.core.trace.tiling import Piece, PiecePtr, TilingPtr
from cython.cimports.lshsk.core.types import Flag, Index, Real, Void

INVALID = declare(Real, 1e30)
FEWEST_ON_A_CIRCLE = declare(Index, 5)


@cfunc
@nogil
def tile_chain(tiling: TilingPtr) -> Void:
    """Fill in the pieces, in the order of the marks."""
    memset(tiling.covered, 0, tiling.count)
    tiling.piece_count = 0
    if tiling.count == 0:
        return
    size: Real = 2
    while size < tiling.count / (4 if tiling.closed else 1):
        size *= 2
    if tiling.count >= 4:
        claim(tiling, 0, tiling.count)
    while size >= 4:
        cover_tiles(tiling, size, 0)
        cover_tiles(tiling, size, size / 2)
        size /= 2
    i: Index
    shortest: Index
    for shortest in range(3, 0, -1):
        for i in range(tiling.count - (0 if tiling.closed else shortest - 1)):
            if shortest <= tiling.count and is_free(tiling, i, i + shortest) and (shortest > 1 or is_tip(tiling, i)):
                claim(tiling, i, i + shortest)
    sort_pieces(tiling)
    settle_boundaries(tiling)


@cfunc
@inline
@nogil
def wrap(tiling: TilingPtr, index: Index) -> Index:
    while index >= tiling.count:
        index -= tiling.count
    return index + tiling.count if index < 0 else index


@cfunc
@nogil
def mark_at(tiling: TilingPtr, index: Index) -> MarkPtr:
    return tiling.marks + wrap(tiling, index)


@cfunc
@nogil
def is_free(tiling: TilingPtr, start: Index, stop: Index) -> Flag:
    while start < stop and not tiling.covered[wrap(tiling, start)]:
        start += 1
    return start == stop


@cfunc
@nogil
def is_tip(tiling: TilingPtr, index: Index) -> Flag:
    return tiling.marks[index].corner and mark_at(tiling, index + 1).corner


@cfunc
@inline
@nogil
def tile_of(tiling: TilingPtr, index: Index, scale: Real, shift: Real) -> Index:
    """The axis-aligned LSH bucket of a mark."""
    column: Index = cast(Index, (tiling.marks[index].x - tiling.marks[0].x + shift) * scale + 1048576.01)
    row: Index = cast(Index, (tiling.marks[index].y - tiling.marks[0].y + shift) * scale + 1048576.01)
    return (row << 22) + column


@cfunc
@nogil
def cover_tiles(tiling: TilingPtr, size: Real, shift: Real) -> Void:
    start: Index = 0
    while start < tiling.count:
        stop = start + 1
        if not tiling.covered[start]:
            tile = tile_of(tiling, start, 1 / size, shift)
            while stop < tiling.count and not tiling.covered[stop] and tile_of(tiling, stop, 1 / size, shift) == tile:
                stop += 1
            # A chain that only clips the tile's corner waits for a smaller tile.
            if stop - start >= max(4.0, size / 2):
                claim(tiling, start, stop)
        start = stop


@cfunc
@nogil
def claim(tiling: TilingPtr, start: Index, stop: Index) -> Void:
    """If a curve predicts these marks, grow it and keep it. A circle must reach clearly further than a line."""
    piece = Piece(start, start, Circle(0, 0, 0, 0, 0, 0))
    if not tiling.straight and stop - start >= FEWEST_ON_A_CIRCLE and not is_valid(tiling, start, stop, True):
        return
    if is_valid(tiling, start, stop, False):
        piece.stop = stop
        grow(tiling, address(piece), False)
    length = piece.stop - piece.start
    if not tiling.straight and max(length, stop - start) >= FEWEST_ON_A_CIRCLE:
        arc = piece if length else Piece(start, stop, piece.circle)
        if length == 0 or can_extend(tiling, address(arc), 1 + length // 8):
            grow(tiling, address(arc), True)
            if arc.stop - arc.start > 1.25 * length + 2:
                piece = arc
    if piece.stop > piece.start:
        i: Index
        for i in range(piece.start, piece.stop):
            tiling.covered[wrap(tiling, i)] = True
        piece.stop += wrap(tiling, piece.start) - piece.start
        piece.start = wrap(tiling, piece.start)
        tiling.pieces[tiling.piece_count] = piece
        tiling.piece_count += 1


@cfunc
@nogil
def can_extend(tiling: TilingPtr, arc: PiecePtr, step: Index) -> Flag:
    return extend(tiling, arc, 0, step, True) or extend(tiling, arc, step, 0, True)


@cfunc
@nogil
def extend(tiling: TilingPtr, piece: PiecePtr, back: Index, ahead: Index, bent: Flag) -> Flag:
    start, stop = piece.start - back, piece.stop + ahead
    if stop - start > tiling.count or (not tiling.closed and (start < 0 or stop > tiling.count)):
        return False
    if not (is_free(tiling, start, piece.start) and is_free(tiling, piece.stop, stop)):
        return False
    if not is_valid(tiling, start, stop, bent):
        return False
    piece.start, piece.stop = start, stop
    return True


@cfunc
@nogil
def grow(tiling: TilingPtr, piece: PiecePtr, bent: Flag) -> Void:
    """Take in marks at both ends, by steps that double while one refit explains them and then halve."""
    ahead: Index = max(1, (piece.stop - piece.start) // 4)
    back: Index = ahead
    ahead_failed: Flag = False
    back_failed: Flag = False
    while ahead or back:
        if ahead:
            ahead_failed |= not extend(tiling, piece, 0, ahead, bent)
            ahead = ahead // 2 if ahead_failed else 2 * ahead
        if back:
            back_failed |= not extend(tiling, piece, back, 0, bent)
            back = back // 2 if back_failed else 2 * back


@cfunc
@nogil
def is_valid(tiling: TilingPtr, start: Index, stop: Index, bent: Flag) -> Flag:
    circle = fit_every(tiling, start, stop, 1 + (stop - start) // (128 if tiling.leeway.hard else 24), bent)
    return squared_error(tiling, address(circle), start, stop) <= (stop - start) * tiling.leeway.rms**2


@cfunc
@nogil
def squared_error(tiling: TilingPtr, circle: CirclePtr, start: Index, stop: Index) -> Real:
    """INVALID if any mark is too far off, or a corner lies among them."""
    if abs(value_at(circle, mark_at(tiling, stop - 1))) > tiling.leeway.worst + 0.5 * tiling.leeway.hard:
        return INVALID
    total: Real = 0
    i: Index
    for i in range(start, stop):
        mark = tiling.marks + wrap(tiling, i)
        distance = value_at(circle, mark)
        allowed = tiling.leeway.worst
        if tiling.leeway.hard:
            slope = circle.ny + 2 * circle.bend * (mark.y - circle.y)
            allowed += 0.5 * abs(slope if mark.axis else circle.nx + 2 * circle.bend * (mark.x - circle.x))
        if abs(distance) > allowed or (mark.corner and i > start):
            return INVALID
        total += distance * distance
    return total


@cfunc
@inline
@nogil
def value_at(circle: CirclePtr, mark: MarkPtr) -> Real:
    dx, dy = mark.x - circle.x, mark.y - circle.y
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
def fit_circle(tiling: TilingPtr, start: Index, stop: Index, bent: Flag) -> Circle:
    return fit_every(tiling, start, stop, 1, bent)


@cfunc
@nogil
def fit_every(tiling: TilingPtr, start: Index, stop: Index, stride: Index, bent: Flag) -> Circle:
    """Fit v = a + b u + c (u² + v²) to every stride-th mark, in the frame of the middle one; c is 0 unless `bent`."""
    center, quarter = start + (stop - start) // 2, max(1, (stop - start) // 4)
    middle = mark_at(tiling, center)
    behind, ahead = mark_at(tiling, max(center - quarter, start)), mark_at(tiling, min(center + quarter, stop - 1))
    cos, sin = ahead.x - behind.x, ahead.y - behind.y
    length = sqrt(cos * cos + sin * sin)
    cos, sin = (cos / length if length > 1e-6 else middle.axis), (sin / length if length > 1e-6 else 1 - middle.axis)
    system = System([[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], [0, 0, 0, 0])
    i: Index = start + (stop - 1 - start) % stride // 2
    while i < stop:
        mark = tiling.marks + wrap(tiling, i)
        dx, dy = mark.x - middle.x, mark.y - middle.y
        u, v, square = dx * cos + dy * sin, dy * cos - dx * sin, dx * dx + dy * dy
        system.matrix[0][0] += 1
        system.matrix[0][1] += u
        system.matrix[0][2] += square
        system.matrix[1][1] += u * u
        system.matrix[1][2] += u * square
        system.matrix[2][2] += square * square
        system.side[0] += v
        system.side[1] += v * u
        system.side[2] += v * square
        i += stride
    if not solve(address(system), 3 if bent else 2):
        return Circle(middle.x, middle.y, 0, -sin, cos, 0)
    a, b, c = system.side[0], system.side[1], system.side[2] if bent else 0
    scale = 1 / sqrt(max(1 + b * b - 4 * a * c, 1e-6))
    return Circle(middle.x, middle.y, -c * scale, (-sin - b * cos) * scale, (cos - b * sin) * scale, -a * scale)


@cfunc
@nogil
def sort_pieces(tiling: TilingPtr) -> Void:
    """Shell sort, by first mark."""
    i: Index
    gap: Index = tiling.piece_count
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for i in range(gap, tiling.piece_count):
            piece, j = tiling.pieces[i], i
            while j >= gap and tiling.pieces[j - gap].start > piece.start:
                tiling.pieces[j] = tiling.pieces[j - gap]
                j -= gap
            tiling.pieces[j] = piece


@cfunc
@nogil
def refit(tiling: TilingPtr, piece: PiecePtr) -> Void:
    count = piece.stop - piece.start
    if count >= 10 and not tiling.leeway.hard:
        # A mark at the very end may belong to a corner.
        inner = Piece(piece.start + 1, piece.stop - 1, piece.circle)
        choose_circle(tiling, address(inner))
        piece.circle = inner.circle
    else:
        choose_circle(tiling, piece)


@cfunc
@nogil
def choose_circle(tiling: TilingPtr, piece: PiecePtr) -> Void:
    """A line, unless a circle is better by more than the marks' noise can account for."""
    count = piece.stop - piece.start
    piece.circle = fit_circle(tiling, piece.start, piece.stop, False)
    if tiling.straight or count < FEWEST_ON_A_CIRCLE - 1:
        return
    straight = squared_error(tiling, address(piece.circle), piece.start, piece.stop)
    noise = (12 + (0.5 if tiling.leeway.hard else 0.3) * count) * tiling.leeway.jitter**2
    if straight > noise:
        circle = fit_circle(tiling, piece.start, piece.stop, True)
        if straight == INVALID or straight - squared_error(tiling, address(circle), piece.start, piece.stop) > noise:
            piece.circle = circle


@cfunc
@nogil
def settle_boundaries(tiling: TilingPtr) -> Void:
    """A growing piece overshoots. Give the marks at each boundary to the curve that lies nearer."""
    i: Index
    pieces = tiling.pieces
    for i in range(tiling.piece_count):
        # Fitted without the ends, where the overshoot is.
        trim: Index = min((pieces[i].stop - pieces[i].start) // 8, 3 + cast(Index, 20 * tiling.leeway.jitter))
        inner = Piece(pieces[i].start + trim, pieces[i].stop - trim, pieces[i].circle)
        choose_circle(tiling, address(inner))
        pieces[i].circle = inner.circle
    for i in range(tiling.piece_count - 1):
        settle(tiling, pieces + i, pieces + i + 1, 0)
    if tiling.closed and tiling.piece_count > 1:
        settle(tiling, pieces + tiling.piece_count - 1, pieces, tiling.count)
    for i in range(tiling.piece_count):
        refit(tiling, pieces + i)


@cfunc
@nogil
def settle(tiling: TilingPtr, first: PiecePtr, second: PiecePtr, lap: Index) -> Void:
    boundary = first.stop
    if boundary != second.start + lap or mark_at(tiling, boundary).corner:
        return
    best, most = boundary, 0.0
    step: Index
    for step in range(-1, 2, 2):
        at, gain = boundary, 0.0
        while first.start + 2 <= at + step <= second.stop + lap - 2 and gain > -4 * tiling.leeway.worst**2:
            mark = mark_at(tiling, min(at, at + step))
            gain += step * (value_at(address(second.circle), mark) ** 2 - value_at(address(first.circle), mark) ** 2)
            at += step
            if gain > most:
                best, most = at, gain
    first.stop, second.start = best, best - lap
