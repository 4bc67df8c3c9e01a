# cython kernel
"""Cut two compared outlines into spans (records.SPAN), and say what lies around each. The score weighs them."""

import numpy as np
from cython import address, cclass, cfunc, declare, final, nogil, sizeof
from cython.cimports.libc.math import INFINITY, M_PI, fabs, hypot, log1p, sqrt
from cython.cimports.libc.string import memset
from cython.cimports.lshsk.core.geometry.curves import Bounds, Point
from cython.cimports.lshsk.core.geometry.projective import including
from cython.cimports.lshsk.core.types import Flag, Index, Real, Void
from cython.cimports.lshsk.search.describe.edges import Ray
from cython.cimports.lshsk.search.types import DARK, LIGHT, RIM, EdgePtr, SidePtr, Span, SpanPtr
from cython.cimports.lshsk.search.verify.compare import Comparison
from cython.cimports.lshsk.search.verify.outline import (
    BESIDE,
    SLOTS,
    UNSEEN,
    Outline,
    Tally,
    count,
    depth_of,
    enclose,
    no_hull,
    share_of,
    slot_of,
    way_out,
)
from cython.cimports.lshsk.search.verify.spans import Path

from lshsk.search.records import SPAN, Records

RUN_ON = declare(Real, 0.1)
"""A line that goes on this many radii past the other outline is a wire or a wall..."""
DRIFT = declare(Real, 0.02)
STRAIGHT = declare(Real, 0.997)
"""...if it is there to within this share of the way, and at this cosine."""
DEEP = declare(Real, 0.25)
"""Depths are told apart up to this many radii, either way."""
FAR = declare(Real, 0.07)
"""Another artist may put an edge this many units past the loose tolerance."""
WIDE = declare(Real, 0.2)
"""Widths of strokes and gaps are told apart up to this many units."""
EDGES_A_LOOK, MAX_LOOKS = declare(Index, 4), declare(Index, 8)
"""It is costly to look around an edge, so a few of a span's stand for all."""


@cfunc
@nogil
def follows(last: EdgePtr, edge: EdgePtr) -> Flag:
    return (last.x - edge.x) ** 2 + (last.y - edge.y) ** 2 < (last.length + edge.length) ** 2


@cfunc
@nogil
def turn_to(last: EdgePtr, edge: EdgePtr) -> Real:
    """The sine of the angle between them, or 0 across a break."""
    return last.nx * edge.ny - last.ny * edge.nx if follows(last, edge) else 0


@cfunc
@nogil
def clipped(value: Real) -> Real:
    return min(max(value, -1.0), 1.0)


