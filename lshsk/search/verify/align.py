# cython kernel
"""Lay an image over the query by iterated closest points: from the image's edges to the lines of the query's.

The image's points are taken about the overlap's center, in its radii, as a similarity lays them. A fit moves them by

    | 1 + GROWTH + STRETCH    SHEAR - TURN            SHIFT_X |
    | SHEAR + TURN            1 + GROWTH - STRETCH    SHIFT_Y |
    | TILT_X                  TILT_Y                  1       |

and then by an OFFSET along their normals, because one symbol is drawn with different pens. A model is a count of
terms: the first 5 make a similarity, 7 an affine map and 9 a perspective.
"""

import numpy as np
from cython import address, cclass, cfunc, declare, final, nogil, sizeof
from cython.cimports.libc.math import exp2, fabs, floor, hypot, log2, pow, sqrt
from cython.cimports.libc.string import memset
from cython.cimports.lshsk.core.geometry.curves import Point
from cython.cimports.lshsk.core.geometry.linear import solve
from cython.cimports.lshsk.core.geometry.projective import (
    Transform,
    TransformIn,
    affine,
    bounds_under,
    depth_in,
    determinant,
    grown,
    inverse,
    moved,
    product,
    similarity,
    stretch_of,
    tangent,
)
from cython.cimports.lshsk.core.types import Doubles, Flag, Index, Real, Single, Void
from cython.cimports.lshsk.search.describe.edges import Edges, Landing, Ray
from cython.cimports.lshsk.search.describe.sampling import Sampler
from cython.cimports.lshsk.search.types import RIM, EdgePtr
from cython.cimports.lshsk.search.verify.align import (
    AFFINE,
    GROWTH,
    OFFSET,
    PERSPECTIVE,
    SHEAR,
    SHIFT_X,
    SHIFT_Y,
    SIMILARITY,
    STRETCH,
    TILT_X,
    TILT_Y,
    TURN,
    UNKNOWNS,
    Fit,
    FitPtr,
)
from cython.cimports.lshsk.search.verify.overlap import overlap_of

# Tolerances in the overlap's units: a rough fit goes from the first to the second, a fine one on to the third.
WIDE = declare(Real, 0.15)
NEAR = declare(Real, 0.045)
CLOSE = declare(Real, 0.02)
MIN_TOLERANCE = declare(Real, 1)
"""In pixels of the coarser image."""
MAX_POINTS = declare(Real, 5)
"""Times as many as were asked for, where the image has more than the query in their overlap."""

RIDGES = declare(Doubles, np.array([0, 0, 0, 0.006, 0.03, 0.004, 0.004, 0.001, 0.001]))
"""What holds each term at zero, against the weight of all points. An offset could pass for growth, so is held most."""
DAMPING = declare(Real, 0.002)
"""Holds still what the outline leaves free, such as a circle's turn."""
MAX_OFFSET = declare(Real, 0.04)
MAX_STRETCH = declare(Real, 0.7)
"""A logarithm: about two to one."""
MAX_GROWTH = declare(Real, 0.4)
MAX_TILT = declare(Real, 0.4)
RESTART = declare(Real, 0.12)
"""The stretch, either way, from which a poor fit starts again."""
OTHER_WAY = declare(Real, 0.6)
"""An edge that faces the other way loses this share of the tolerance, and counts for this share of its length. A
recolored edge may, but so does the far side of a thin stroke."""
UNSURE_PULL = declare(Real, 0.05)
"""Of a rim, and of what lies outside the query's frame: enough to settle only what the outline leaves free."""
HOPELESS = declare(Real, 0.3)
FAIR_FIT = declare(Real, 0.8)
"""Shares of the part: under the first a fit is given up, and over the second it needs no other start."""
SETTLED = declare(Real, 0.1)
"""A tight fit whose step is under this share of the last tolerance goes straight to its last round."""
MIN_GAIN = declare(Real, 1.03)
"""A model must fit this many times as well as a plainer one."""


