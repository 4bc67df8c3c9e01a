# cython kernel
"""From spans to the final curves: merge neighbors that one curve explains, polish the vertices, and quantize."""

from typing import Any

import numpy as np
from cython import address, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import INFINITY
from cython.cimports.lshsk.core.geometry.curves import ARC, CONIC, LINE, POLYNOMIAL, Curve, CurvePtr, Curves
from cython.cimports.lshsk.core.sketch.quantize import snap, snap_params
from cython.cimports.lshsk.core.trace.chains import EdgePoints
from cython.cimports.lshsk.core.trace.fitting import Misfit, chord_of, end_moves, fit_params, misfit_of, offset_from
from cython.cimports.lshsk.core.trace.joints import Span, SpanPtr, Spans, Tolerances
from cython.cimports.lshsk.core.trace.vertices import Vertices, pull, solve_vertex
from cython.cimports.lshsk.core.types import Flag, Index, Real, Void
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CURVE

# In pixels: the most that undoing a blur moves a point, and that a round of polishing moves a vertex.
MAX_SHRINKING = declare(Real, 0.3)
MAX_POLISH = declare(Real, 0.4)
# What holds a vertex back: this, and this share of the pulls on it.
STIFFNESS = declare(Real, 0.1)
STIFFNESS_SHARE = declare(Real, 0.03)
# In squared jitters: what a higher kind of curve must gain in all, and for each point.
KIND_PRICE = declare(Real, 12)
KIND_PRICE_PER_POINT = declare(Real, 0.3)
# A merged curve may have this many times the squared error of its parts, plus a slack for each point:
# a share of the tolerance, or of the jitter if a long line would go.
MERGE_GROWTH = declare(Real, 1.1)
MERGE_SLACK = declare(Real, 0.4)
LINE_SLACK = declare(Real, 0.4)
# Its worst point may be this many pixels further off on a hard edge, and this many times further before polishing.
HARD_SLACK = declare(Real, 0.1)
UNPOLISHED_SLACK = declare(Real, 1.7)
# Polishing takes away no squared error of more than this many times what is allowed.
UNPOLISHED_GROWTH = declare(Real, 8)
# In pixels: a flatter arc is a line, and a flatter conic has no shape to speak of.
MIN_ARC_HEIGHT = declare(Real, 0.04)
MIN_CONIC_HEIGHT = declare(Real, 0.2)
# A tame conic's least k, and its most skew for each half chord.
MIN_K = declare(Real, -0.75)
MAX_SKEW = declare(Real, 0.8)


