# cython kernel
"""Measure how an aligned image and the query agree, edge by edge, both ways (records.EVIDENCE)."""

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import INFINITY, M_PI, fabs
from cython.cimports.lshsk.core.types import ConstBytes2D, Doubles, Flag, Index, Real, Void
from cython.cimports.lshsk.search.align import Aligner
from cython.cimports.lshsk.search.edges import Edges, Landing, Ray
from cython.cimports.lshsk.search.poses import compose, scale_of
from cython.cimports.lshsk.search.template import Template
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
    Window,
)

from lshsk.search.records import EVIDENCE, Records

WIRE_WIDTH = declare(Real, 0.07)
HAIRLINE = declare(Real, 0.5)
LONG_RUN = declare(Real, 0.2)
MARGIN = declare(Real, 0.15)
"""How far past the window the image is read, as a share of the query's radius."""


@cfunc
@nogil
def side_at(edges: Edges, place: EdgePtr) -> Landing:
    """The edge that tells what paint lies at a place: the first that is met from it along either axis of `place`."""
    dx, dy = place.nx, place.ny
    best = Landing(-1, INFINITY, 0)
    for _ in range(4):
        landing = edges.shoot(Ray(place.x, place.y, dx, dy, best.distance))
        best = landing if landing.edge >= 0 else best
        dx, dy = -dy, dx
    return best


@cfunc
@nogil
def side_of(landing: Landing) -> Index:
    return -1 if landing.edge < 0 else DARK if landing.cosine > 0 else LIGHT


@cfunc
@nogil
def level(colors: ConstBytes2D, paint: Index, channel: Index) -> Real:
    """Seen on white: from just above 0 to 1."""
    return 1 - (255.0 - colors[paint, channel]) * colors[paint, 3] / 65536


