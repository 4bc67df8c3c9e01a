"""A figure's outer boundary in any pose, as a bag of arcs: each arc's polynomial is looked up in a dictionary."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.features.boundary import boundaries, by_turning, rounded, widths
from lshsk.classification.features.dictionary import Matrix, learn_entries, nearest_entries
from lshsk.core.geometry.polygons import Points
from lshsk.core.sketch.figure import Figure

Contours = NDArray[np.complex64]
"""(readings, pairs, 2, POINTS). A reading is one choice of which paint is the ground."""

POINTS = 256
PLAIN, CLOSED, TURNING, WIDTHS = range(4)
BLOCKS = [*product((PLAIN, CLOSED, TURNING), (4, 8, 16, 32, 96)), *product((WIDTHS,), (4, 8, 16, 32))]
"""A pair of contours and half the length of an arc. Each block has a dictionary and a histogram."""
IS_SUPPLE = np.array([pair in (TURNING, WIDTHS) for pair, _ in BLOCKS])
"""These blocks forgive a longer or a bent limb. They also confuse more shapes, unless a label has several examples."""
MAX_SUPPLE_WEIGHT = 6
STUDIED = 1_000
"""So many examples fill the dictionaries. A few arcs from each of many serve better than all the arcs of a few."""
DEGREE = 7
ENTRIES = 1024
SPACING = 0.08
TOP = 5
POWER = 0.4
"""Shares are raised to this, so that a rare arc counts for nearly as much as a common one."""
PLACE_WEIGHT = 0.3
"""Where an arc lies from the centroid counts for less than its form."""
DEGREE_POWER = 1.75
"""Higher terms are smaller, so each is multiplied by its degree to this power."""


def contours_of(figure: Figure) -> Contours:
    return np.array([_contours(reading) for reading in figure.readings()], np.complex64)


def study(examples: Sequence[Contours], classes: NDArray[np.intp]) -> tuple[dict[str, Matrix], Matrix]:
    contours = np.concatenate(examples[:STUDIED])
    learned = {f"{pair}-{half}": learn_entries(_arcs(contours, pair, half), ENTRIES, SPACING) for pair, half in BLOCKS}
    each = len(classes) / len(np.unique(classes))
    weights = np.where(IS_SUPPLE, min((1 + each) / 2, MAX_SUPPLE_WEIGHT), 1)
    learned["shares"] = (weights / weights.sum()).astype(np.float32)
    return learned, np.array([encode(each, learned) for each in examples])


def encode(contours: Contours, learned: dict[str, Matrix]) -> Matrix:
    """A unit vector: how much each entry is used. A model with no `shares` gives each block the same."""
    shares = learned["shares"].tolist() if "shares" in learned else [1 / len(BLOCKS)] * len(BLOCKS)
    histograms = []
    for (pair, half), share in zip(BLOCKS, shares, strict=True):
        weights = nearest_entries(learned[f"{pair}-{half}"], _arcs(contours, pair, half), TOP)
        histogram = (weights @ (1 / (weights.sum(axis=0) + 1e-9))) ** POWER
        histograms.append(histogram * math.sqrt(share / (histogram @ histogram + 1e-9)))
    return np.concatenate(histograms)


def _contours(figure: Figure) -> list[tuple[Points, Points]]:
    plain, sealed, filled = boundaries(figure, POINTS)
    turning = by_turning(plain)
    return [
        (plain, rounded(plain)),
        (sealed, rounded(filled)),
        (turning, by_turning(sealed)),
        (widths(plain), widths(turning)),
    ]


def _arcs(contours: Contours, pair: int, half: int) -> Matrix:
    """A row of polynomial coefficients for each arc of a pair, and one for its mirror image."""
    spans = (np.arange(0, POINTS, 4 if half < 32 else 8)[:, None] + np.arange(-half, half + 1)) % POINTS
    c = contours[:, pair].reshape(-1, POINTS)[:, spans].reshape(-1, 2 * half + 1) @ _basis(half)
    degrees = np.arange(DEGREE + 1, dtype=np.float32)
    backward = 1 - 2 * (degrees % 2)
    if pair == WIDTHS:
        c *= (1 + degrees) / 2
        return np.vstack([c, c * backward])[:, :6].view(np.float32)
    c *= c[:, 1:2].conj() / (abs(c[:, 1:2]) + 1e-9)  # Now it runs to the right.
    form = c[:, 1:] * degrees[1:] ** DEGREE_POWER
    c[:, 1:] = form / (np.linalg.norm(form, axis=1, keepdims=True) + 1e-9)
    c[:, 0] *= PLACE_WEIGHT
    return np.vstack([c, -c.conj() * backward]).view(np.float32)


@cache
def _basis(half: int) -> NDArray[np.complex64]:
    """(points, degrees): orthogonal polynomials, scaled so that the first coefficient is the mean."""
    basis = np.linalg.qr(np.vander(np.linspace(-1, 1, 2 * half + 1), DEGREE + 1, increasing=True))[0]
    return np.asarray(basis * np.sign(basis[-1]) / np.sqrt(len(basis)), np.complex64)
