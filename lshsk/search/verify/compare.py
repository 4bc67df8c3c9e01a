# cython kernel
"""Measure how an aligned image and the query agree, edge by edge, both ways (records.EVIDENCE)."""

import numpy as np
from cython import address, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.lshsk.core.types import ConstBytes2D, Doubles, Flag, Index, Real, Void
from cython.cimports.lshsk.search.describe.edges import Edges, Landing, Ray
from cython.cimports.lshsk.search.describe.sampling import Sampler
from cython.cimports.lshsk.search.poses import compose, scale_of
from cython.cimports.lshsk.search.types import (
    DARK,
    LIGHT,
    CandidatePtr,
    Candidates,
    ConstLongs,
    EdgePtr,
    EvidencePtr,
    Evidences,
    Pose,
    Run,
    RunPtr,
)
from cython.cimports.lshsk.search.verify.align import Aligner
from cython.cimports.lshsk.search.verify.template import Template

from lshsk.search.describe.edge_map import PaintStats
from lshsk.search.records import EVIDENCE, Records

# These two are shares of the query's radius.
WIDEST_WIRE = declare(Real, 0.07)
MARGIN = declare(Real, 0.15)
"""How far past the window the image is read."""


@cfunc
@nogil
def side_of(landing: Landing) -> Index:
    """The side from which a ray met an edge, or -1 if it met none."""
    return -1 if landing.edge < 0 else DARK if landing.cosine > 0 else LIGHT


@cfunc
@nogil
def level(colors: ConstBytes2D, paint: Index, channel: Index) -> Real:
    """Seen on white: from just above 0 to 1."""
    return 1 - (255.0 - colors[paint, channel]) * colors[paint, 3] / 65536


