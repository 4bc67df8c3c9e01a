"""Polynomials, always as coefficients on 1, u, v, u², uv, v², u³, ... and likewise in more variables than two."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@cache
def exponents(degree: int, variables: int = 2) -> tuple[tuple[int, ...], ...]:
    """The power of each variable in each term."""
    every = product(range(degree, -1, -1), repeat=variables)
    return tuple(sorted((powers for powers in every if sum(powers) <= degree), key=sum))


@cache
def degree_of(terms: int, variables: int = 2) -> int:
    """The degree of a polynomial with this many coefficients."""
    return next(degree for degree in range(terms) if math.comb(degree + variables, variables) >= terms)


def monomials(u: ArrayLike, v: ArrayLike, degree: int) -> NDArray[np.float64]:
    """(..., terms): every term at the points (u, v), which broadcast against each other."""
    across, down = np.broadcast_arrays(np.asarray(u, float), np.asarray(v, float))
    return np.stack([across**i * down**j for i, j in exponents(degree)], axis=-1)


def evaluate(coefficients: Sequence[float] | NDArray[Any], *variables: Any) -> Any:
    """The polynomial at points whose coordinates broadcast against each other.

    Horner's rule is quick on an open grid, and unlike a matrix product it rounds alike on every processor.
    """
    degree = degree_of(len(coefficients), len(variables))
    return _horner(_nested_terms(degree, len(variables), ()), coefficients, variables)


def _horner(terms: Any, coefficients: Any, variables: Sequence[Any]) -> Any:
    if not variables:
        return coefficients[terms]
    total = _horner(terms[0], coefficients, variables[:-1])
    for lower in terms[1:]:
        total = total * variables[-1] + _horner(lower, coefficients, variables[:-1])
    return total


@cache
def _nested_terms(degree: int, variables: int, last: tuple[int, ...]) -> Any:
    """The numbers of the terms whose powers end in `last`, nested by falling power of each variable before those."""
    if len(last) == variables:
        return exponents(degree, variables).index(last)
    return [_nested_terms(degree, variables, (power, *last)) for power in range(degree - sum(last), -1, -1)]


def pixel_centers(count: int, start: float = -1.0, stop: float = 1.0) -> NDArray[np.float64]:
    """The middles of `count` equal steps from `start` to `stop`."""
    return start + (np.arange(count, dtype=np.float64) + 0.5) * (stop - start) / count


def orthonormal_basis(side: int, degree: int) -> NDArray[np.float64]:
    """(terms, side, side): the monomials made orthonormal over the pixels of a square tile, in their own order."""
    centers = pixel_centers(side)
    basis, triangle = np.linalg.qr(monomials(centers, centers[:, None], degree).reshape(side * side, -1))
    signed: NDArray[np.float64] = basis * np.sign(triangle.diagonal())
    return signed.T.reshape(-1, side, side)
