# cython kernel
"""The one verifier: it lays candidates over a query, and measures how the two agree."""

from enum import IntEnum

import numpy as np
from cython import address, cclass, cfunc, declare, final
from cython.cimports.libc.math import fabs, hypot, log
from cython.cimports.lshsk.core.geometry.projective import (
    Transform,
    bounds_under,
    determinant,
    inverse,
    stretch_of,
    turn_of,
)
from cython.cimports.lshsk.core.types import Index, Real
from cython.cimports.lshsk.search.describe.sampling import Sampler
from cython.cimports.lshsk.search.types import CandidatePtr, Candidates, Evidences, Glances
from cython.cimports.lshsk.search.verify.align import OFFSET, TILT_X, TILT_Y, Aligner, Alignment, Fit, FitPtr
from cython.cimports.lshsk.search.verify.compare import Comparison
from cython.cimports.lshsk.search.verify.overlap import box_to_box, overlap_of, reframing_of
from cython.cimports.lshsk.search.verify.spans import SpanWriter
from cython.cimports.lshsk.search.verify.symmetry import plainest

from lshsk.core.arrays import copy_of
from lshsk.search.describe.edge_map import EdgeMap
from lshsk.search.library import Outlines
from lshsk.search.records import EVIDENCE, GLANCE, Records

ROUGH_POINTS = declare(Real, 40)
FINE_POINTS = declare(Real, 120)
"""On the part's outline."""
ROUGH_STEP = declare(Real, 0.16)
FINE_STEP = declare(Real, 0.08)
"""The most that the query's edges are long, in the overlap's units."""
GOOD_FIT = declare(Real, 0.92)
"""Long parallel edges hold a fit with a smaller share in place, though their ends do not meet."""


class Model(IntEnum):
    """The most freedom that an alignment may take. It takes no more than the outlines ask for."""

    SIMILARITY = 5
    AFFINE = 7
    PERSPECTIVE = 9


@final
@cclass
class Verifier:
    """Of one query, which may be a mark or a scene. A candidate's `image` is its number in `images`."""

    query: Sampler
    model: Index
    levels: dict[float, object]

    def __init__(self, query: Outlines, model: Model = Model.PERSPECTIVE) -> None:
        self.query, self.model, self.levels = Sampler(query), model, {}

    def align(self, images: Sampler, candidates: Candidates, variant: EdgeMap, most_votes: Real) -> Records:
        """A GLANCE at each candidate, which is also laid roughly.

        `variant` is the part of the query that brought them, and `most_votes` what the first of all its candidates has.
        """
        aligner: Aligner = Aligner(self.query, images, self.model, self.levels)
        glances = np.zeros(candidates.shape[0], GLANCE)
        expected: Real = min(self.query.summaries[0].length, variant.length)
        glances["clutter"], glances["kept"] = variant.is_cluttered, log(expected / self.query.summaries[0].length)
        out: Glances = glances
        fit = declare(Fit)
        for i in range(candidates.shape[0]):
            candidate, glance = address(candidates[i]), address(out[i])
            if not self.lay(aligner, candidate, address(fit)):
                continue
            overlap = overlap_of(self.query, images, candidate.image, candidate.transform)
            glance.part = min(fit.share, 1.0)
            glance.whole = min(fit.share * overlap.length / aligner.whole_length(), 1.0)
            glance.extent = log(overlap.length / expected)
            glance.asked, glance.pixels = overlap.query_is_part, log(overlap.radius / overlap.pixel + 1e-3)
            glance.length = log(overlap.length / (overlap.radius + overlap.pixel))
            glance.steady, glance.tight = fabs(fit.agreement), fit.tight
            glance.reframing = reframing_of(self.query, images, candidate.image, candidate.transform)
            glance.votes = log(candidate.votes + 1e-3)
            glance.lead = glance.votes - log(most_votes + 1e-3)
            glance.turn, glance.stretch = turn_of(candidate.transform), stretch_of(candidate.transform)
        return glances

    @cfunc
    def lay(self, aligner: Aligner, candidate: CandidatePtr, fit: FitPtr) -> object:
        """Improve its `transform` roughly, and set its `share` and boxes. False if the two hardly overlap."""
        candidate.share = 0
        if not aligner.load(candidate.image, candidate.transform, ROUGH_POINTS, ROUGH_STEP):
            return False
        fit[0] = aligner.rough(aligner.start)
        if fit.share:
            candidate.transform = aligner.affine_of(fit[0])
        overlap = overlap_of(self.query, aligner.images, candidate.image, candidate.transform)
        candidate.share, candidate.query_box = max(fit.share, 1e-3) * (overlap.radius > 0), overlap.window
        candidate.box = bounds_under(inverse(candidate.transform), overlap.window)
        return True

    def measure(self, images: Sampler, candidates: Candidates) -> tuple[Records, Records]:
        """The EVIDENCE for each aligned candidate, and the SPANs of all. Transforms are made exact, and boxes set."""
        aligner: Aligner = Aligner(self.query, images, self.model, self.levels)
        comparison: Comparison = Comparison(self.query, images)
        spans: SpanWriter = SpanWriter(comparison)
        evidence = np.zeros(candidates.shape[0], EVIDENCE)
        out: Evidences = evidence
        for i in range(candidates.shape[0]):
            candidate = address(candidates[i])
            if not aligner.load(candidate.image, candidate.transform, ROUGH_POINTS, ROUGH_STEP):
                continue
            fit: Fit = aligner.restarted()
            rough: Transform = aligner.affine_of(fit)
            boxed = box_to_box(self.query, images, candidate.image, rough if fit.share else candidate.transform)
            if fit.share < GOOD_FIT and self.model > Model.SIMILARITY and determinant(boxed):
                other: Fit = fit
                if aligner.load(candidate.image, boxed, ROUGH_POINTS, ROUGH_STEP):
                    other = aligner.rough(aligner.start)
                if other.share > fit.share:
                    fit, rough = other, aligner.affine_of(other)
            if fit.share and aligner.load(candidate.image, rough, FINE_POINTS, FINE_STEP):
                fit = aligner.fine(1 if fit.agreement >= 0 else -1)
            alignment = Alignment(candidate.transform, 0, 1, 0)
            if fit.share and fit.polarity:
                offset, tilt = fit.terms[OFFSET] * aligner.overlap.radius, hypot(fit.terms[TILT_X], fit.terms[TILT_Y])
                alignment = Alignment(aligner.transform_of(fit), offset, fit.polarity, tilt)
                candidate.transform = aligner.affine_of(fit)
            if comparison.measure(candidate, alignment, address(out[i])):
                spans.write(address(out[i].part), address(out[i].whole))
        return evidence, spans.written()

    def plainer(self, images: Sampler, candidates: Records) -> Records:
        """Less mirrored or less turned poses for those candidates whose symmetry seems to allow one."""
        aligner: Aligner = Aligner(self.query, images, self.model, self.levels)
        others = copy_of(candidates)
        fit = declare(Fit)
        items: Candidates = others
        for i in range(items.shape[0]):
            other = address(items[i])
            old, other.share = other.transform, 0
            if aligner.load(other.image, old, FINE_POINTS, ROUGH_STEP):
                other.transform = plainest(aligner, old)
                if other.transform.m[0][1] != old.m[0][1] or other.transform.m[0][0] != old.m[0][0]:
                    self.lay(aligner, other, address(fit))
        return others.compress(others["share"] > 0)
