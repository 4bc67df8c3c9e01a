# cython kernel
"""The grid on which curves are stored. The sketcher snaps to it first, so what it checks is what is saved."""

import numpy as np
from cython import address, cfunc, nogil
from cython.cimports.libc.math import floor, llround, sqrt
from cython.cimports.lshsk.core.geometry.curves import (
    ARC,
    CONIC,
    LINE,
    POLYNOMIAL,
    ConstCurves,
    CurveIn,
    CurvePtr,
    Curves,
)
from cython.cimports.lshsk.core.sketch.quantize import STEPS_PER_PIXEL
from cython.cimports.lshsk.core.types import Index, Longs, Real, Void
from numpy.typing import NDArray

STEPS = STEPS_PER_PIXEL


def snap_curves(curves: Curves) -> None:
    for i in range(curves.shape[0]):
        curve = address(curves[i])
        curve.x0, curve.y0, curve.x1, curve.y1 = snap(curve.x0), snap(curve.y0), snap(curve.x1), snap(curve.y1)
        snap_params(curve)


def curve_steps(curves: ConstCurves) -> NDArray[np.int64]:
    """(curves, 7): dx, dy, the kind and the parameters, in whole steps."""
    table = np.zeros((curves.shape[0], 7), np.int64)
    rows: Longs = table.reshape(-1)
    for i in range(curves.shape[0]):
        curve, row = address(curves[i]), address(rows[7 * i])
        row[0], row[1] = (
            llround((curve.x1 - curve.x0) * STEPS_PER_PIXEL),
            llround((curve.y1 - curve.y0) * STEPS_PER_PIXEL),
        )
        row[2] = curve.kind
        for term in range(param_count(curve.kind)):
            row[3 + term] = llround(curve.params[term] / param_step(curve, term))
    return table


def set_curves(curves: Curves, rows: Longs) -> None:
    """The inverse of `curve_steps`, flattened. A path's first curve has its start already; the others follow on."""
    for i in range(curves.shape[0]):
        curve, row = address(curves[i]), address(rows[7 * i])
        if i and curves[i - 1].path == curve.path:
            curve.x0, curve.y0 = curves[i - 1].x1, curves[i - 1].y1
        curve.x1, curve.y1 = curve.x0 + 1.0 * row[0] / STEPS_PER_PIXEL, curve.y0 + 1.0 * row[1] / STEPS_PER_PIXEL
        curve.kind = row[2]
        for term in range(param_count(curve.kind)):
            curve.params[term] = row[3 + term] * param_step(curve, term)
        complete_params(curve)


@cfunc
@nogil
def snap(length: Real) -> Real:
    # Just over a half, so that a tie falls the same way wherever in the image a shape stands.
    return floor(length * STEPS_PER_PIXEL + 0.50001) / STEPS_PER_PIXEL


@cfunc
@nogil
def param_count(kind: Index) -> Index:
    """How many of a curve's parameters are stored."""
    return 4 if kind == POLYNOMIAL else 3 if kind == CONIC else 1 if kind == ARC else 0


@cfunc
@nogil
def half_chord(curve: CurveIn) -> Real:
    return sqrt((curve.x1 - curve.x0) ** 2 + (curve.y1 - curve.y0) ** 2) / 2


@cfunc
@nogil
def param_step(curve: CurveIn, term: Index) -> Real:
    """A step that moves the curve by about one step of the grid, given its ends and the terms before this one."""
    step = 1.0 / STEPS_PER_PIXEL
    if curve.kind != CONIC or term == 0:
        return step
    height = max(abs(curve.params[0]), step)
    if term == 1:
        return 2 * step * max(1.0, floor(half_chord(curve) / height / 2))
    return step / max(1.0, min(height, half_chord(curve)))


@cfunc
@nogil
def complete_params(curve: CurvePtr) -> Void:
    """Fill in what is not stored, and keep the curve one that can be drawn."""
    if (curve.kind != POLYNOMIAL and curve.params[0] == 0) or half_chord(curve) == 0:
        curve.kind = LINE
    for term in range(param_count(curve.kind), 4):
        curve.params[term] = 0
    if curve.kind == CONIC:
        curve.params[2] = max(curve.params[2], -0.99)
    if curve.kind == ARC:
        curve.params[2] = (curve.params[0] / half_chord(curve)) ** 2


@cfunc
@nogil
def snap_params(curve: CurvePtr) -> Void:
    for term in range(param_count(curve.kind)):
        step = param_step(curve, term)
        curve.params[term] = floor(curve.params[term] / step + 0.50001) * step
    complete_params(curve)


PARAM_COUNTS = np.array([param_count(kind) for kind in range(POLYNOMIAL + 1)])