@cfunc
@nogil
def motion_of(fit: Fit) -> Transform:
    growth, turn, stretch, shear = 1 + fit.terms[GROWTH], fit.terms[TURN], fit.terms[STRETCH], fit.terms[SHEAR]
    motion = affine(
        growth + stretch, shear - turn, fit.terms[SHIFT_X], shear + turn, growth - stretch, fit.terms[SHIFT_Y]
    )
    motion.m[2][0], motion.m[2][1] = fit.terms[TILT_X], fit.terms[TILT_Y]
    return motion


@final
@cclass
class Aligner:
    """After `load`, the points are images.items[:count], `base` lays them, and `start` is the fit that was given.

    A fit's `share` is how much of the part it matches. Its `polarity` is 1, or -1 if dark and light are swapped, or 0
    while that is unknown; `agreement`, from -1 to 1, is what it seems to be. `tight` is the share of the match that is
    within a quarter of the tolerance.
    """

    def __init__(self, query: Sampler, images: Sampler, model: Index, levels: dict[float, Edges]) -> None:
        """`levels` keeps the query's edges, by their length, from one batch of images to the next."""
        self.query, self.images, self.model, self.levels = query, images, model, levels
        self.equations, self.sides = np.empty(UNKNOWNS * UNKNOWNS), np.empty(UNKNOWNS)

    @cfunc
    def load(self, image: Index, transform: Transform, points: Real, step: Real) -> object:
        """Take about so many `points` on the part, and the query's edges at about `step` units. False if too small."""
        self.overlap = overlap_of(self.query, self.images, image, transform)
        center, radius = self.overlap.center, self.overlap.radius
        if not radius > 3 * self.overlap.pixel:
            return False
        level = exp2(floor(log2(max(step * self.overlap.unit, 1.0))))
        if level not in self.levels:
            self.levels[level] = Edges(self.query.edges(0, level), level)
        self.fixed = self.levels[level]
        back = inverse(transform)
        laid = similarity(transform, moved(address(back), center.x, center.y))
        self.base = product(inverse(affine(radius, 0, center.x, 0, radius, center.y)), laid)
        deformation = product(transform, inverse(laid))
        start = declare(Fit)
        memset(address(start), 0, sizeof(Fit))
        self.start = start
        if self.model > SIMILARITY:
            self.start.terms[STRETCH], self.start.terms[SHEAR] = deformation.m[0][0] - 1, deformation.m[0][1]
        window = bounds_under(product(self.base, back), grown(self.overlap.window, WIDE * radius))
        spacing = self.overlap.length / points / radius
        self.images.load(image, self.base, window, min(spacing, WIDE * self.overlap.unit / radius))
        self.thin_out(spacing)
        return True

    @cfunc
    @nogil
    def thin_out(self, step: Real) -> Void:
        """Keep one point a `step`, with the weight of those before it: even the shortest curve has given one."""
        items = address(self.images.items[0])
        length: Real = 0
        weight: Real = 0
        for i in range(self.images.count):
            length += items[i].length
        step *= max(1.0, length * self.overlap.radius / (MAX_POINTS * self.overlap.length))
        self.count, length = 0, step / 2
        for i in range(self.images.count):
            length, weight = length + items[i].length, weight + items[i].weight
            if length >= step:
                items[self.count] = items[i]
                items[self.count].weight, length, weight = weight, length - step, 0
                self.count += 1

    @cfunc
    @nogil
    def rough(self, fit: Fit) -> Fit:
        return self.converged(fit, min(self.model, AFFINE), WIDE, NEAR, 5)

    @cfunc
    @nogil
    def restarted(self) -> Fit:
        """Votes are for similarities, and may be right only at one end of a stretched mark."""
        best = self.converged(self.start, min(self.model, AFFINE), NEAR, NEAR, 2)
        for way in range(4 if self.model > SIMILARITY else 0):
            if best.share < FAIR_FIT:
                fit = self.start
                fit.terms[STRETCH + way // 2] += RESTART if way % 2 else -RESTART
                fit = self.rough(fit)
                best = fit if fit.share > MIN_GAIN * best.share else best
        return best

    @cfunc
    @nogil
    def fine(self, polarity: Real) -> Fit:
        """The plainest model that fits about as well as any, in the likelier `polarity` unless the other is better."""
        self.start.polarity = polarity
        best = self.polished(self.start, min(self.model, AFFINE))
        if best.share < FAIR_FIT:
            self.start.polarity = -polarity
            other = self.polished(self.start, min(self.model, AFFINE))
            best = other if other.share > best.share else best
        if self.model == PERSPECTIVE and best.share * MIN_GAIN * MIN_GAIN < 1:
            other = self.converged(best, PERSPECTIVE, 2 * NEAR, CLOSE, 6)
            if other.share > best.share * MIN_GAIN * MIN_GAIN:
                return other
        if self.model > SIMILARITY and hypot(best.terms[STRETCH], best.terms[SHEAR]) < RESTART:
            other = best
            other.terms[STRETCH] = other.terms[SHEAR] = 0
            other = self.polished(other, SIMILARITY)
            best = other if other.share * MIN_GAIN > best.share else best
        return best

    @cfunc
    @nogil
    def polished(self, fit: Fit, model: Index) -> Fit:
        return self.converged(fit, model, NEAR + MAX_OFFSET, CLOSE, 5)

    @cfunc
    @nogil
    def converged(self, fit: Fit, model: Index, start: Real, end: Real, rounds: Index) -> Fit:
        """Move while the tolerance shrinks. The share is 0 if the fit was given up."""
        done: Index = 0
        while done < rounds:
            progress = done / (rounds - 1.0)
            tolerance = self.overlap.unit * start * pow(end / start, progress)
            self.pull(address(fit), model, max(tolerance, MIN_TOLERANCE * self.overlap.pixel * (2 - progress)))
            if fit.share < (HOPELESS if 0 < done < rounds - 1 else 1e-9) or not self.step(address(fit), model):
                fit.share = 0
                break
            stride: Real = 0
            for j in range(model):
                stride = max(stride, fabs(self.sides[j]) * self.overlap.radius)
            is_settled: Flag = stride < SETTLED * end * self.overlap.unit and fit.share * fit.tight > HOPELESS
            done = max(done + 1, rounds - 1 if is_settled else 0)
        return fit

    @cfunc
    @nogil
    def partner(self, motion: TransformIn, edge: EdgePtr, fit: FitPtr, tolerance: Real) -> Landing:
        at = self.at = moved(motion, edge.x, edge.y)
        radius, sign = self.overlap.radius, -1.0 if fit.polarity < 0 else 1.0
        nx = motion.m[1][1] * edge.nx - motion.m[1][0] * edge.ny
        ny = motion.m[0][0] * edge.ny - motion.m[0][1] * edge.nx
        sign /= sqrt(nx * nx + ny * ny)
        nx, ny = sign * nx, sign * ny
        x = self.overlap.center.x + radius * (at.x - fit.terms[OFFSET] * nx)
        y = self.overlap.center.y + radius * (at.y - fit.terms[OFFSET] * ny)
        return self.fixed.nearest(Ray(x, y, nx, ny, tolerance), OTHER_WAY * tolerance * fabs(fit.polarity))

    @cfunc
    @nogil
    def pull(self, fit: FitPtr, model: Index, tolerance: Real) -> Void:
        """Sum the normal equations for the residuals (p - q) · n - offset, and the share that matched."""
        motion, center, radius = motion_of(fit[0]), self.overlap.center, self.overlap.radius
        row = declare(Single[12])
        sums = declare(Single[108])
        frame = self.query.frame(0)
        matched: Real = 0
        rim: Real = 0
        memset(row, 0, sizeof(row))
        memset(sums, 0, sizeof(sums))
        fit.agreement = fit.tight = 0
        for i in range(self.count):
            edge = address(self.images.items[i])
            partner = self.partner(address(motion), edge, fit, tolerance)
            if partner.edge < 0:
                continue
            own, at = address(self.fixed.items[partner.edge]), self.at
            place = Point(center.x + radius * at.x, center.y + radius * at.y)
            gap = ((place.x - own.x) * own.nx + (place.y - own.y) * own.ny) / radius - fit.terms[OFFSET]
            weight = edge.weight * max(0.0, 1 - (gap * radius / tolerance) ** 2)
            matched += weight * (OTHER_WAY if fit.polarity and partner.cosine < 0 else 1)
            fit.agreement += weight * partner.cosine
            fit.tight += weight * (4 * fabs(gap) * radius < tolerance)
            rim += edge.weight if (own.path if self.overlap.query_is_part else edge.path) == RIM else 0
            if own.path == RIM or edge.path == RIM or depth_in(frame, place) < 0:
                weight *= UNSURE_PULL
            u, v, nx, ny, outward = edge.x, edge.y, own.nx, own.ny, own.nx * at.x + own.ny * at.y
            row[SHIFT_X], row[SHIFT_Y], row[OFFSET] = nx, ny, -1
            row[GROWTH], row[TURN] = nx * u + ny * v, ny * u - nx * v
            row[STRETCH], row[SHEAR] = nx * u - ny * v, nx * v + ny * u
            row[TILT_X], row[TILT_Y] = -outward * u, -outward * v
            row[UNKNOWNS] = -gap
            for j in range(model):
                weighted: Single = weight * row[j]
                for k in range(12):  # Whole vector registers.
                    sums[12 * j + k] += weighted * row[k]
        for j in range(model):
            self.sides[j] = sums[12 * j + UNKNOWNS]
            for k in range(model):
                self.equations[j * UNKNOWNS + k] = sums[12 * j + k]
        fit.agreement, fit.tight = fit.agreement / (matched + 1e-9), fit.tight / (matched + 1e-9)
        # An image that grows has more outline, but the query's stays as it is.
        growth = sqrt(fabs(determinant(motion))) if self.overlap.query_is_part else 1
        fit.share = matched / (self.overlap.length / (radius * growth) + rim)

    @cfunc
    @nogil
    def step(self, fit: FitPtr, model: Index) -> Flag:
        """Solve the equations and take the step. False if it leads to no likeness that a person would see."""
        total = self.equations[OFFSET * UNKNOWNS + OFFSET]
        for j in range(model):
            ridge = 1e6 if j == OFFSET and not fit.polarity else RIDGES[j]
            self.equations[j * UNKNOWNS + j] += (DAMPING + ridge) * total
            self.sides[j] -= ridge * total * fit.terms[j]
        if not solve(address(self.equations[0]), UNKNOWNS, address(self.sides[0]), model):
            return False
        for j in range(model):
            fit.terms[j] += self.sides[j]
        most = MAX_OFFSET * self.overlap.unit / self.overlap.radius
        fit.terms[OFFSET] = min(max(fit.terms[OFFSET], -most), most)
        return (
            fabs(fit.terms[GROWTH]) < MAX_GROWTH
            and stretch_of(motion_of(fit[0])) < MAX_STRETCH
            and hypot(fit.terms[TILT_X], fit.terms[TILT_Y]) < MAX_TILT
        )

    @cfunc
    @nogil
    def whole_length(self) -> Real:
        """Of the longer outline, around the overlap."""
        if not self.overlap.query_is_part:
            return 1e-9 + self.fixed.weight_in(grown(self.overlap.window, NEAR * self.overlap.radius))
        total: Real = 1e-9
        for i in range(self.count):
            total += self.images.items[i].weight * self.overlap.radius
        return total

    @cfunc
    @nogil
    def transform_of(self, fit: Fit) -> Transform:
        """From the image's pixels to the query's."""
        center, radius = self.overlap.center, self.overlap.radius
        return product(affine(radius, 0, center.x, 0, radius, center.y), product(motion_of(fit), self.base))

    @cfunc
    @nogil
    def affine_of(self, fit: Fit) -> Transform:
        back = inverse(self.base)
        return tangent(self.transform_of(fit), moved(address(back), 0, 0))
