"""Stable sketches (Appendix D): any patch of one function or one curve gives the same few numbers.

Points are (count, xy) in one frame for the whole image, best scaled to about -1 to 1. The smaller the patch and the
higher the degree, the more the samples' noise is magnified.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lshsk.core.geometry.implicit import Taubin
from lshsk.core.polynomials import exponents, monomials
from lshsk.errors import InputError

MAX_DEGREE = 8
TAYLOR_TERMS = 12

Floats = NDArray[np.float64]


def polynomial_sketch(points: ArrayLike, values: ArrayLike, degree: int) -> Floats:
    """Claim D.1: with the polynomial kernel, the sketch is the coefficients on 1, x, y, x², xy, y², ..."""
    x, y = np.asarray(points, float).T
    return _least_squares(monomials(x, y, degree), values)


def boundary_sketch(points: ArrayLike, degree: int = 2) -> Floats:
    """The polynomial that is zero on a curve, from points on any part of it: a unit vector in the same order.

    The sign is the one that makes it negative at the points' centroid: inside, for an ellipse.
    """
    x, y = np.asarray(points, float).T
    _require(len(exponents(degree)) - 1, len(x))
    fit = Taubin(x + 1j * y, np.ones(len(x)), degree)
    if fit.is_ambiguous:
        raise InputError(f"these points lie on a curve of degree below {degree}: use that degree")
    sketch = fit.best()
    inside = monomials(x.mean(), y.mean(), degree) @ sketch if degree > 1 else sketch[0]
    return np.asarray(sketch / math.copysign(np.linalg.norm(sketch), -inside))


def lowpass_kernel(positions: ArrayLike, order: int) -> Floats:
    """Claim D.2: the weight cos^2l(π(x - b)) of each position x in each of 2l + 1 evenly spaced buckets b.

    Positions are (count,) or (count, dimensions), with period 1; buckets form a grid in as many dimensions. Their
    weights span exactly the frequencies from -l to l, where l is `order`.
    """
    centers = np.arange(2 * order + 1) / (2 * order + 1)
    points = np.asarray(positions, float)
    weights = np.ones((len(points), 1))
    for axis in points.reshape(len(points), -1).T:
        along = np.cos(np.pi * (axis[:, None] - centers)) ** (2 * order)
        weights = (weights[:, :, None] * along[:, None, :]).reshape(len(points), -1)
    return weights


def lowpass_sketch(positions: ArrayLike, values: ArrayLike, order: int) -> Floats:
    """The bucket values z for which `lowpass_kernel(positions, order) @ z` is nearest to the values."""
    return _least_squares(lowpass_kernel(positions, order), values)


def taylor_sketch(xs: ArrayLike, ys: ArrayLike, noise: float, bound: float = 1.0) -> Floats:
    """Claim D.3: the derivatives at 1/2 of a boundary y = f(x) on [0, 1], from samples with errors of about `noise`.

    `bound` is about the size of f's derivatives. Weighing the one against the other leaves out the terms that the
    samples cannot tell, so there is no degree to choose.
    """
    if not (noise > 0 and bound > 0):
        raise InputError("the noise and the bound on the derivatives must be above 0")
    prior = noise / bound * np.eye(TAYLOR_TERMS)
    return _least_squares(np.vstack([_taylor_terms(xs), prior]), np.pad(np.asarray(ys, float), (0, TAYLOR_TERMS)))


def extrapolate(sketch: Floats, xs: ArrayLike) -> Floats:
    """The boundary that a Taylor sketch stands for, anywhere in [0, 1]."""
    return _taylor_terms(xs) @ sketch


def _taylor_terms(xs: ArrayLike) -> Floats:
    factorials = np.array([math.factorial(power) for power in range(TAYLOR_TERMS)], float)
    return np.asarray(np.vander(np.asarray(xs, float) - 0.5, TAYLOR_TERMS, increasing=True) / factorials, float)


def _least_squares(terms: Floats, values: ArrayLike) -> Floats:
    _require(terms.shape[1], len(terms))
    return np.asarray(np.linalg.lstsq(terms, np.asarray(values, float))[0], float)


def _require(needed: int, given: int) -> None:
    if given < needed:
        raise InputError(f"this sketch needs at least {needed} samples, not {given}")
