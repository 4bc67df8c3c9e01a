"""The LSH families (Definitions 2.4 and A.6): functions that put nearby points into the same bucket."""

import math
import random
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

GOLDEN_SECTION = (3 - math.sqrt(5)) / 2
ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Hashes:
    """One function a table: h(x) = floor(directions @ x + offsets), a whole number for each plane."""

    directions: NDArray[np.float64]
    """(tables, planes, dimensions), already divided by the bucket width."""
    offsets: NDArray[np.float64]
    """(tables, planes), each in [0, 1)."""

    @property
    def tables(self) -> int:
        return len(self.offsets)

    def positions(self, points: ArrayLike) -> NDArray[np.float64]:
        """(..., dimensions) -> (..., tables, planes): h(x) unfloored; the fraction is the place in the bucket."""
        return np.tensordot(np.asarray(points, float), self.directions, (-1, -1)) + self.offsets

    def cells(self, points: ArrayLike) -> NDArray[np.int64]:
        """(..., dimensions) -> (..., tables, planes): each point's bucket in each table."""
        return np.floor(self.positions(points)).astype(np.int64)

    def keys(self, points: ArrayLike) -> NDArray[np.uint64]:
        """(..., dimensions) -> (..., tables): the buckets as single numbers."""
        return keys_of(self.cells(points))


def keys_of(cells: NDArray[np.integer]) -> NDArray[np.uint64]:
    """Fold the last axis into one 64-bit key, which differs between different cells all but surely."""
    keys = np.zeros((*cells.shape[:-1], 1), np.uint64)
    for plane in range(cells.shape[-1]):
        keys = (keys + cells[..., plane, None].astype(np.uint64)) * ODD_MULTIPLIER
        keys ^= keys >> np.uint64(32)
    return keys[..., 0]


def axis_aligned(dimensions: int, tables: int, width: float, seed: int = 0) -> Hashes:
    """Tilings by cubes of side `width`, each with its own shift.

    Every shift is uniform, but together they form a lattice: they cover the cube more evenly than independent ones.
    """
    step = _lattice_step(tables)
    lattice = np.outer(np.arange(tables), [pow(step, axis, tables) for axis in range(dimensions)]) / tables
    shifts = (lattice + _uniform(random.Random(seed), dimensions)) % 1
    return Hashes(np.tile(np.eye(dimensions) / width, (tables, 1, 1)), shifts)


def hyperplanes(dimensions: int, tables: int, width: float, planes: int, seed: int = 0) -> Hashes:
    """Each table cuts space into slabs along `planes` Gaussian directions: floor((a.x + b) / width)."""
    generator = random.Random(seed)
    radius, turn = _uniform(generator, 2, tables, planes, dimensions)
    gaussians = np.sqrt(-2 * np.log1p(-radius)) * np.cos(2 * np.pi * turn)
    return Hashes(gaussians / width, _uniform(generator, tables, planes))


def _lattice_step(tables: int) -> int:
    """Near the golden section, as in a Fibonacci lattice, and coprime so that every axis gets every shift."""
    coprime = (step for step in range(1, tables + 1) if math.gcd(step, tables) == 1)
    return min(coprime, key=lambda step: abs(step - GOLDEN_SECTION * tables))


def _uniform(generator: random.Random, *shape: int) -> NDArray[np.float64]:
    """Stored files hold only the seed, and `Random.random` is the one stream that Python promises never to change."""
    return np.array([generator.random() for _ in range(math.prod(shape))]).reshape(shape)
