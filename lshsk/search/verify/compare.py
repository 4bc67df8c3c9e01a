# cython kernel
"""Measure how an aligned image and the query agree, edge by edge, both ways (records.EVIDENCE)."""

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil, sizeof
from cython.cimports.libc.math import INFINITY, M_PI, atan2, fabs, hypot, log, log1p, sqrt
from cython.cimports.libc.string import memset
from cython.cimports.lshsk.core.geometry.curves import Bounds, Point
from cython.cimports.lshsk.core.geometry.projective import (
    Transform,
    affine,
    bounds_under,
    depth_in,
    determinant,
    grown,
    including,
    inverse,
    moved,
    stretch_of,
    turn_of,
)
from cython.cimports.lshsk.core.types import Doubles, Flag, Index, Real, Single, Void
from cython.cimports.lshsk.search.describe.edges import Edges, Landing, Ray
from cython.cimports.lshsk.search.describe.sampling import Sampler
from cython.cimports.lshsk.search.types import DARK, LIGHT, RIM, CandidatePtr, EdgePtr, EvidencePtr, SidePtr
from cython.cimports.lshsk.search.verify.align import Alignment
from cython.cimports.lshsk.search.verify.compare import (
    BESIDE,
    DIRECTIONS,
    INSIDE,
    SLOTS,
    UNSEEN,
    Cause,
    Sighting,
    SightingPtr,
    Tally,
    TallyPtr,
)
from cython.cimports.lshsk.search.verify.overlap import overlap_of

TOLERANCES = declare(Doubles, np.array([0.006, 0.016, 0.04]))
MIN_TOLERANCES = declare(Doubles, np.array([0.35, 0.65, 1.2]))
"""Tight, close and loose: in the overlap's units, and at the least in pixels of the coarser image."""
STEP = declare(Real, 0.035)
"""The length of an edge, in units."""
MARGIN = declare(Real, 0.25)
"""How far past the overlap both outlines are read, in radii."""
RUN_ON = declare(Real, 0.1)
"""A line that goes on this many radii past the other outline is a wire or a wall..."""
DRIFT = declare(Real, 0.02)
STRAIGHT = declare(Real, 0.997)
"""...if it is there to within this share of the way, and at this cosine."""
CORE = declare(Real, 0.2)
"""This many radii inside the other's hull, an edge is wholly `inner`."""
LITTLE = declare(Real, 0.2)
"""A length in radii, or a turn in radians, too small to take shares of."""
CHANCE = declare(Real, 0.28)
"""An unrelated border is found this share as often as a true one."""
FAR = declare(Real, 0.07)
"""Another artist may put an edge this many units past the loose tolerance."""
SHARED_CAUSE = declare(Index, 3)
"""A cause is costly to find, and is taken to hold for so many edges in a row."""
COSINES = declare(Doubles, np.cos(np.arange(16) * np.pi / 8))
SINES = declare(Doubles, np.sin(np.arange(16) * np.pi / 8))


@cfunc
@nogil
def closeness(distance: Real, tolerance: Real) -> Real:
    """1 within half the tolerance, falling to 0 at three halves of it."""
    return min(max(1 - (distance / tolerance - 0.5), 0.0), 1.0)


@cfunc
@nogil
def slot_of(edge: EdgePtr) -> Index:
    """For the border between an edge's two paints."""
    return (edge.paints[DARK] * 37 + edge.paints[LIGHT]) % SLOTS


@cfunc
@nogil
def foreign(tally: Tally, usual: Real) -> Real:
    """1 for a border or a paint that is found no more than by chance, and 0 if half as much as is `usual`."""
    return min(max((0.5 - tally.found / (tally.total * usual + 1e-9)) / (0.5 - CHANCE), 0.0), 1.0) if tally.total else 0


@cfunc
@nogil
def follows(last: EdgePtr, edge: EdgePtr) -> Flag:
    return (last.x - edge.x) ** 2 + (last.y - edge.y) ** 2 < (last.length + edge.length) ** 2


