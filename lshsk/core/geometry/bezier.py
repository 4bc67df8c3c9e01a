"""Splitting and transforming curves.

A line, an arc or a conic is a rational quadratic Bézier curve. Any stretch of one, and its image under any projective
map, is another, so both are exact. A polynomial is a graph over its chord, which holds only for a similarity of the
whole curve; otherwise it is fitted to the new chord.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lshsk.core.geometry.curves import CurveArray, Kind, ends, points_at, rational_parameters, starts
from lshsk.core.geometry.polygons import Points

FIT_TS = np.linspace(-1, 1, 17)


def split(curves: CurveArray, first: ArrayLike, last: ArrayLike) -> CurveArray:
    """The stretch of each curve from t = first to t = last, where -1 <= first < last <= 1."""
    first, last = (np.full(len(curves), t, float) for t in (first, last))
    ts = first[:, None] + (last - first)[:, None] * (FIT_TS + 1) / 2
    spans = rational_parameters(curves, first), rational_parameters(curves, last)
    return _rebuilt(curves, *_controls(curves, *spans), points_at(curves, ts))


def transform(curves: CurveArray, matrix: ArrayLike) -> CurveArray:
    """By a 2x3 affine or a 3x3 projective matrix on (x, y, 1). No curve may cross the line that goes to infinity."""
    full = np.vstack([matrix, [0, 0, 1]])[:3]

    def mapped(points: Points, weights: NDArray[np.float64] | float) -> tuple[Points, NDArray[np.float64]]:
        x, y, w = (a * points.real + b * points.imag + c * weights for a, b, c in full)
        return x + 1j * y, w

    controls, weights = mapped(*_controls(curves, -np.ones(len(curves)), np.ones(len(curves))))
    result = _rebuilt(curves, controls, weights, np.divide(*mapped(points_at(curves, FIT_TS), 1)))
    is_mirrored = np.linalg.det(full) * weights[0] < 0
    result["left"][is_mirrored], result["right"][is_mirrored] = (
        curves["right"][is_mirrored],
        curves["left"][is_mirrored],
    )
    return result


def _controls(
    curves: CurveArray, first: NDArray[np.float64], last: NDArray[np.float64]
) -> tuple[Points, NDArray[np.float64]]:
    """(3, curves) twice: the control points times their weights, and the weights, between two rational parameters."""
    middle, half = (starts(curves) + ends(curves)) / 2, (ends(curves) - starts(curves)) / 2
    apex = points_at(curves, [0])[:, 0] - middle
    k = np.where(curves["kind"] == Kind.POLYNOMIAL, 0, curves["params"][:, 2])
    a, b = np.array([first, first, last]), np.array([first, last, last])  # The conic's polar form at these pairs.
    weights = 1 + k * a * b
    return middle * weights + half * (1 + k) * (a + b) / 2 + apex * (1 - a * b), weights


def _rebuilt(curves: CurveArray, controls: Points, weights: NDArray[np.float64], course: Points) -> CurveArray:
    """With the ends of `course`, which has points along each new curve; conics from the control points."""
    result, start, end = curves.copy(), course[:, 0], course[:, -1]
    result["x0"], result["y0"], result["x1"], result["y1"] = start.real, start.imag, end.real, end.imag
    middle, half, heading = (start + end) / 2, abs(end - start) / 2 + 1e-30, np.exp(1j * np.angle(end - start))
    scale = np.sqrt(weights[0] * weights[2]) * np.sign(weights[0])
    pull = weights[1] / scale
    apex = ((middle + controls[1] / scale) / (1 + pull) - middle) / heading
    k = (1 - pull) / (1 + pull)
    is_conic = np.isin(curves["kind"], [Kind.ARC, Kind.CONIC])
    result["params"][is_conic, :3] = np.column_stack([apex.imag, apex.real, k])[is_conic]
    is_round = (abs(apex.real) < 1e-6 * half) & np.isclose(k, (apex.imag / half) ** 2)
    result["kind"][is_conic & ~is_round] = Kind.CONIC
    for i in np.flatnonzero(curves["kind"] == Kind.POLYNOMIAL):
        local = (course[i] - middle[i]) / heading[i]
        u = local.real / half[i]
        result["params"][i] = np.linalg.lstsq((1 - u * u)[:, None] * np.vander(u, 4, increasing=True), local.imag)[0]
    return result
