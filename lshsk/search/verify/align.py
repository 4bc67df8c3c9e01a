# cython kernel
"""Refine a candidate's pose by iterated closest points, from the image's edges to the lines of the query's.

There are five unknowns: the similarity's four, and an offset of every edge along its normal, because the same symbol
is drawn with different pens.
"""

import numpy as np
from cython import address, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import fabs, pow
from cython.cimports.lshsk.core.types import Index, Real, Void
from cython.cimports.lshsk.search.describe.edges import PARALLEL
from cython.cimports.lshsk.search.describe.sampling import Sampler
from cython.cimports.lshsk.search.poses import compose, invert, scale_of
from cython.cimports.lshsk.search.types import CandidatePtr, Candidates, ConstLongs, Pose, Window
from cython.cimports.lshsk.search.verify.template import Template, facing_of

from lshsk.search.records import EDGE

ROUGH_EDGES = declare(Real, 110)
FINE_EDGES = declare(Real, 350)
"""About how many of the image's edges fall on the query's outline: for all candidates, and for the finalists."""
OFFSET_RIDGE = declare(Real, 0.02)
LINE_WIDTH = declare(Real, 0.08)
"""Ink wider than this share of the radius is a solid, whose offset is held harder: it could pass for a scale."""
DAMPING = declare(Real, 1e-3)
"""Holds still what the outline leaves free, such as a circle's turn."""
CLEAR_FIT = declare(Real, 0.9)
HOPELESS = declare(Real, 0.3)
"""A candidate that matches less of the query than this is given up."""