@final
@cclass
class Outline:
    """One image's edges around the overlap, in the query's coordinates, with what the other image shows at each.

    `borders` and `paints` tally how much of each was found, `found` is the share of all, and `weight` what counts.
    """

    def __init__(self) -> None:
        self.hull, self.offset, self.weight, self.found = np.empty(DIRECTIONS), 0.0, 0.0, 0.0

    @cfunc
    def load(self, sampler: Sampler, image: Index, transform: Transform, window: Bounds, step: Real) -> object:
        sampler.load(image, transform, window, step)
        self.sampler, self.image, self.back, self.share = sampler, image, inverse(transform), sampler.share
        self.edges = Edges(sampler.buffer[: sampler.count], step)
        self.memory = np.zeros(2 * SLOTS * sizeof(Tally) + (sampler.count + 1) * sizeof(Sighting), np.uint8)
        self.borders = cast(TallyPtr, address(self.memory[0]))
        self.paints = address(self.borders[SLOTS])
        self.sightings = cast(SightingPtr, address(self.paints[SLOTS]))
        for k in range(DIRECTIONS):
            reach: Real = -INFINITY
            for i in range(sampler.count):
                reach = max(reach, sampler.items[i].x * COSINES[k] + sampler.items[i].y * SINES[k])
            self.hull[k] = reach
        return None

    @cfunc
    @nogil
    def hull_depth(self, x: Real, y: Real) -> Real:
        """How far a point is inside the convex hull; negative outside."""
        depth: Real = INFINITY
        for k in range(DIRECTIONS):
            depth = min(depth, self.hull[k] - x * COSINES[k] - y * SINES[k])
        return depth

    @cfunc
    @nogil
    def frame_depth(self, x: Real, y: Real) -> Real:
        return depth_in(self.sampler.frame(self.image), moved(address(self.back), x, y)) * self.sampler.scale


