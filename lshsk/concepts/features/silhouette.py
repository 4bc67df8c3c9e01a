"""A figure's outer boundary in any pose, as a bag of arcs: each arc's polynomial is looked up in a dictionary."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from lshsk.concepts.features.boundary import boundaries, by_turning, rounded
from lshsk.concepts.features.dictionary import Matrix, learn_entries, nearest_entries
from lshsk.concepts.figure import Figure
from lshsk.core.regions import Points

Contours = NDArray[np.complex64]
"""(readings, GROUPS, 2, POINTS). A reading is one choice of which paint is the ground."""

POINTS = 256
GROUPS = 3
HALF_LENGTHS = (4, 8, 16, 32, 96)
DEGREE = 7
ENTRIES = 1024
SPACING = 0.08
TOP = 5
POWER = 0.4
"""Shares are raised to this, so that a rare arc counts for nearly as much as a common one."""
BLOCKS = list(product(range(GROUPS), HALF_LENGTHS))
"""Each has a dictionary and a histogram."""


def contours_of(figure: Figure) -> Contours:
    return np.array([_contours(reading) for reading in figure.readings()], np.complex64)


def learn_arcs(examples: Sequence[Contours]) -> dict[str, Matrix]:
    contours = np.concatenate(examples[:: len(examples) // 150 + 1])
    return {
        f"{group}-{half}": learn_entries(_arcs(contours[:, group], half), ENTRIES, SPACING) for group, half in BLOCKS
    }


def encode_arcs(contours: Contours, learned: dict[str, Matrix]) -> Matrix:
    """A unit vector: how much each entry is used."""
    histograms = []
    for group, half in BLOCKS:
        weights = nearest_entries(learned[f"{group}-{half}"], _arcs(contours[:, group], half), TOP)
        histogram = (weights @ (1 / (weights.sum(axis=0) + 1e-9))) ** POWER
        histograms.append(histogram / math.sqrt(len(BLOCKS) * (histogram @ histogram) + 1e-9))
    return np.concatenate(histograms)


def _contours(figure: Figure) -> list[tuple[Points, Points]]:
    """The boundary; the same with cracks and bays closed; and both again with more of their points in the bends."""
    plain, sealed, filled = boundaries(figure, POINTS)
    return [(plain, rounded(plain)), (sealed, rounded(filled)), (by_turning(plain), by_turning(sealed))]


def _arcs(contours: Contours, half: int) -> Matrix:
    """(arcs, 2 DEGREE + 1), mirror images included: each arc's coefficients, turned so that it runs to the right."""
    spans = (np.arange(0, POINTS, 4 if half < 32 else 8)[:, None] + np.arange(-half, half + 1)) % POINTS
    c = contours.reshape(-1, POINTS)[:, spans] @ _basis(half)
    c *= c[..., 1:2].conj() / (abs(c[..., 1:2]) + 1e-9)
    form = c[..., 1:] * np.arange(1, DEGREE + 1, dtype=np.float32) ** 1.75
    c[..., 1:] = form / (np.linalg.norm(form, axis=-1, keepdims=True) + 1e-9)
    c[..., 0] *= 0.3  # Where the arc lies from the centroid counts for less than its form.
    mirrored = c.conj() * -((-1) ** np.arange(DEGREE + 1)).astype(np.float32)
    c = np.concatenate([c, mirrored], axis=1).reshape(-1, DEGREE + 1)
    return np.hstack([c.real, c.imag[:, :1], c.imag[:, 2:]])


@cache
def _basis(half: int) -> NDArray[np.complex64]:
    """(points, degrees): orthogonal polynomials, scaled so that the first coefficient is the mean."""
    basis = np.linalg.qr(np.vander(np.linspace(-1, 1, 2 * half + 1), DEGREE + 1, increasing=True))[0]
    return np.asarray(basis * np.sign(basis[-1]) / np.sqrt(len(basis)), np.complex64)
