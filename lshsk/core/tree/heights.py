# cython kernel
"""A surface's polynomial and its slope, by Horner's rule, which rounds alike on every processor.

`cube[i, j, k]` is the coefficient on x^i y^j z^k, where z is 0 in a picture. `shift` is where its origin stands.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from cython import address, cclass, cfunc, declare, final, inline, nogil
from cython.cimports.libc.math import sqrt
from cython.cimports.lshsk.core.types import Doubles, Doubles2D, Doubles3D, Flag, Floats, Index, Real, Void
from numpy.typing import NDArray

NUDGE = declare(Real, 1.0 / 64)
"""The step, in voxels, over which a slope is taken."""
FLATTEST = declare(Real, 1e-30)
MOST_POWERS = declare(Index, 6)
PLANE = np.zeros(1)


@final
@cclass
class Polynomial:
    """`rows` holds it as a polynomial in x alone: along one row, and a nudge from there in z and in y."""

    cube: Doubles3D
    shift: Real[3]
    pitch: Real[3]
    rows: Real[18]

    def __init__(self, cube: Any, shift: Sequence[int], pitch: Sequence[float] = (1, 1, 1)) -> None:
        """A slope is the climb over a pixel that is `pitch` across."""
        self.cube = cube
        if self.cube.shape[0] > MOST_POWERS:
            raise ValueError("the degree is too high")
        axis: Index
        for axis in range(len(shift)):
            self.shift[axis + 3 - len(shift)], self.pitch[axis + 3 - len(shift)] = shift[axis], pitch[axis]

    def at(self, points: Any, slopes: Flag = False) -> NDArray[np.float64]:
        """The heights or the slopes at (..., dimensions)."""
        given: Doubles2D = np.ascontiguousarray(points).reshape(-1, points.shape[points.ndim - 1])
        found = np.empty(given.shape[0])
        out: Doubles = found
        last = given.shape[1] - 1
        for i in range(given.shape[0]):
            self.go_to(given[i, 0] if last == 2 else 0, given[i, last - 1], slopes)
            height = self.height(given[i, last], 0)
            out[i] = self.slope(given[i, last], height) if slopes else height
        return found.reshape(points.shape[: points.ndim - 1])

    def shares(self, axes: Sequence[Any], is_soft: Flag) -> NDArray[np.float32]:
        """How much of each pixel of a grid lies above zero. Unless it is soft, the pixel's middle decides."""
        zs: Doubles = axes[0] if len(axes) == 3 else PLANE
        ys: Doubles = axes[len(axes) - 2]
        xs: Doubles = axes[len(axes) - 1]
        found = np.empty(zs.shape[0] * ys.shape[0] * xs.shape[0], np.float32)
        out: Floats = found
        for z in range(zs.shape[0]):
            for y in range(ys.shape[0]):
                self.go_to(zs[z], ys[y], is_soft)
                line = address(out[(z * ys.shape[0] + y) * xs.shape[0]])
                for x in range(xs.shape[0]):
                    height = self.height(xs[x], 0)
                    line[x] = min(max(height / self.slope(xs[x], height) + 0.5, 0.0), 1.0) if is_soft else height > 0
        return found.reshape([len(along) for along in axes])

    @cfunc
    @inline
    @nogil
    def go_to(self, z: Real, y: Real, with_slopes: Flag) -> Void:
        row: Index
        for row in range(3 if with_slopes else 1):
            w: Real = z + NUDGE * (row == 1) - self.shift[0]
            v: Real = y + NUDGE * (row == 2) - self.shift[1]
            for i in range(self.cube.shape[0]):
                value: Real = 0
                for j in range(self.cube.shape[0] - 1 - i, -1, -1):
                    inner: Real = 0
                    for k in range(min(self.cube.shape[0] - i - j, self.cube.shape[2]) - 1, -1, -1):
                        inner = inner * w + self.cube[i, j, k]
                    value = value * v + inner
                self.rows[MOST_POWERS * row + i] = value

    @cfunc
    @inline
    @nogil
    def height(self, x: Real, row: Index) -> Real:
        value: Real = 0
        for i in range(self.cube.shape[0] - 1, -1, -1):
            value = value * (x - self.shift[2]) + self.rows[MOST_POWERS * row + i]
        return value

    @cfunc
    @inline
    @nogil
    def slope(self, x: Real, height: Real) -> Real:
        square: Real = FLATTEST
        axis: Index
        for axis in range(3):
            nudged = self.height(x, axis + 1) if axis < 2 else self.height(x + NUDGE, 0)
            square += ((nudged - height) * (self.pitch[axis] / NUDGE)) ** 2
        return sqrt(square)
