# cython kernel
"""Learning a thresholded polynomial (section 5): one that is above 0 at the first end of each crack and below at the
second.

The loss is the squared hinge, sum max(0, margin - side * p)², under the constraint that p falls by 1 along the mean
crack. The margin is halved until every crack is parted. A point that is wrong by more than the margin is given up, so
the cracks of a neighboring surface do not bend the fit.
"""

from functools import cache
from typing import Any

import numpy as np
from cython import address, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import fabs
from cython.cimports.lshsk.core.geometry.linear import RealPtr, solve
from cython.cimports.lshsk.core.types import Doubles, Doubles2D, Flag, Index, Ints, Ints2D, Real, Void
from numpy.typing import NDArray

from lshsk.core.polynomials import exponents

FIRST_MARGIN = declare(Real, 0.5)
"""Half a crack, where the hinge is the same as least squares."""
LAST_MARGIN = declare(Real, 0.1)
"""Over the number of cracks: by then no point is left within it."""
NEWTON_STEPS = declare(Index, 2)
DAMPING = declare(Real, 0.05)
"""How many points' weight holds each step back, for when fewer points than terms lie within the margin."""
STIFFNESS = declare(Real, 10)
"""Against changes in the slope. Without it, a polynomial dodges its hard cracks by flattening out over them."""
PLAINNESS = declare(Real, 0.1)
"""Against large curved terms, which bend a polynomial back to zero away from its surface."""
RIDGE = declare(Real, 1e-9)
KEPT_MARGINS = declare(Real, 5)
"""A point this many margins from the surface is not looked at again."""
SAMPLE = declare(Index, 24)
"""Cracks for each term, which are enough for the first fit."""
FIRST_BITS = declare(Index, 2)
BIT_CHOICES = declare(Index, 24)
BITS_A_DOT = declare(Real, 24)
"""What a wrong voxel costs in the file, and as much again for the error that it shows between the voxels."""


@cache
def _recipe(degree: int, dimensions: int) -> NDArray[np.int32]:
    """For each term, an earlier one and the variable to multiply it by."""
    terms = exponents(degree, dimensions)
    recipe = np.zeros((len(terms), 2), np.int32)
    for term, powers in enumerate(terms[1:], 1):
        axis = int(np.argmax(powers))
        recipe[term] = terms.index((*powers[:axis], powers[axis] - 1, *powers[axis + 1 :])), axis
    return recipe


def separate(ends: Any, degree: int, max_errors: int) -> tuple[list[int], int] | None:
    """Whole coefficients and how many points they get wrong; None if that would be over `max_errors`.

    `ends` is (cracks, 2, dimensions), within about -1 to 1.
    """
    return Hinge(ends, degree).fit(max_errors)


