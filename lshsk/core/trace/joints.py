# cython kernel
"""Join each chain's pieces end to end: at corners, where two curves cross; and at junctions, where chains meet."""

from typing import Any

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil, sizeof
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.string import memcpy, memmove
from cython.cimports.lshsk.core.geometry.curves import ARC, LINE, Point
from cython.cimports.lshsk.core.trace.chains import ChainPtr, Chains, EdgePoint, EdgePointPtr, EdgePoints
from cython.cimports.lshsk.core.trace.corners import CORNER_SINE, gap_to, meet, piece_at, sharpen_corners
from cython.cimports.lshsk.core.trace.fitting import CirclePtr
from cython.cimports.lshsk.core.trace.joints import Span, Spans, Tolerances
from cython.cimports.lshsk.core.trace.pieces import (
    Cover,
    Piece,
    PiecePtr,
    cover_chain,
    edge_point,
    fit_circle,
    offset_from_circle,
)
from cython.cimports.lshsk.core.trace.vertices import Vertex, Vertices, pull, solve_vertex
from cython.cimports.lshsk.core.types import Bytes, Flag, Index, Ints2D, Real, Void
from numpy.typing import NDArray

from lshsk.core.arrays import copy_of
from lshsk.core.trace.vertices import VERTEX

SPAN = np.dtype([(name, "i4") for name in ("start", "stop", "first", "last", "chain", "kind", "sharp")])
TOLERANCE = np.dtype([(name, "f8") for name in ("rms", "worst", "rounding", "jitter")] + [("hard", "i4")], align=True)

# What holds a junction back from where its curves cross, and the most pixels that it goes.
JUNCTION_STIFFNESS = declare(Real, 0.03)
MAX_JUNCTION_MOVE = declare(Real, 1.5)
# An arc is cut in two if half its turn, in radians, is more.
MAX_HALF_TURN = declare(Real, 1.5)


def join_chains(
    chains: Chains, points: EdgePoints, tolerances: Tolerances, junctions: NDArray[Any], ends: Ints2D, degree: Index
) -> tuple[NDArray[Any], NDArray[Any]]:
    """SPAN and VERTEX records. `ends` numbers each open chain's two junctions, which stay the first vertices."""
    joiner: Joiner = Joiner(junctions, 2 * points.shape[0] + 3 * chains.shape[0])
    longest: Index = 1
    for i in range(chains.shape[0]):
        longest = max(longest, chains[i].stop - chains[i].start)
    covered: Bytes = np.empty(longest, np.uint8)
    scratch: Bytes = np.empty(longest * (sizeof(Piece) + sizeof(EdgePoint)), np.uint8)
    joiner.cover.covered, joiner.cover.pieces = address(covered[0]), cast(PiecePtr, address(scratch[0]))
    joiner.spare_points = cast(EdgePointPtr, joiner.cover.pieces + longest)
    joiner.cover.straight = degree == 1
    junction_count: Index = len(junctions)
    with nogil:
        for i in range(chains.shape[0]):
            joiner.cover.points = address(points[chains[i].start])
            joiner.cover.tolerance = tolerances[i]
            joiner.join(address(chains[i]), i, ends[i, 0], ends[i, 1])
        for i in range(junction_count):
            solve_vertex(address(joiner.vertices[i]), JUNCTION_STIFFNESS, MAX_JUNCTION_MOVE)
    return copy_of(joiner.span_table[: joiner.span_count]), copy_of(joiner.vertex_table[: joiner.vertex_count])


@cfunc
@nogil
def project(circle: CirclePtr, x: Real, y: Real) -> Point:
    offset = offset_from_circle(circle, x, y)
    return Point(x - offset.distance * offset.nx, y - offset.distance * offset.ny)