@final
@cclass
class Comparison:
    """`ours` are the query's edges, and `theirs` the image's, moved into the query's coordinates."""

    aligner: Aligner
    template: Template
    colors: ConstBytes2D
    ours: Edges
    theirs: Edges
    image: Index
    candidate: CandidatePtr
    tolerance: Real
    bordering: Doubles
    missing: Doubles

    def __init__(self, aligner: Aligner, colors: ConstBytes2D) -> None:
        self.aligner, self.template, self.ours = aligner, aligner.template, aligner.template.edges
        self.colors, self.bordering, self.missing = colors, np.zeros(len(colors)), np.zeros(len(colors))

    def measure(self, candidates: Candidates, images: ConstLongs) -> Records:
        """Polish each candidate in place, and weigh it. `images` are their numbers in the aligner's sampler."""
        evidence = np.zeros(candidates.shape[0], EVIDENCE)
        out: Evidences = evidence
        buffer = self.aligner.edges.base
        step = 1.5 * self.template.step
        i: Index
        for i in range(candidates.shape[0]):
            with nogil:
                self.image, self.candidate = images[i], address(candidates[i])
                self.aligner.polish(self.image, self.candidate)
                self.aligner.load(self.image, self.candidate.pose, step, MARGIN * self.template.radius)
                self.tolerance = self.aligner.tolerance(self.image, self.candidate.pose)
            self.theirs = Edges(buffer[: self.aligner.count], step)
            with nogil:
                self.look_for_ours(address(out[i]))
                self.look_for_theirs(address(out[i]), self.choose_cover(address(out[i])))
        return evidence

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
    def look_for_ours(self, evidence: EvidencePtr) -> Void:
        self.bordering[:], self.missing[:] = 0, 0
        run = Run(0, 0, 0, 0)
        ink = self.template.ink if self.candidate.polarity > 0 else 1 - self.template.ink
        for i in range(self.ours.items.shape[0]):
            edge = address(self.ours.items[i])
            thin, weight = self.template.is_thin(edge), edge.weight / self.template.weight
            partner = self.partner(edge, self.theirs, self.candidate.offset, not thin)
            found = weight * self.closeness(partner)
            evidence.found += found
            for side in range(2):
                self.bordering[edge.paints[side]] += weight
                self.missing[edge.paints[side]] += weight - found
            if partner.edge >= 0:
                evidence.color_gap += 4 * found * self.color_gap(edge, partner) if i % 4 == 0 else 0
            elif self.is_beyond(edge):
                evidence.beyond += weight
            elif self.is_buried(edge, ink):
                evidence.buried += weight * thin
            else:
                evidence.lost += self.extend(address(run), edge)
        evidence.color_gap /= evidence.found + 1e-9
        evidence.resolution = self.template.radius / self.tolerance
        evidence.boldness = self.candidate.offset / self.template.radius
        evidence.reframed = self.reframing()

    @cfunc
    @nogil
    def extend(self, run: RunPtr, edge: EdgePtr) -> Real:
        """Add an unmatched edge to the run before it. Returns what that adds to the weight of the long runs."""
        if fabs(edge.x - run.x) + fabs(edge.y - run.y) > 3 * self.template.step:
            run.length = run.weight = 0
        run.x, run.y = edge.x, edge.y
        run.length += edge.length
        run.weight += edge.weight / self.template.weight
        if run.length < LONG_RUN * self.template.radius:
            return 0
        weight, run.weight = run.weight, 0
        return weight

    @cfunc
    @nogil
    def reframing(self) -> Real:
        """How far the query's canvas falls from the image's, in its place and its size, as a share of that size."""
        frame, pose, sizes = self.template.frame, self.candidate.pose, self.aligner.sampler.sizes
        middle = compose(pose, Pose(1, 0, (frame.left + frame.right) / 2, (frame.top + frame.bottom) / 2, 1))
        width, height = sizes[self.image, 0], sizes[self.image, 1]
        growth = (frame.right - frame.left + frame.bottom - frame.top) * scale_of(pose) - width - height
        return (fabs(middle.x - width / 2) + fabs(middle.y - height / 2) + fabs(growth)) / (width + height)

    @cfunc
    @nogil
    def is_buried(self, edge: EdgePtr, ink: Index) -> Flag:
        """Whether one of our edges lies in ink that runs out of sight, as a wall's does, or that a bold pen spread."""
        nearest = side_at(self.theirs, edge)
        if side_of(nearest) != ink:
            return False
        if nearest.distance < 4 * fabs(self.candidate.offset) + 2 * self.tolerance:
            return True
        ahead, behind = Ray(edge.x, edge.y, edge.ny, -edge.nx, INFINITY), Ray(edge.x, edge.y, -edge.ny, edge.nx, INFINITY)
        return self.theirs.shoot(ahead).edge < 0 or self.theirs.shoot(behind).edge < 0

    @cfunc
    @nogil
    def is_beyond(self, edge: EdgePtr) -> Flag:
        """Whether one of our edges lies on the image's frame, where a tight crop has lost it."""
        pose = self.candidate.pose
        x = pose.a * edge.x - pose.b * pose.flip * edge.y + pose.x
        y = pose.b * edge.x + pose.a * pose.flip * edge.y + pose.y
        width, height = self.aligner.sampler.sizes[self.image, 0], self.aligner.sampler.sizes[self.image, 1]
        return fabs(min(x, y, width - x, height - y)) < max(1.0, self.tolerance * scale_of(pose))

    @cfunc
    @nogil
    def color_gap(self, edge: EdgePtr, partner: Landing) -> Real:
        """From 0 to 1, between the paints on the same sides of two edges, seen on white."""
        swapped: Flag = partner.cosine * self.candidate.polarity < 0
        first = self.aligner.sampler.color_starts[self.image]
        paints, colors = self.theirs.items[partner.edge].paints, self.aligner.sampler.colors
        total: Real = 0
        for k in range(3):
            dark, light = level(self.colors, edge.paints[DARK], k), level(self.colors, edge.paints[LIGHT], k)
            their_dark = level(colors, first + paints[swapped], k)
            their_light = level(colors, first + paints[not swapped], k)
            total += (fabs(dark - their_dark) + fabs(light - their_light)) / 2
            total += fabs(dark * their_light - light * their_dark) / (max(dark, light) * max(their_dark, their_light))
        return total / 6

    @cfunc
    @nogil
    def choose_cover(self, evidence: EvidencePtr) -> Index:
        """The paint that may be lying over the rest: most of its border is missing from the image. Else -1."""
        cover: Index = -1
        for paint in range(self.missing.shape[0]):
            foreign: Flag = self.missing[paint] > 0.7 * self.bordering[paint] and self.bordering[paint] < 0.9
            if foreign and self.missing[paint] > evidence.cover:
                cover, evidence.cover = paint, self.missing[paint]
                evidence.cover_found = self.bordering[paint] - self.missing[paint]
        evidence.compact = self.compactness(cover) if cover >= 0 else 0
        return cover

    @cfunc
    @nogil
    def compactness(self, paint: Index) -> Real:
        """4 pi area / border², which is 1 for a disc. Where the frame cuts the region, its cut is not counted."""
        length = x = y = nx = ny = flux = 0.0
        for i in range(self.ours.items.shape[0]):
            edge = address(self.ours.items[i])
            if edge.paints[DARK] == paint or edge.paints[LIGHT] == paint:
                out = edge.length if edge.paints[DARK] == paint else -edge.length
                length, x, y = length + edge.length, x + edge.length * edge.x, y + edge.length * edge.y
                nx, ny, flux = nx + out * edge.nx, ny + out * edge.ny, flux + out * (edge.x * edge.nx + edge.y * edge.ny)
        return min(max(2 * M_PI * (flux - (x * nx + y * ny) / length) / length**2, 0), 1)

    @cfunc
    @nogil
    def look_for_theirs(self, evidence: EvidencePtr, cover: Index) -> Void:
        window, offset = self.template.window, -self.candidate.offset * self.candidate.polarity
        inside: Real = 0
        run = Run(0, 0, 0, 0)
        for i in range(self.theirs.items.shape[0]):
            edge = address(self.theirs.items[i])
            if not (window.left < edge.x < window.right and window.top < edge.y < window.bottom):
                continue
            inside += edge.length
            weight = edge.weight / self.template.weight
            partner = self.partner(edge, self.ours, offset, True)
            if partner.edge < 0 and offset != 0:
                partner = self.partner(edge, self.ours, -offset, True)
                partner.distance = partner.distance if partner.cosine < 0 else 2 * self.tolerance
            explained = weight * self.closeness(partner)
            evidence.explained += explained
            if explained > 0:
                evidence.stray += weight - explained
            elif cover >= 0 and self.paint_at(edge) == cover:
                evidence.hidden += weight
            elif self.is_hairline(edge) or self.runs_on(edge, window):
                evidence.clutter += weight
            else:
                evidence.stray += weight
                evidence.extra += self.extend(address(run), edge)
        whole = self.aligner.sampler.length(self.image) / scale_of(self.candidate.pose)
        evidence.elsewhere = max(0.0, 1 - inside / (whole + 1e-9))
        self.candidate.elsewhere = evidence.elsewhere

    @cfunc
    @nogil
    def paint_at(self, place: EdgePtr) -> Index:
        landing = side_at(self.ours, place)
        return self.ours.items[landing.edge].paints[side_of(landing)] if landing.edge >= 0 else -1

    @cfunc
    @nogil
    def is_hairline(self, edge: EdgePtr) -> Flag:
        """Whether the edge is one side of a stroke much thinner than the query's own."""
        width = min(HAIRLINE * self.template.ink_width, WIRE_WIDTH * self.template.radius)
        return self.theirs.across(edge, DARK, width).edge >= 0 or self.theirs.across(edge, LIGHT, width).edge >= 0

    @cfunc
    @nogil
    def runs_on(self, edge: EdgePtr, window: Window) -> Flag:
        """Whether the edge's line goes on outside the window, as a wire's or a wall's does."""
        margin = 0.5 * MARGIN * self.template.radius
        for sign in range(-1, 2, 2):
            dx, dy = sign * edge.ny, -sign * edge.nx
            x_exit = ((window.right - edge.x if dx > 0 else edge.x - window.left) + margin) / (fabs(dx) + 1e-9)
            y_exit = ((window.bottom - edge.y if dy > 0 else edge.y - window.top) + margin) / (fabs(dy) + 1e-9)
            way = min(x_exit, y_exit)
            there = Ray(edge.x + way * dx, edge.y + way * dy, edge.nx, edge.ny, 2 * self.tolerance + 0.02 * way)
            if fabs(self.theirs.nearest(there, True).cosine) > 0.997:
                return True
        return False