@final
@cclass
class Hinge:
    """Over the sample, `gram` is the mean square of p and `bend` that of its fall along a crack, as matrices, and
    `fall` is the mean fall of each term. `near` numbers the points that still count. The rest is scratch."""

    points: Doubles2D
    recipe: Ints2D
    terms: Index
    near: Ints
    near_count: Index
    given_up: Index
    row: Doubles
    weights: Doubles
    fall: Doubles
    pull: Doubles
    lift: Doubles
    gram: Doubles2D
    system: Doubles2D
    twin: Doubles2D
    bend: Doubles2D

    def __init__(self, ends: Any, degree: int) -> None:
        self.points, self.recipe = ends.reshape(-1, ends.shape[2]), _recipe(degree, ends.shape[2])
        self.terms, self.near_count, self.given_up = self.recipe.shape[0], self.points.shape[0], 0
        self.near = np.arange(self.near_count, dtype=np.int32)
        self.row, self.weights, self.fall, self.pull, self.lift = np.zeros((5, self.terms))
        self.gram, self.system, self.twin, self.bend = np.zeros((4, self.terms, self.terms))

    def fit(self, max_errors: Index) -> tuple[list[int], int] | None:
        cracks: Index = self.points.shape[0] // 2
        margin: Real = FIRST_MARGIN
        best = np.zeros(self.terms)
        fewest: Index = 2 * cracks + 1
        if not self.start():
            return None
        while fewest and margin * cracks > LAST_MARGIN:
            errors = self.sift(margin)
            # The margin itself accounts for some errors, which go as it shrinks.
            if self.given_up > max_errors or errors > 2 * (max_errors + 1) + cracks * margin / 2:
                break
            if errors < fewest:
                fewest, best[:] = errors, self.weights
            margin /= 2
            for _ in range(NEWTON_STEPS):
                self.step(margin)
        if fewest > max_errors:
            return None
        coefficients, errors = self.rounded(best / np.abs(best).max())
        return (coefficients, errors) if errors <= max_errors else None

    def rounded(self, weights: Any) -> tuple[list[int], int]:
        """To the number of bits at which they and the errors together cost least."""
        choices = np.rint(np.ldexp(weights[:, None], np.arange(FIRST_BITS, FIRST_BITS + BIT_CHOICES)))
        whole: Doubles2D = choices
        errors: Ints = np.zeros(BIT_CHOICES, np.int32)
        values: Doubles = np.zeros(BIT_CHOICES)
        point: Index
        choice: Index
        term: Index
        for point in range(self.points.shape[0]):
            self.load(point)
            values[:] = 0
            for term in range(self.terms):
                for choice in range(BIT_CHOICES):
                    values[choice] += self.row[term] * whole[term, choice]
            for choice in range(BIT_CHOICES):
                errors[choice] += values[choice] <= 0
        best: Index = 0
        for choice in range(BIT_CHOICES):
            if (choice - best) * self.terms < (errors[best] - errors[choice]) * BITS_A_DOT:
                best = choice
        return choices[:, best].astype(np.int64).tolist(), errors[best]

    @cfunc
    @nogil
    def load(self, point: Index) -> Real:
        """Put the terms at this point, times its side, into `row`, and return side * p."""
        row, weights, at = address(self.row[0]), address(self.weights[0]), address(self.points[point, 0])
        recipe = address(self.recipe[0, 0])
        row[0] = 1 - 2 * (point & 1)
        value: Real = row[0] * weights[0]
        term: Index
        for term in range(1, self.terms):
            row[term] = row[recipe[2 * term]] * at[recipe[2 * term + 1]]
            value += row[term] * weights[term]
        return value

    @cfunc
    @nogil
    def add_row(self, residual: Real) -> Void:
        add_square(address(self.system[0, 0]), address(self.row[0]), self.terms)
        term: Index
        for term in range(self.terms):
            self.pull[term] += self.row[term] * residual

    @cfunc
    @nogil
    def start(self) -> Flag:
        """The least-squares fit on a sample, which also gives the matrices that steady the later steps."""
        cracks: Index = self.points.shape[0] // 2
        taken: Index = min(cracks, SAMPLE * self.terms)
        pitch: Real = 0
        i: Index
        j: Index
        for j in range(taken):
            first: Index = j * cracks // taken * 2
            self.load(first)
            self.add_row(FIRST_MARGIN)
            self.lift[:] = self.row
            self.load(first + 1)
            self.add_row(FIRST_MARGIN)
            for i in range(self.terms):
                self.lift[i] += self.row[i]
                self.fall[i] += self.lift[i] / taken
            add_square(address(self.bend[0, 0]), address(self.lift[0]), self.terms)
            for i in range(self.points.shape[1]):
                pitch += fabs(self.points[first, i] - self.points[first + 1, i]) / taken
        for i in range(self.terms):
            plainness: Real = PLAINNESS * pitch**3 if i > self.points.shape[1] else 0
            self.system[i, i] += (RIDGE + plainness) * taken
            self.bend[i, i] += plainness * taken
            for j in range(i, self.terms):
                self.gram[i, j], self.bend[i, j] = self.system[i, j] / (2 * taken), self.bend[i, j] / taken
        return self.advance(1)

    @cfunc
    @nogil
    def step(self, margin: Real) -> Void:
        i: Index
        j: Index
        for i in range(self.terms):
            self.pull[i] = 0
            for j in range(i, self.terms):
                self.system[i, j] = (
                    DAMPING * self.gram[i, j] + STIFFNESS * self.points.shape[0] * margin**3 * self.bend[i, j]
                )
        for i in range(self.near_count):
            value = self.load(self.near[i])
            if fabs(value) < margin:
                self.add_row(margin - value)
        self.advance(0)

    @cfunc
    @nogil
    def advance(self, change: Real) -> Flag:
        """A Newton step that changes the mean fall along the cracks by so much."""
        i: Index
        self.lift[:] = self.fall
        self.twin[:, :] = self.system
        if not solve(address(self.twin[0, 0]), self.terms, address(self.lift[0]), self.terms):
            return False
        solve(address(self.system[0, 0]), self.terms, address(self.pull[0]), self.terms)
        reach: Real = 0
        for i in range(self.terms):
            change -= self.fall[i] * self.pull[i]
            reach += self.fall[i] * self.lift[i]
        if not reach > RIDGE * RIDGE:
            return False
        for i in range(self.terms):
            self.weights[i] += self.pull[i] + self.lift[i] * change / reach
        return True

    @cfunc
    @nogil
    def sift(self, margin: Real) -> Index:
        """Count the points that are wrong, and set aside those that are far from the surface."""
        kept: Index = 0
        wrong: Index = 0
        i: Index
        for i in range(self.near_count):
            value = self.load(self.near[i])
            if fabs(value) < KEPT_MARGINS * margin:
                self.near[kept], kept, wrong = self.near[i], kept + 1, wrong + (value <= 0)
            else:
                self.given_up += value < 0
        self.near_count = kept
        return wrong + self.given_up


@cfunc
@nogil
def add_square(matrix: RealPtr, row: RealPtr, size: Index) -> Void:
    """The outer product, into the upper triangle."""
    i: Index
    j: Index
    for i in range(size):
        value = row[i]
        for j in range(i, size):
            matrix[i * size + j] += value * row[j]