@final
@cclass
class Aligner:
    """Lays the images of `sampler` over `template`. `edges` holds one of them, and `motion` its correction so far."""

    def __init__(self, template: Template, sampler: Sampler) -> None:
        self.template, self.sampler = template, sampler
        room = 8 * template.edges.items.shape[0] + 4000
        self.edges, self.facings = np.empty(room, EDGE), np.empty(room, np.int32)
        self.equations = np.empty((5, 6))

    def align(self, candidates: Candidates, images: ConstLongs) -> None:
        """Improve each candidate roughly, in place. `images` are their numbers in the sampler."""
        with nogil:
            for i in range(candidates.shape[0]):
                self.rough(images[i], address(candidates[i]))

    @cfunc
    @nogil
    def rough(self, image: Index, candidate: CandidatePtr) -> Void:
        """Only thin strokes tell which way dark and light lie, so only they need a second, inverted try."""
        pose, reach = candidate.pose, self.template.reach
        self.load(image, pose, min(self.template.length / ROUGH_EDGES, 8 * self.template.step), reach)
        candidate.share = 0
        for inverted in range(1 + self.template.has_thin_strokes):
            self.motion, self.offset, self.polarity = Pose(1, 0, 0, 0, 1), 0, 1 - 2 * inverted
            share = self.converge(reach, 2.5 * self.tolerance(image, pose), 6)
            if share > 1.02 * candidate.share:
                candidate.pose = compose(pose, invert(self.motion))
                candidate.offset, candidate.polarity, candidate.share = self.offset, self.polarity, share
            if share > CLEAR_FIT:
                return

    @cfunc
    @nogil
    def polish(self, image: Index, candidate: CandidatePtr) -> Void:
        pose, reach = candidate.pose, self.template.reach
        self.load(image, pose, min(self.template.length / FINE_EDGES, 3 * self.template.step), reach / 2)
        self.offset, self.polarity = candidate.offset, candidate.polarity
        tolerance = self.tolerance(image, pose)
        self.converge(max(reach / 2, 3 * tolerance), 2 * tolerance, 5)
        candidate.pose, candidate.offset = compose(pose, invert(self.motion)), self.offset

    @cfunc
    @nogil
    def tolerance(self, image: Index, pose: Pose) -> Real:
        return self.template.tolerance(self.sampler.precisions[image], 1 / scale_of(pose))

    @cfunc
    @nogil
    def load(self, image: Index, pose: Pose, step: Real, margin: Real) -> Void:
        window = self.template.window
        window = Window(window.left - margin, window.top - margin, window.right + margin, window.bottom + margin)
        self.count = self.sampler.sample(image, invert(pose), window, step, self.edges)
        self.motion = Pose(1, 0, 0, 0, 1)
        for i in range(self.count):
            self.facings[i] = facing_of(self.edges[i].nx, self.edges[i].ny)

    @cfunc
    @nogil
    def converge(self, start: Real, end: Real, rounds: Index) -> Real:
        """Move while the tolerance shrinks. Returns about what share of the query was matched at the end."""
        tolerance = max(start, end)
        shrink = pow(end / tolerance, 1.0 / (rounds - 1))
        share: Real = 0
        for done in range(rounds):
            share = self.pull(tolerance) / self.template.length
            if not share > (HOPELESS if done else 0):
                return 0
            self.move()
            tolerance *= shrink
        return share

    @cfunc
    @nogil
    def pull(self, tolerance: Real) -> Real:
        """Sum the normal equations for the residuals (p - q) · n - offset. Returns the length that matched."""
        motion, inverse_radius = self.motion, 1 / self.template.radius
        turn_a, turn_b = motion.a / scale_of(motion), motion.b / scale_of(motion)
        half_turn: Index = 4 if self.polarity < 0 else 0
        row = declare(Real[6])
        sums = declare(Real[30])
        for j in range(5):
            for k in range(6):
                sums[6 * j + k] = 0
        for i in range(self.count):
            edge = address(self.edges[i])
            x = motion.a * edge.x - motion.b * edge.y + motion.x
            y = motion.b * edge.x + motion.a * edge.y + motion.y
            nearest = self.template.lookup(x, y, self.facings[i] ^ half_turn)
            if nearest < 0:
                continue
            own = address(self.template.edges.items[nearest])
            gap = (x - own.x) * own.nx + (y - own.y) * own.ny - self.offset
            beside = fabs((x - own.x) * own.ny - (y - own.y) * own.nx)
            cosine = (turn_a * edge.nx - turn_b * edge.ny) * own.nx + (turn_b * edge.nx + turn_a * edge.ny) * own.ny
            if fabs(gap) < tolerance and fabs(cosine) > PARALLEL and beside < tolerance + self.template.cell:
                weight = edge.length * (1 - (gap / tolerance) ** 2)
                u, v = x * inverse_radius, y * inverse_radius
                row[0], row[1] = own.nx * u + own.ny * v, own.ny * u - own.nx * v
                row[2], row[3], row[4], row[5] = own.nx, own.ny, -1, -gap
                for j in range(5):
                    for k in range(j, 6):
                        sums[6 * j + k] += weight * row[j] * row[k]
        for j in range(5):
            for k in range(6):
                self.equations[j, k] = sums[6 * min(j, k) + max(j, k)]
        return self.equations[4, 4] * scale_of(motion)

    @cfunc
    @nogil
    def move(self) -> Void:
        """Solve the equations by Gauss-Jordan elimination, and take the step."""
        total = self.equations[4, 4]
        for j in range(4):
            self.equations[j, j] += DAMPING * total
        thickness = self.template.ink_width / (LINE_WIDTH * self.template.radius)
        ridge = OFFSET_RIDGE * total * min(max(1.0, thickness * thickness), 10.0)
        self.equations[4, 4] += ridge
        self.equations[4, 5] -= ridge * self.offset
        for j in range(5):
            for k in range(5, j - 1, -1):
                self.equations[j, k] /= self.equations[j, j]
            for other in range(5):
                for k in range(5, j - 1, -1):
                    self.equations[other, k] -= self.equations[other, j] * self.equations[j, k] * (other != j)
        radius, least, most = self.template.radius, self.template.least_offset, self.template.most_offset
        grow, turn = self.equations[0, 5] / radius, self.equations[1, 5] / radius
        step = Pose(1 + grow, turn, self.equations[2, 5], self.equations[3, 5], 1)
        self.motion = compose(step, self.motion)
        self.offset = min(max(self.offset + self.equations[4, 5], least), most)