@final
@cclass
class SpanWriter:
    """Gathers the spans of one pair after another. `core` is the hull of the paths that match."""

    def __init__(self, pair: Comparison) -> None:
        self.pair, self.count = pair, 0
        self.spans = self.records = np.empty(0, SPAN)

    def written(self) -> Records:
        spans: Records = self.records[: self.count]
        return spans

    @cfunc
    def write(self, part: SidePtr, whole: SidePtr) -> object:
        """Of the pair that was just measured. It sets each side's `spans` and `flaw`."""
        if (most := self.count + self.pair.part.size + self.pair.whole.size) > len(self.records):
            more = np.empty(2 * most, SPAN)
            more[: self.count] = self.records[: self.count]
            self.spans = self.records = more
        self.find_core(self.pair.part)
        self.own, self.other = self.pair.part, self.pair.whole
        self.write_side(part)
        self.own, self.other = self.pair.whole, self.pair.part
        self.write_side(whole)
        return None

    @cfunc
    @nogil
    def find_core(self, part: Outline) -> Void:
        self.core = no_hull()
        start: Index = 0
        while start < part.size:
            stop, path = part.end_of_path(start), Tally(0, 0)
            for i in range(start, stop):
                count(address(path), part.sightings[i].place != UNSEEN, part.sightings[i].loose)
            for i in range(start, stop if 2 * path.found > path.total else start):
                if part.sightings[i].close > 0:
                    enclose(address(self.core), address(part.edges.items[i]))
            start = stop

    @cfunc
    @nogil
    def write_side(self, side: SidePtr) -> Void:
        start: Index = 0
        while start < self.own.size:
            end = self.own.end_of_path(start)
            path, flaw = self.path_of(start, end), 0.0
            while start < end:
                stop, state = start + 1, self.state_of(start)
                while stop < end and self.state_of(stop) == state:
                    stop += 1
                if self.own.sightings[start].place != UNSEEN:
                    span = address(self.spans[self.count])
                    self.describe(start, stop, path, span)
                    self.count, side.spans = self.count + 1, side.spans + 1
                    off = span.share * self.own.weight * (1 - span.close) * (1 - span.passing) / self.pair.close
                    flaw = flaw + off if 2 * span.close < 1 and not span.beside else 0
                    side.flaw = max(side.flaw, flaw)
                start = stop

    @cfunc
    @nogil
    def state_of(self, i: Index) -> Index:
        seen = address(self.own.sightings[i])
        return 3 * seen.place + (2 * seen.close > 1) + (2 * seen.loose > 1)

    @cfunc
    @nogil
    def path_of(self, start: Index, stop: Index) -> Path:
        box, found = Bounds(INFINITY, INFINITY, -INFINITY, -INFINITY), Tally(0, 0)
        bend = turn = 0.0
        for i in range(start, stop):
            edge, seen = address(self.own.edges.items[i]), address(self.own.sightings[i])
            step = turn_to(address(self.own.edges.items[max(i - 1, start)]), edge)
            box, bend, turn = including(box, Point(edge.x, edge.y)), bend + fabs(step), turn + step
            count(address(found), edge.weight * (seen.place != UNSEEN), seen.loose)
        extent = hypot(box.right - box.left, box.bottom - box.top) / (2 * self.pair.overlap.radius)
        return Path(share_of(found), found.total, extent, log1p(bend / M_PI), fabs(turn) / (bend + 1))

    @cfunc
    @nogil
    def describe(self, start: Index, stop: Index, path: Path, span: SpanPtr) -> Void:
        memset(span, 0, sizeof(Span))
        first, overlap = address(self.own.edges.items[start]), address(self.pair.overlap)
        weight = length = bend = turn = 1e-9
        for i in range(start, stop):
            edge, seen = address(self.own.edges.items[i]), address(self.own.sightings[i])
            step = turn_to(address(self.own.edges.items[max(i - 1, start)]), edge)
            weight, length, bend, turn = weight + edge.weight, length + edge.length, bend + fabs(step), turn + step
            span.tight += seen.tight
            span.close += seen.close
            span.loose += seen.loose
            span.depth += clipped(seen.depth / (DEEP * overlap.radius))
            span.facing += seen.cosine * self.pair.polarity
        edges: Real = stop - start
        span.tight, span.close, span.loose = span.tight / edges, span.close / edges, span.loose / edges
        span.depth, span.facing = span.depth / edges, span.facing / edges
        span.share, span.salience = weight / self.own.weight, weight / length
        span.length, span.pixels = log1p(length / self.pair.loose), log1p(length / overlap.pixel)
        span.bend, span.convex = log1p(bend), fabs(turn) / (bend + 1)
        span.beside, span.rim = self.own.sightings[start].place == BESIDE, first.path == RIM
        span.path_found, span.path_share = path.found, weight / (path.weight + 1e-9)
        span.path_extent, span.path_bend, span.path_convex = path.extent, path.bend, path.convex
        dark, light, paper = first.paints[DARK], first.paints[LIGHT], self.own.sampler.summaries[self.own.image].paper
        span.silhouette, span.contrast = paper in (dark, light), self.own.color_gap(dark, self.own, light)
        span.border_found = share_of(self.own.borders[slot_of(first)])
        span.paint_found = min(share_of(self.own.paints[dark % SLOTS]), share_of(self.own.paints[light % SLOTS]))
        span.foreign = sqrt(max(self.own.foreignness(dark, self.other), self.own.foreignness(light, self.other)))
        looks = min((stop - start) // EDGES_A_LOOK + 1, MAX_LOOKS)
        for look in range(looks):
            i = start + (2 * look + 1) * (stop - start) // (2 * looks)
            edge = address(self.own.edges.items[i])
            span.core_depth += clipped(depth_of(address(self.core), edge.x, edge.y) / (DEEP * overlap.radius)) / looks
            if 2 * span.loose > 1:
                span.recolored += sqrt(self.own.recoloring(i, self.other, self.pair.polarity)) / looks
            elif not span.beside:
                self.look_around(edge, 1.0 / looks, span)

    @cfunc
    @nogil
    def look_around(self, edge: EdgePtr, share: Real, span: SpanPtr) -> Void:
        """For why an edge has no partner. It stands for a `share` of its span."""
        unit, sign, around = self.pair.overlap.unit, self.pair.polarity, self.other.edges.around(edge)
        paper, met = self.other.sampler.summaries[self.other.image].paper, DARK if around.cosine > 0 else LIGHT
        paint: Index = self.other.edges.items[around.edge].paints[met] if around.edge >= 0 else paper
        span.passing += share * self.runs_on(edge)
        span.on_paper += share * (paint == paper)
        span.hidden += share * (1 - share_of(self.other.paints[paint % SLOTS]))
        span.covered += share * sqrt(self.other.foreignness(paint, self.own))
        span.buried += share * (paint != paper and self.other.edges.is_in_wall(edge))
        far = self.pair.loose + FAR * unit
        nearest = self.other.edges.nearest(Ray(edge.x, edge.y, sign * edge.nx, sign * edge.ny, far), far)
        width = self.own.edges.across(edge, LIGHT, self.own.edges.across(edge, DARK, WIDE * unit).distance).distance
        span.far += share * nearest.distance / far
        span.thin += share * (1 - sqrt(width / (WIDE * unit)))

    @cfunc
    @nogil
    def runs_on(self, edge: EdgePtr) -> Flag:
        """Whether the edge's line goes on outside the other outline, as a wire's or a wall's does."""
        for sign in range(-1, 2, 2):
            way = way_out(address(self.other.hull), edge, sign, RUN_ON * self.pair.overlap.radius)
            x, y = edge.x + sign * way * edge.ny, edge.y - sign * way * edge.nx
            if (
                fabs(self.own.edges.nearest(Ray(x, y, edge.nx, edge.ny, self.pair.close + DRIFT * way), 0).cosine)
                > STRAIGHT
            ):
                return True
        return False