@final
@cclass
class Draft:
    """Curves still tied to their points."""

    spans: Spans
    vertices: Vertices
    points: EdgePoints
    tolerances: Tolerances
    count: Index
    degree: Index

    def __init__(
        self, spans: Spans, vertices: Vertices, points: EdgePoints, tolerances: Tolerances, degree: Index
    ) -> None:
        self.spans, self.vertices, self.points, self.tolerances = spans, vertices, points, tolerances
        self.count, self.degree = spans.shape[0], degree

    def undo_shrinking(self, variance: Real) -> None:
        """Blur moves a curved edge inward by variance x curvature / 2. Move the points back out."""
        with nogil:
            for i in range(self.count):
                curve = self.curve_of(address(self.spans[i]))
                if curve.kind != ARC:
                    continue
                chord = chord_of(address(curve))
                shift = variance * curve.params[0] / (curve.params[0] ** 2 + chord.half**2)
                for k in range(self.spans[i].start, self.spans[i].stop):
                    normal = offset_from(address(curve), address(chord), self.points[k].x, self.points[k].y)
                    self.points[k].x += min(max(shift, -MAX_SHRINKING), MAX_SHRINKING) * normal.nx
                    self.points[k].y += min(max(shift, -MAX_SHRINKING), MAX_SHRINKING) * normal.ny

    def merge(self) -> None:
        """Join neighboring spans wherever one refit explains both (Remark E.6)."""
        kept: Index = 0
        squares: Real = 0
        with nogil:
            for i in range(self.count):
                span = self.spans[i]
                misfit = self.misfit(address(span), self.curve_of(address(span)), INFINITY)
                own = min(self.choose_kind(address(span), misfit).squares, 1e3)
                if kept and not span.sharp and span.chain == self.spans[kept - 1].chain:
                    merged = self.try_merging(address(self.spans[kept - 1]), address(span), squares + own)
                    if merged >= 0:
                        squares = merged if self.spans[kept - 1].start == span.start else squares + own
                        continue
                self.spans[kept], squares = span, own
                kept += 1
        self.count = kept

    def polish(self, rounds: Index) -> None:
        """Move each vertex to where its curves fit their points best."""
        with nogil:
            for _ in range(rounds):
                for i in range(self.count):
                    self.pull_ends(address(self.spans[i]))
                for i in range(self.vertices.shape[0]):
                    vertex = address(self.vertices[i])
                    solve_vertex(vertex, STIFFNESS + STIFFNESS_SHARE * (vertex.xx + vertex.yy), MAX_POLISH)

    def curves(self) -> NDArray[Any]:
        """CURVE records on the storage grid, with `path` holding the chain."""
        table = np.zeros(self.count, CURVE)
        curves: Curves = table
        kept: Index = 0
        with nogil:
            for i in range(self.vertices.shape[0]):
                self.vertices[i].x, self.vertices[i].y = snap(self.vertices[i].x), snap(self.vertices[i].y)
            for i in range(self.count):
                curve = address(curves[kept])
                curve[0] = self.curve_of(address(self.spans[i]))
                if curve.kind == ARC and abs(curve.params[0]) < MIN_ARC_HEIGHT:
                    curve.kind = LINE
                snap_params(curve)
                # A link within a chain may have shrunk to nothing.
                is_first: Flag = i == 0 or self.spans[i].chain != self.spans[i - 1].chain
                kept += is_first or curve.x0 != curve.x1 or curve.y0 != curve.y1
        return table[:kept]

    @cfunc
    @nogil
    def curve_of(self, span: SpanPtr) -> Curve:
        """Of the span's kind if that can be fitted, else of the next simpler one."""
        first, last = self.vertices[span.first], self.vertices[span.last]
        curve = Curve(first.x, first.y, last.x, last.y, [0, 0, 0, 0], span.kind, 0, 0, span.chain)
        while not fit_params(address(curve), address(self.points[span.start]), span.stop - span.start, self.degree):
            curve.kind -= 1
        return curve

    @cfunc
    @nogil
    def misfit(self, span: SpanPtr, curve: Curve, limit: Real) -> Misfit:
        if not is_tame(address(curve)):
            return Misfit(1e30, 1e30)
        hard = self.tolerances[span.chain].hard
        return misfit_of(address(curve), address(self.points[span.start]), span.stop - span.start, hard, limit)

    @cfunc
    @nogil
    def choose_kind(self, span: SpanPtr, best: Misfit) -> Misfit:
        """Raise a bent span's kind for as long as that gains more than the points' noise can account for."""
        noise = (KIND_PRICE + KIND_PRICE_PER_POINT * (span.stop - span.start)) * self.tolerances[span.chain].jitter ** 2
        trial = span[0]
        while span.kind != LINE and trial.kind < min(self.degree, POLYNOMIAL) and best.squares > noise:
            trial.kind += 1
            misfit = self.misfit(span, self.curve_of(address(trial)), best.squares - noise)
            if misfit.squares < best.squares - noise:
                best, span.kind = misfit, trial.kind
        return best

    @cfunc
    @nogil
    def try_merging(self, span: SpanPtr, following: SpanPtr, apart: Real) -> Real:
        if span.first == following.last:
            return -1
        tolerance = self.tolerances[span.chain]
        count = following.stop - span.start
        # A long line stays a line unless the merged curve is just as good.
        slack = MERGE_SLACK * tolerance.rms
        if span.kind != following.kind and (self.is_long_line(span) or self.is_long_line(following)):
            slack = LINE_SLACK * tolerance.jitter
        allowed = min(MERGE_GROWTH * apart + count * slack * slack, count * tolerance.rms**2)
        if span.stop == span.start or following.stop == following.start:
            return self.try_absorbing(span, following, apart + count * tolerance.rms**2 + tolerance.worst**2)
        merged = Span(span.start, following.stop, span.first, following.last, span.chain, LINE, span.sharp)
        if span.kind != LINE or following.kind != LINE:
            merged.kind = ARC
        while merged.kind <= (min(self.degree, POLYNOMIAL) if self.degree > 1 else LINE):
            curve = self.curve_of(address(merged))
            misfit = self.misfit(address(merged), curve, (UNPOLISHED_GROWTH if merged.kind >= CONIC else 1) * allowed)
            if merged.kind == ARC and self.is_long_line(span) and self.is_long_line(following):
                allowed = min(allowed, MERGE_GROWTH * apart + count * (LINE_SLACK * tolerance.jitter) ** 2)
            is_close: Flag = misfit.squares <= allowed and misfit.worst <= tolerance.worst + HARD_SLACK * tolerance.hard
            is_near: Flag = (
                misfit.squares < UNPOLISHED_GROWTH * allowed and misfit.worst <= UNPOLISHED_SLACK * tolerance.worst
            )
            if merged.kind >= CONIC and not is_close and is_near and not tolerance.hard:
                # The ends were placed for the shorter pieces, and polishing will move them.
                moves = end_moves(address(curve), address(self.points[span.start]), count, False)
                is_close = misfit.squares - moves.gain <= allowed
            if is_close:
                self.choose_kind(address(merged), misfit)
                span[0] = merged
                return misfit.squares
            merged.kind += 1
        return -1

    @cfunc
    @nogil
    def try_absorbing(self, span: SpanPtr, following: SpanPtr, allowed: Real) -> Real:
        """One of the two is a link with no points of its own: the other stretches over it, if it still fits."""
        kind = max(span.kind, following.kind)
        merged = Span(span.start, following.stop, span.first, following.last, span.chain, kind, span.sharp)
        squares = self.misfit(address(merged), self.curve_of(address(merged)), allowed).squares
        if squares > allowed:
            return -1
        span[0] = merged
        return squares

    @cfunc
    @nogil
    def is_long_line(self, span: SpanPtr) -> Flag:
        return span.kind == LINE and span.stop - span.start >= 12

    @cfunc
    @nogil
    def pull_ends(self, span: SpanPtr) -> Void:
        curve, hard = self.curve_of(span), self.tolerances[span.chain].hard
        moves = end_moves(address(curve), address(self.points[span.start]), span.stop - span.start, hard)
        pull(address(self.vertices[span.first]), moves.first, moves.weight)
        pull(address(self.vertices[span.last]), moves.last, moves.weight)


@cfunc
@nogil
def is_tame(curve: CurvePtr) -> Flag:
    """A conic that hugs a corner or nearly closes would not survive a nudge to its ends."""
    height, skew, k = curve.params[0], curve.params[1], curve.params[2]
    if curve.kind != CONIC:
        return curve.kind != ARC or k < 5
    return (
        abs(height) > MIN_CONIC_HEIGHT and MIN_K < k < 4 and abs(skew) < (MAX_SKEW + max(k, 0.0)) * chord_of(curve).half
    )
