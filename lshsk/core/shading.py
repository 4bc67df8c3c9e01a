"""Smooth shading (the paper's polynomial images): Algorithm 1 on the pixels of one paint."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Box, premultiply
from lshsk.core.polynomials import degree_of, exponents, monomials
from lshsk.core.sketch import Shading

MAX_DEGREE = 3
STEPS_PER_LEVEL = 4
SMALLEST_TILE = 12
MOST_SAMPLES = 4096


def quarters(box: Box) -> list[Box]:
    left, top = box.width // 2, box.height // 2
    columns, rows = ((0, left), (left, box.width - left)), ((0, top), (top, box.height - top))
    return [Box(box.x + x, box.y + y, width, height) for y, height in rows for x, width in columns]


def shade(shading: Shading, xs: NDArray[np.float64], ys: NDArray[np.float64]) -> NDArray[np.float32]:
    """(len(ys), len(xs), channels): the shading on a grid of ascending coordinates."""
    box, degree = shading.box, degree_of(len(shading.coefficients))
    square = np.zeros((degree + 1, degree + 1, shading.coefficients.shape[1]))
    square[tuple(np.transpose(exponents(degree)))] = shading.coefficients
    across = np.vander(2 * (xs - box.x) / box.width - 1, degree + 1, increasing=True)
    down = np.vander(2 * (ys - box.y) / box.height - 1, degree + 1, increasing=True)
    rows = np.einsum("xi,ijc->jxc", across, square)
    levels: NDArray[np.float32] = (
        (down @ rows.reshape(degree + 1, -1)).astype(np.float32).reshape(len(ys), *rows.shape[1:])
    )
    for detail in shading.details:
        left, right = np.searchsorted(xs, [detail.box.x, detail.box.x + detail.box.width])
        top, bottom = np.searchsorted(ys, [detail.box.y, detail.box.y + detail.box.height])
        if left < right and top < bottom:
            levels[top:bottom, left:right] += shade(detail, xs[left:right], ys[top:bottom])
    return levels


@dataclass(frozen=True)
class Shader:
    """Fits shadings to the pixels that `mask_of` picks in a window, less their flat `paint`."""

    pixels: NDArray[np.uint8]
    mask_of: Callable[[tuple[slice, slice]], NDArray[np.bool_]]
    paint: NDArray[np.float32]
    noise: float

    def fit(self, box: Box, coarser: tuple[Shading, ...] = ()) -> Shading | None:
        """The lowest degree that predicts the tile; failing that, its quarters add theirs. None if it is flat."""
        stride = math.ceil(math.sqrt(box.width * box.height / MOST_SAMPLES))
        window = np.s_[int(box.y) : int(box.y + box.height) : stride, int(box.x) : int(box.x + box.width) : stride]
        ys, xs = (np.arange(part.start + 0.5, part.stop, stride, dtype=np.float64) for part in window)
        inside = self.mask_of(window)
        residual = premultiply(self.pixels[window]) - self.paint
        for layer in coarser:
            residual -= shade(layer, xs, ys)
        residual = residual[inside]
        if self._is_negligible(residual):
            return None
        u, v = 2 * (xs - box.x) / box.width - 1, 2 * (ys - box.y) / box.height - 1
        for coefficients, left_over in _fits(monomials(u, v[:, None], MAX_DEGREE)[inside], residual):
            shading = Shading(box, coefficients)
            if self._is_negligible(left_over):
                return shading
        if min(box.width, box.height) < SMALLEST_TILE and max(box.width, box.height) < 4 * SMALLEST_TILE:
            return shading
        parts = (self.fit(part, (*coarser, shading)) for part in quarters(box) if part.width and part.height)
        return Shading(box, shading.coefficients, tuple(part for part in parts if part))

    def _is_negligible(self, residual: NDArray[np.float32]) -> bool:
        if len(residual) < 8 + 4 * self.noise:
            return True
        if self.noise:
            return bool(np.sqrt(np.mean(residual**2)) <= 0.6 + 0.65 * self.noise)
        return bool(np.abs(residual).max() <= 2.5 and np.abs(residual).mean() <= 0.6)


def _fits(
    terms: NDArray[np.float64], values: NDArray[np.float32]
) -> Iterator[tuple[NDArray[np.float64], NDArray[np.float32]]]:
    """Quantized coefficients and what they leave, degree by degree. A ridge keeps them tame beyond the samples."""
    gram, moments = terms.T @ terms, terms.T @ values
    for degree in range(1, MAX_DEGREE + 1):
        count = len(exponents(degree))
        exact = np.linalg.solve(gram[:count, :count] + 2e-3 * np.eye(count), moments[:count])
        coefficients = np.round(exact * STEPS_PER_LEVEL) / STEPS_PER_LEVEL + 0.0
        yield coefficients, (values - terms[:, :count] @ coefficients).astype(np.float32)