@final
@cclass
class Joiner:
    cover: Cover
    span_table: Any
    vertex_table: Any
    spare_points: EdgePointPtr
    spans: Spans
    vertices: Vertices
    span_count: Index
    vertex_count: Index

    def __init__(self, junctions: NDArray[Any], most_spans: int) -> None:
        self.spans = self.span_table = np.empty(most_spans, SPAN)
        self.vertices = self.vertex_table = np.empty(len(junctions) + most_spans, VERTEX)
        self.vertex_table[: len(junctions)].view(np.uint8)[:] = junctions.view(np.uint8)
        self.span_count, self.vertex_count = 0, len(junctions)

    @cfunc
    @nogil
    def join(self, chain: ChainPtr, number: Index, first: Index, last: Index) -> Void:
        cover = address(self.cover)
        cover.count, cover.closed = chain.stop - chain.start, chain.closed
        if chain.closed and cover.count < 3:
            return
        cover_chain(cover)
        sharpen_corners(cover)
        begin = self.span_count
        if not chain.closed:
            self.join_ends(first, last)
        elif cover.piece_count < 2:
            self.join_circle()
        else:
            self.join_loop()
        for i in range(begin, self.span_count):
            self.spans[i].start += chain.start
            self.spans[i].stop += chain.start
            self.spans[i].chain = number

    @cfunc
    @nogil
    def add_vertex(self, at: Point) -> Index:
        self.vertices[self.vertex_count] = Vertex(at.x, at.y, 0, 0, 0, 0, 0, False, False)
        self.vertex_count += 1
        return self.vertex_count - 1

    @cfunc
    @nogil
    def add_span(self, start: Index, stop: Index, first: Index, last: Index, bent: Flag, sharp: Flag) -> Void:
        kind = ARC if bent and not self.cover.straight else LINE
        self.spans[self.span_count] = Span(start, stop, first, last, 0, kind, sharp)
        self.span_count += 1

    @cfunc
    @nogil
    def join_run(self, begin: Index, end: Index, first: Index, last: Index) -> Void:
        """Add the spans of pieces [begin, end). Two that do not meet are bridged by a span of the points between."""
        vertex = declare(Vertex)
        sharp: Flag = self.cover.closed
        for i in range(begin, end):
            piece, after = piece_at(address(self.cover), i), piece_at(address(self.cover), i + 1)
            bent: Flag = piece.circle.bend != 0
            if piece.stop - piece.start > 4 and abs(piece.circle.bend) * (piece.stop - piece.start) > MAX_HALF_TURN:
                # Nearly a whole circle: its chord would be too short to hang it on.
                half = (piece.start + piece.stop) // 2
                point = edge_point(address(self.cover), half)
                middle = self.add_vertex(project(address(piece.circle), point.x, point.y))
                self.add_span(piece.start, half, first, middle, bent, sharp)
                piece.start, first, sharp = half, middle, False
            if i == end - 1 and not self.cover.closed:
                self.add_span(piece.start, piece.stop, first, last, bent, sharp)
                return
            sine = meet(address(self.cover), address(piece), address(after), address(vertex))
            ends_at_corner: Flag = self.cover.tolerance.hard and edge_point(address(self.cover), piece.stop).corner
            if sine >= 0:
                joint = self.add_vertex(Point(vertex.x, vertex.y))
                self.add_span(piece.start, piece.stop, first, joint, bent, sharp)
            else:
                point = edge_point(address(self.cover), piece.stop - 1)
                bank = self.add_vertex(project(address(piece.circle), point.x, point.y))
                point = edge_point(address(self.cover), after.start)
                joint = self.add_vertex(project(address(after.circle), point.x, point.y))
                self.add_span(piece.start, piece.stop, first, bank, bent, sharp)
                self.add_span(piece.stop, after.start, bank, joint, after.start > piece.stop, ends_at_corner)
            first, sharp = joint, sine > CORNER_SINE + self.cover.tolerance.jitter
            sharp |= self.cover.tolerance.hard and edge_point(address(self.cover), after.start).corner

    @cfunc
    @nogil
    def join_ends(self, first: Index, last: Index) -> Void:
        count = self.cover.piece_count
        if count == 0:
            self.add_span(0, self.cover.count, first, last, False, True)
            return
        # Points beside a junction are blurred by the third paint: a stub of them does not steer the curve.
        begin: Index = count > 1 and self.is_stub(0, 1, first)
        end: Index = count - (count - begin > 1 and self.is_stub(count - 1, count - 2, last))
        head, tail = self.cover.pieces + begin, self.cover.pieces + end - 1
        start = self.leave_junction(first, head, head.start)
        stop = self.leave_junction(last, tail, tail.stop - 1)
        # A junction cannot lie on every curve that meets there. Where it does, merging takes these links away again.
        self.add_span(head.start, head.start, first, start, False, True)
        self.join_run(begin, end, start, stop)
        self.add_span(tail.stop, tail.stop, stop, last, False, False)

    @cfunc
    @nogil
    def is_stub(self, piece: Index, neighbor: Index, junction: Index) -> Flag:
        pieces, at = self.cover.pieces, self.vertices[junction]
        if (
            self.cover.tolerance.hard
            or pieces[piece].stop - pieces[piece].start > 1 + 6 * self.cover.tolerance.rounding
        ):
            return False
        return gap_to(address(pieces[neighbor].circle), at.x, at.y) < 0.5 + self.cover.tolerance.rounding

    @cfunc
    @nogil
    def leave_junction(self, junction: Index, piece: PiecePtr, point: Index) -> Index:
        """Draw the junction toward the piece, and return a vertex at the piece's own end."""
        vertex = address(self.vertices[junction])
        weight = sqrt((piece.stop - piece.start) / 8.0)
        pull(vertex, offset_from_circle(address(piece.circle), vertex.x, vertex.y), weight)
        return self.add_vertex(project(address(piece.circle), self.cover.points[point].x, self.cover.points[point].y))

    @cfunc
    @nogil
    def join_circle(self) -> Void:
        count, points = self.cover.count, self.cover.points
        circle = fit_circle(address(self.cover), 0, count, True)
        first = self.add_vertex(project(address(circle), points[0].x, points[0].y))
        last = self.add_vertex(project(address(circle), points[count // 2].x, points[count // 2].y))
        self.add_span(1, count // 2, first, last, True, True)
        self.add_span(count // 2 + 1, count, last, first, True, True)

    @cfunc
    @nogil
    def join_loop(self) -> Void:
        """Start at the first corner, if there is one, and turn the points so that no span's numbers wrap."""
        cover = address(self.cover)
        vertex = declare(Vertex)
        begin: Index = 0
        for i in range(cover.piece_count):
            before, piece = piece_at(cover, i - 1), piece_at(cover, i)
            if meet(cover, address(before), address(piece), address(vertex)) > CORNER_SINE:
                begin = i
                break
        span, turn = self.span_count, cover.pieces[begin].start
        self.join_run(begin, begin + cover.piece_count, 0, 0)
        self.spans[span].first = self.spans[self.span_count - 1].last
        for i in range(span, self.span_count):
            self.spans[i].start -= turn
            self.spans[i].stop -= turn
        turn = (turn + cover.count) % cover.count
        memcpy(self.spare_points, cover.points, turn * sizeof(EdgePoint))
        memmove(cover.points, cover.points + turn, (cover.count - turn) * sizeof(EdgePoint))
        memcpy(cover.points + cover.count - turn, self.spare_points, turn * sizeof(EdgePoint))