@final
@cclass
class Comparison:
    """`ours` are the query's edges, and `theirs` the current image's, moved into the query's coordinates."""

    aligner: Aligner
    template: Template
    sampler: Sampler
    colors: ConstBytes2D
    borders: Doubles
    compactness: Doubles
    long_run: Real
    missing: Doubles
    """For each of the query's paints, how much of its border the image lacks."""
    ours: Edges
    theirs: Edges
    image: Index
    candidate: CandidatePtr
    evidence: EvidencePtr
    tolerance: Real

    def __init__(self, aligner: Aligner, colors: ConstBytes2D, stats: PaintStats, long_run: Real) -> None:
        self.aligner, self.template, self.sampler = aligner, aligner.template, aligner.sampler
        self.ours, self.colors, self.missing = aligner.template.edges, colors, np.zeros(len(colors))
        self.borders, self.compactness = stats
        self.long_run = long_run

    def measure(self, candidates: Candidates, images: ConstLongs) -> Records:
        """Polish each candidate in place, and weigh it. `images` are their numbers in the sampler."""
        evidence = np.zeros(candidates.shape[0], EVIDENCE)
        out: Evidences = evidence
        step, radius = 1.5 * self.template.step, self.template.radius
        for i in range(candidates.shape[0]):
            with nogil:
                self.image, self.candidate, self.evidence = images[i], address(candidates[i]), address(out[i])
                self.aligner.polish(self.image, self.candidate)
                self.aligner.load(self.image, self.candidate.pose, step, MARGIN * radius)
                self.tolerance = self.aligner.tolerance(self.image, self.candidate.pose)
            self.theirs = Edges(self.aligner.edges.base[: self.aligner.count], step)
            with nogil:
                self.look_for_ours()
                self.look_for_theirs(self.choose_cover())
                out[i].coarseness, out[i].boldness = self.tolerance / radius, fabs(self.candidate.offset) / radius
                out[i].reframing = self.reframing()
        return evidence

    @cfunc
    @nogil
    def look_for_ours(self) -> Void:
        evidence, run = self.evidence, Run(0, 0, 0, 0)
        self.missing[:] = 0
        anchors: Real = 0.01
        for i in range(self.ours.items.shape[0]):
            edge = address(self.ours.items[i])
            thin, weight = self.template.is_thin(edge), edge.weight / self.template.weight
            partner = self.partner(edge, self.theirs, self.candidate.offset, not thin)
            found = weight * self.closeness(partner)
            evidence.found += found
            self.missing[edge.paints[DARK]] += weight - found
            self.missing[edge.paints[LIGHT]] += weight - found
            anchor = weight * (edge.nx * self.template.along_x + edge.ny * self.template.along_y) ** 2
            anchors += anchor
            if partner.edge >= 0:
                evidence.color_gap += 4 * found * self.color_gap(edge, partner) if i % 4 == 0 else 0
            elif self.is_on_frame(edge):
                evidence.cropped += weight
            elif self.is_buried(edge):
                evidence.buried += weight * thin
            else:
                evidence.lost += self.extend(address(run), edge)
                evidence.loose += anchor
        evidence.loose /= anchors

    @cfunc
    @nogil
    def choose_cover(self) -> Index:
        """The paint that may be lying over the rest, as most of its border is missing from the image; else -1."""
        cover: Index = -1
        for paint in range(self.missing.shape[0]):
            if self.missing[paint] > max(0.7 * self.borders[paint], self.evidence.cover) and self.borders[paint] < 0.9:
                cover, self.evidence.cover = paint, self.missing[paint]
                self.evidence.compactness = self.compactness[paint]
        return cover

    @cfunc
    @nogil
    def look_for_theirs(self, cover: Index) -> Void:
        evidence, run, window = self.evidence, Run(0, 0, 0, 0), self.template.window
        offset = -self.candidate.offset * self.candidate.polarity
        inside: Real = 0
        for i in range(self.theirs.items.shape[0]):
            edge = address(self.theirs.items[i])
            if not (window.left < edge.x < window.right and window.top < edge.y < window.bottom):
                continue
            inside += edge.length
            weight = edge.weight / self.template.weight
            partner = self.partner(edge, self.ours, offset, True)
            if partner.edge < 0:  # Where dark and light are swapped on this edge alone, so is the offset.
                swapped = self.partner(edge, self.ours, -offset, True)
                partner = swapped if swapped.cosine < 0 else partner
            if partner.edge >= 0:
                evidence.stray += weight * (1 - self.closeness(partner))
            elif cover >= 0 and self.our_paint_at(edge) == cover:
                evidence.hidden += weight
            elif self.is_hairline(edge) or self.runs_on(edge):
                evidence.clutter += weight
            else:
                evidence.stray += weight
                evidence.extra += self.extend(address(run), edge)
        evidence.elsewhere = max(0.0, 1 - inside * scale_of(self.candidate.pose) / self.sampler.length(self.image))

    @cfunc
    @nogil
    def partner(self, edge: EdgePtr, others: Edges, offset: Real, either_way: Flag) -> Landing:
        nx, ny, polarity = edge.nx, edge.ny, self.candidate.polarity
        normal = Ray(edge.x + offset * nx, edge.y + offset * ny, polarity * nx, polarity * ny, 2 * self.tolerance)
        return others.nearest(normal, either_way)

    @cfunc
    @nogil
    def closeness(self, partner: Landing) -> Real:
        """1 within the tolerance, falling to 0 at twice that."""
        return min(1.0, 2 - partner.distance / self.tolerance)

    @cfunc
    @nogil
    def extend(self, run: RunPtr, edge: EdgePtr) -> Real:
        """Add an unmatched edge to the run before it. Returns what that adds to the weight of the long runs."""
        if fabs(edge.x - run.x) + fabs(edge.y - run.y) > 3 * self.template.step:
            run.length = run.weight = 0
        run.x, run.y = edge.x, edge.y
        run.length += edge.length
        run.weight += edge.weight / self.template.weight
        if run.length < self.long_run * max(self.template.radius, 100 * self.tolerance):
            return 0
        weight, run.weight = run.weight, 0
        return weight

    @cfunc
    @nogil
    def is_on_frame(self, our: EdgePtr) -> Flag:
        there = compose(self.candidate.pose, Pose(self.tolerance, 0, our.x, our.y, 1))
        width, height = self.sampler.sizes[self.image, 0], self.sampler.sizes[self.image, 1]
        return fabs(min(there.x, there.y, width - there.x, height - there.y)) < max(1.0, scale_of(there))

    @cfunc
    @nogil
    def is_buried(self, our: EdgePtr) -> Flag:
        """Whether the edge lies in ink that a bold pen spread, or that runs out of sight as a wall's does."""
        nearest = self.theirs.around(our)
        if side_of(nearest) != (self.template.ink if self.candidate.polarity > 0 else 1 - self.template.ink):
            return False
        return (
            nearest.distance < 4 * fabs(self.candidate.offset) + 2 * self.tolerance
            or self.theirs.shoot(Ray(our.x, our.y, our.ny, -our.nx, INFINITY)).edge < 0
            or self.theirs.shoot(Ray(our.x, our.y, -our.ny, our.nx, INFINITY)).edge < 0
        )

    @cfunc
    @nogil
    def our_paint_at(self, their: EdgePtr) -> Index:
        landing = self.ours.around(their)
        return self.ours.items[landing.edge].paints[side_of(landing)] if landing.edge >= 0 else -1

    @cfunc
    @nogil
    def is_hairline(self, their: EdgePtr) -> Flag:
        """Whether the edge is one side of a stroke much thinner than the query's own."""
        width = min(self.template.ink_width / 2, WIDEST_WIRE * self.template.radius)
        return self.theirs.across(their, DARK, width).edge >= 0 or self.theirs.across(their, LIGHT, width).edge >= 0

    @cfunc
    @nogil
    def runs_on(self, their: EdgePtr) -> Flag:
        """Whether the edge's line goes on outside the window, as a wire's or a wall's does."""
        window, margin = self.template.window, MARGIN * self.template.radius / 2
        for sign in range(-1, 2, 2):
            dx, dy = sign * their.ny, -sign * their.nx
            x_exit = ((window.right - their.x if dx > 0 else their.x - window.left) + margin) / (fabs(dx) + 1e-9)
            y_exit = ((window.bottom - their.y if dy > 0 else their.y - window.top) + margin) / (fabs(dy) + 1e-9)
            way = min(x_exit, y_exit)
            there = Ray(their.x + way * dx, their.y + way * dy, their.nx, their.ny, 2 * self.tolerance + 0.02 * way)
            if fabs(self.theirs.nearest(there, True).cosine) > 0.997:
                return True
        return False

    @cfunc
    @nogil
    def color_gap(self, our: EdgePtr, partner: Landing) -> Real:
        """Half is the difference of the paints, and half that of their ratios, which dim light leaves as they are."""
        swapped: Flag = partner.cosine * self.candidate.polarity < 0
        paints, first = self.theirs.items[partner.edge].paints, self.sampler.color_starts[self.image]
        total: Real = 0
        for k in range(3):
            dark, light = level(self.colors, our.paints[DARK], k), level(self.colors, our.paints[LIGHT], k)
            their_dark = level(self.sampler.colors, first + paints[swapped], k)
            their_light = level(self.sampler.colors, first + paints[not swapped], k)
            total += (fabs(dark - their_dark) + fabs(light - their_light)) / 2
            total += fabs(dark * their_light - light * their_dark) / (max(dark, light) * max(their_dark, their_light))
        return total / 6

    @cfunc
    @nogil
    def reframing(self) -> Real:
        frame, pose = self.template.frame, self.candidate.pose
        middle = compose(pose, Pose(1, 0, (frame.left + frame.right) / 2, (frame.top + frame.bottom) / 2, 1))
        width, height = self.sampler.sizes[self.image, 0], self.sampler.sizes[self.image, 1]
        growth = (frame.right - frame.left + frame.bottom - frame.top) * scale_of(pose) - width - height
        return (fabs(middle.x - width / 2) + fabs(middle.y - height / 2) + fabs(growth)) / (width + height)
