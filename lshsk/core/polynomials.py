"""Polynomials in two variables, always as coefficients on 1, u, v, u², uv, v², u³, ..."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray


def exponents(degree: int) -> list[tuple[int, int]]:
    """The powers of u and v in each term."""
    return [(total - power, power) for total in range(degree + 1) for power in range(total + 1)]


def degree_of(terms: int) -> int:
    """The degree of a polynomial with this many coefficients."""
    return (math.isqrt(8 * terms + 1) - 3) // 2


def monomials(u: ArrayLike, v: ArrayLike, degree: int) -> NDArray[np.float64]:
    """(..., terms): every term at the points (u, v), which broadcast against each other."""
    across, down = np.broadcast_arrays(np.asarray(u, float), np.asarray(v, float))
    return np.stack([across**i * down**j for i, j in exponents(degree)], axis=-1)


def evaluate(coefficients: NDArray[np.float64], u: ArrayLike, v: ArrayLike) -> NDArray[np.float64]:
    """The polynomial at the points (u, v). `coefficients` is (terms,), or (terms, channels)."""
    return monomials(u, v, degree_of(len(coefficients))) @ coefficients


def pixel_centers(count: int, start: float = -1.0, stop: float = 1.0) -> NDArray[np.float64]:
    """The middles of `count` equal steps from `start` to `stop`."""
    return start + (np.arange(count, dtype=np.float64) + 0.5) * (stop - start) / count


def orthonormal_basis(side: int, degree: int) -> NDArray[np.float64]:
    """(terms, side, side): the monomials made orthonormal over the pixels of a square tile, in their own order."""
    centers = pixel_centers(side)
    basis, triangle = np.linalg.qr(monomials(centers, centers[:, None], degree).reshape(side * side, -1))
    signed: NDArray[np.float64] = basis * np.sign(triangle.diagonal())
    return signed.T.reshape(-1, side, side)