@final
@cclass
class Comparison:
    def __init__(self, query: Sampler, images: Sampler) -> None:
        self.query, self.images, self.ours, self.theirs = query, images, Outline(), Outline()

    @cfunc
    def measure(self, candidate: CandidatePtr, alignment: Alignment, evidence: EvidencePtr) -> object:
        """Fill in the evidence, which must be zeros, and the candidate's boxes."""
        self.overlap = overlap_of(self.query, self.images, candidate.image, candidate.transform)
        self.polarity = alignment.polarity
        unit, pixel, scale = self.overlap.unit, self.overlap.pixel, self.overlap.scale
        if not self.overlap.radius > pixel:
            return None
        noise = sqrt(self.query.precisions[0] ** 2 + (self.images.precisions[candidate.image] * scale) ** 2)
        self.tight = max(TOLERANCES[0] * unit, MIN_TOLERANCES[0] * pixel + noise)
        self.close = max(TOLERANCES[1] * unit, MIN_TOLERANCES[1] * pixel + noise)
        self.loose = max(TOLERANCES[2] * unit, MIN_TOLERANCES[2] * pixel + noise)
        self.step, window = max(STEP * unit, pixel / 2), grown(self.overlap.window, MARGIN * self.overlap.radius)
        self.ours.load(self.query, 0, affine(1, 0, 0, 0, 1, 0), window, self.step)
        self.theirs.load(self.images, candidate.image, alignment.transform, window, self.step)
        self.ours.offset, self.theirs.offset = alignment.offset, -alignment.offset * self.polarity
        part: Outline = self.ours if self.overlap.query_is_part else self.theirs
        whole: Outline = self.theirs if self.overlap.query_is_part else self.ours
        self.find_partners(part, whole)
        self.find_partners(whole, part)
        self.sum_found(part, address(evidence.part))
        self.sum_found(whole, address(evidence.whole))
        self.sum_missing(part, whole, address(evidence.part))
        self.sum_missing(whole, part, address(evidence.whole))
        self.compare_paints(part, whole, evidence)
        self.measure_plainness(part, evidence)
        self.set_boxes(part, candidate)
        t = candidate.transform
        evidence.asked, evidence.mirrored, evidence.turn = self.overlap.query_is_part, determinant(t) < 0, turn_of(t)
        evidence.stretch, evidence.tilt, evidence.pen = stretch_of(t), alignment.tilt, fabs(alignment.offset) / unit
        evidence.coarseness, evidence.zoom = self.tight / unit, fabs(log(scale))
        ours, theirs = self.query.frame(0), bounds_under(t, self.images.frame(candidate.image))
        gaps = (
            fabs(theirs.left) + fabs(theirs.top) + fabs(theirs.right - ours.right) + fabs(theirs.bottom - ours.bottom)
        )
        evidence.reframing = min(8 * gaps / (ours.right + ours.bottom), 1.0)
        return None

    @cfunc
    @nogil
    def find_partners(self, own: Outline, other: Outline) -> Void:
        """An edge with no partner counts only where the other image would show one: in its hull, and in its frame."""
        for i in range(own.edges.items.shape[0]):
            edge, seen = address(own.edges.items[i]), address(own.sightings[i])
            x, y = edge.x + own.offset * edge.nx, edge.y + own.offset * edge.ny
            normal = Ray(x, y, self.polarity * edge.nx, self.polarity * edge.ny, 3 * self.loose / 2)
            seen.depth = other.hull_depth(x, y)
            partner = other.edges.nearest(normal, 0) if seen.depth > -normal.length else Landing(-1, normal.length, 0)
            seen.partner, seen.cosine = partner.edge, partner.cosine
            seen.tight, seen.close = closeness(partner.distance, self.tight), closeness(partner.distance, self.close)
            seen.loose, seen.place = closeness(partner.distance, self.loose), INSIDE
            if edge.path == RIM or (partner.edge >= 0 and other.edges.items[partner.edge].path == RIM):
                seen.place = INSIDE if seen.close > 0 else UNSEEN
            elif seen.close == 0 and other.frame_depth(edge.x, edge.y) < self.close:
                seen.place = UNSEEN
            elif seen.loose < 1 and seen.depth < -self.loose / 2:
                seen.place = BESIDE
            if seen.place == INSIDE:
                count(address(own.borders[slot_of(edge)]), edge.weight, seen.tight)
                count(address(own.paints[edge.paints[DARK] % SLOTS]), edge.weight, seen.tight)
                count(address(own.paints[edge.paints[LIGHT] % SLOTS]), edge.weight, seen.tight)

    @cfunc
    @nogil
    def sum_found(self, own: Outline, side: SidePtr) -> Void:
        radius = self.overlap.radius
        bends, inner, path = Tally(0, 0), Tally(0, 0), Tally(0, 0)
        weight = sampled = inside = cut = 1e-9
        for i in range(own.edges.items.shape[0]):
            edge, seen, last = address(own.edges.items[i]), address(own.sightings[i]), max(i - 1, 0)
            before = address(own.edges.items[last])
            if edge.path != before.path:
                side.torn += min(path.found, path.total - path.found)
                path = Tally(0, 0)
            sampled += 0 if edge.path == RIM else edge.weight
            if seen.place == UNSEEN:
                cut += edge.length if edge.path == RIM else 0
                continue
            count(address(path), edge.weight, seen.loose)
            if seen.place == BESIDE:
                side.beside += edge.weight
                continue
            weight, inside = weight + edge.weight, inside + (0 if edge.path == RIM else edge.weight)
            side.tight += edge.weight * seen.tight
            side.close += edge.weight * seen.close
            side.loose += edge.weight * seen.loose
            count(address(inner), edge.weight * min(max(seen.depth / (CORE * radius), 0.0), 1.0), seen.close)
            if follows(before, edge) and own.sightings[last].place == INSIDE:
                bend = atan2(
                    fabs(before.nx * edge.ny - before.ny * edge.nx), fabs(before.nx * edge.nx + before.ny * edge.ny)
                )
                count(address(bends), bend * edge.weight / edge.length, min(seen.close, own.sightings[last].close))
        seen_weight = weight + side.beside
        side.torn = (side.torn + min(path.found, path.total - path.found)) / seen_weight
        side.length, side.bends = log1p(side.close / radius), log1p(bends.found / M_PI)
        side.tight, side.close, side.loose = side.tight / weight, side.close / weight, side.loose / weight
        side.curved, side.inner = bends.found / (bends.total + LITTLE), inner.found / (inner.total + LITTLE * radius)
        side.beside = side.beside / seen_weight
        side.inside = own.share * inside / sampled
        side.cut = min(cut / radius, 1.0)
        own.weight, own.found = weight, side.tight

    @cfunc
    @nogil
    def sum_missing(self, own: Outline, other: Outline, side: SidePtr) -> Void:
        """Share out the edges with no partner among their causes. What has none is lost."""
        run = stroke = flaw = 0.0
        cause, age = Cause(0, 0, 0, 0, 0), 0
        for i in range(own.edges.items.shape[0]):
            edge, seen = address(own.edges.items[i]), address(own.sightings[i])
            missing: Real = edge.weight * (1 - seen.loose) / own.weight if seen.place == INSIDE else 0
            off: Real = edge.weight * (1 - seen.close) if seen.place == INSIDE else 0
            joined = follows(address(own.edges.items[max(i - 1, 0)]), edge)
            if seen.loose > 0.5 or not missing:
                cause, age = Cause(0, 0, 0, 0, 0), SHARED_CAUSE
            elif age >= SHARED_CAUSE or not joined or not i:
                cause, age = self.cause_of(own, other, edge), 0
            age += 1
            side.passing += missing * cause.passing
            side.foreign += missing * cause.foreign
            side.hidden += missing * cause.hidden
            side.buried += missing * cause.buried
            missing *= 1 - cause.passing - cause.foreign - cause.hidden - cause.buried
            side.lost += missing
            side.far += missing * cause.far
            run = (run if joined and missing > 1e-6 else 0) + missing
            stroke = (stroke if run > missing else 0) + missing * cause.far
            flaw = (flaw if joined and 2 * off > edge.weight else 0) + off * (1 - cause.passing)
            side.worst, side.stroke, side.flaw = max(side.worst, run), max(side.stroke, stroke), max(side.flaw, flaw)
        side.worst *= own.weight / self.overlap.unit
        side.stroke *= own.weight / self.overlap.unit
        side.flaw /= self.close

    @cfunc
    @nogil
    def cause_of(self, own: Outline, other: Outline, edge: EdgePtr) -> Cause:
        if self.runs_on(own, other, edge):
            return Cause(1, 0, 0, 0, 0)
        cause = Cause(0, foreign(own.borders[slot_of(edge)], own.found), 0, 0, 0)
        for k in range(2):
            cause.foreign = max(cause.foreign, foreign(own.paints[edge.paints[k] % SLOTS], own.found))
        if cause.foreign < 1:
            around = other.edges.around(edge)
            paper, met = other.sampler.summaries[other.image].paper, DARK if around.cosine > 0 else LIGHT
            paint: Index = other.edges.items[around.edge].paints[met] if around.edge >= 0 else paper
            cause.hidden = (1 - cause.foreign) * foreign(other.paints[paint % SLOTS], other.found)
            if paint != paper and other.edges.is_in_wall(edge):
                cause.buried = 1 - cause.foreign - cause.hidden
            far = self.loose + FAR * self.overlap.unit
            normal = Ray(edge.x, edge.y, self.polarity * edge.nx, self.polarity * edge.ny, far)
            cause.far = other.edges.nearest(normal, far).edge < 0
        return cause

    @cfunc
    @nogil
    def runs_on(self, own: Outline, other: Outline, edge: EdgePtr) -> Flag:
        """Whether the edge's line goes on outside the other outline, as a wire's or a wall's does."""
        for sign in range(-1, 2, 2):
            dx, dy, way = sign * edge.ny, -sign * edge.nx, INFINITY
            for k in range(DIRECTIONS):
                pace = dx * COSINES[k] + dy * SINES[k]
                room = other.hull[k] + RUN_ON * self.overlap.radius - edge.x * COSINES[k] - edge.y * SINES[k]
                way = min(way, room / pace) if pace > 0 else way
            there = Ray(edge.x + way * dx, edge.y + way * dy, edge.nx, edge.ny, self.close + DRIFT * way)
            if fabs(own.edges.nearest(there, 0).cosine) > STRAIGHT:
                return True
        return False

    @cfunc
    @nogil
    def compare_paints(self, part: Outline, whole: Outline, evidence: EvidencePtr) -> Void:
        signs = declare(Single[512])
        memset(signs, 0, SLOTS * sizeof(Single))
        total = squares = steady = 1e-9
        for i in range(part.edges.items.shape[0]):
            edge, seen = address(part.edges.items[i]), address(part.sightings[i])
            if seen.close > 0:
                weight, paints = edge.weight * seen.close, whole.edges.items[seen.partner].paints
                swapped: Flag = seen.cosine * self.polarity < 0
                signs[slot_of(edge)] += -weight if swapped else weight
                dark = self.color_gap(part, edge.paints[DARK], whole, paints[LIGHT if swapped else DARK])
                light = self.color_gap(part, edge.paints[LIGHT], whole, paints[DARK if swapped else LIGHT])
                squares += weight * (dark * dark + light * light)
                total += weight
        for i in range(SLOTS):
            steady += fabs(signs[i])
        evidence.steady, evidence.color_gap = steady / total, sqrt(squares / (2 * total))

    @cfunc
    @nogil
    def color_gap(self, part: Outline, paint: Index, whole: Outline, other: Index) -> Real:
        """From 0 to 1. What is clear may show any color."""
        one = address(part.sampler.colors[part.sampler.color_starts[part.image] + paint, 0])
        two = address(whole.sampler.colors[whole.sampler.color_starts[whole.image] + other, 0])
        most: Real = 0
        for channel in range(3):
            most = max(most, fabs(cast(Real, one[channel]) - two[channel]))
        return most * min(one[3], two[3]) / (255 * 255)

    @cfunc
    @nogil
    def measure_plainness(self, part: Outline, evidence: EvidencePtr) -> Void:
        """By the harmonics of the matched normals' angles, and by how they point from the center."""
        total = cos2 = sin2 = cos4 = sin4 = radial = 1e-9
        for i in range(part.edges.items.shape[0]):
            edge = address(part.edges.items[i])
            weight, cos, sin = edge.weight * part.sightings[i].close, edge.nx**2 - edge.ny**2, 2 * edge.nx * edge.ny
            x, y = edge.x - self.overlap.center.x, edge.y - self.overlap.center.y
            total, cos2, sin2 = total + weight, cos2 + weight * cos, sin2 + weight * sin
            cos4, sin4 = cos4 + weight * (cos * cos - sin * sin), sin4 + weight * 2 * cos * sin
            radial += weight * max(0.0, 1 - 16 * (x * edge.ny - y * edge.nx) ** 2 / (x * x + y * y + 1e-9))
        evidence.parallel, evidence.square = hypot(cos2, sin2) / total, hypot(cos4, sin4) / total
        evidence.round = radial / total

    @cfunc
    @nogil
    def set_boxes(self, part: Outline, candidate: CandidatePtr) -> Void:
        """Around as much of the part as the other image shows."""
        candidate.box = candidate.query_box = Bounds(INFINITY, INFINITY, -INFINITY, -INFINITY)
        for i in range(part.edges.items.shape[0]):
            edge = address(part.edges.items[i])
            for sign in range(-1, 2 if part.sightings[i].place == INSIDE else -1, 2):
                end = Point(edge.x + sign * edge.ny * edge.length / 2, edge.y - sign * edge.nx * edge.length / 2)
                candidate.query_box = including(candidate.query_box, end)
                candidate.box = including(candidate.box, moved(address(self.theirs.back), end.x, end.y))


@cfunc
@nogil
def count(tally: TallyPtr, weight: Real, found: Real) -> Void:
    tally.found += weight * found
    tally.total += weight
