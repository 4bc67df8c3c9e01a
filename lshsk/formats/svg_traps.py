"""Traps, as printers call them: a region reaches a little way under a neighbor that is painted over it.

Two shapes that merely abut each cover part of the pixels on their border, and the page shows through as a hairline.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.curves import CURVE, CurveArray, Kind, sample
from lshsk.core.regions import Points, Side

STEP = 0.5
NEIGHBORS = 4
SHRINKING_ROUNDS = 8
SLACK = 0.12
"""How far a trap may stray from its course, as a share of its depth there."""


def traps(sides: list[Side], depth: float) -> dict[Side, CurveArray]:
    """For each side, lines and arcs between the same ends, up to `depth` pixels inside the region on its left."""
    if not sides:
        return {}
    covers = dict.fromkeys(side.twin.region for side in sides)
    walls = sample(np.concatenate([side.curves for cover in covers if cover for side in cover.sides()]), STEP)
    samples = sample(np.concatenate([side.curves for side in sides]), STEP)
    points, inward = _places(samples), -_normals(samples)
    depths = _room(points, inward, walls, depth)
    cuts = np.searchsorted(samples["curve"], np.cumsum([len(side.curves) for side in sides])[:-1])
    courses = zip(sides, np.split(points + depths * inward, cuts), np.split(depths, cuts), strict=True)
    return {side: _follow(side, course, own) for side, course, own in courses}


def _room(points: Points, inward: Points, walls: NDArray[Any], most: float) -> NDArray[np.float64]:
    """The radius of the largest disk that touches the border at each point and crosses none of the sampled walls."""
    from scipy.spatial import KDTree

    middles, tangents, halves = _places(walls), 1j * _normals(walls), walls["length"] / 2
    tree = KDTree(np.stack([middles.real, middles.imag], axis=1), balanced_tree=False)
    radii, unsettled = np.full(len(points), most), np.arange(len(points))
    for _ in range(SHRINKING_ROUNDS):
        centers = points[unsettled] + radii[unsettled] * inward[unsettled]
        near = tree.query(np.stack([centers.real, centers.imag], axis=1), NEIGHBORS)[1].clip(max=len(walls) - 1)
        along = ((centers[:, None] - middles[near]) * tangents[near].conj()).real.clip(-halves[near], halves[near])
        toward = middles[near] + along * tangents[near] - points[unsettled, None]
        height = (toward * inward[unsettled, None].conj()).real
        through = np.where(height > 1e-3, abs(toward) ** 2 / (2 * height.clip(1e-3)), most).min(axis=1)
        is_hit = through < 0.98 * radii[unsettled]
        unsettled = unsettled[is_hit]
        radii[unsettled] = through[is_hit]
    return radii


def _places(samples: NDArray[Any]) -> Points:
    return np.asarray(samples["x"].astype(float) + 1j * samples["y"])


def _normals(samples: NDArray[Any]) -> Points:
    return np.asarray(samples["nx"].astype(float) + 1j * samples["ny"])


def _follow(side: Side, course: Points, depths: NDArray[np.float64]) -> CurveArray:
    points = np.concatenate([side.points[:1], course, side.points[-1:]])
    pieces = list(_simplify(points, np.pad(SLACK * depths, 1) + 0.02))
    starts, ends, heights = (np.array(column) for column in zip(*pieces, strict=True))
    curves = np.zeros(len(pieces), CURVE)
    curves["x0"], curves["y0"], curves["x1"], curves["y1"] = starts.real, starts.imag, ends.real, ends.imag
    curves["kind"] = np.where(heights == 0, Kind.LINE, Kind.ARC)
    curves["shape"][:, 0], curves["shape"][:, 2] = heights, (2 * heights / (abs(ends - starts) + 1e-12)) ** 2
    return curves


def _simplify(points: Points, slack: NDArray[np.float64]) -> Iterator[tuple[complex, complex, float]]:
    """(start, end, height) of few lines and arcs that pass within `slack` of every point: each as long as it can be."""
    start = 0
    while start < len(points) - 1:
        reach, height, stride, is_growing = start + 1, 0.0, 4, True
        while stride:
            stop = min(reach + stride, len(points) - 1)
            fitted = _height(points[start : stop + 1], slack[start : stop + 1]) if stop > reach else None
            if fitted is not None:
                reach, height = stop, fitted
            is_growing &= fitted is not None
            stride = stride * 2 if is_growing else stride // 2
        yield points[start], points[reach], height
        start = reach


def _height(points: Points, slack: NDArray[np.float64]) -> float | None:
    """Of a line (0) or an arc of at most a half turn from the first point to the last, if one passes near them all."""
    half = abs(points[-1] - points[0]) / 2
    if half < 1e-6:
        return 0.0 if (abs(points - points[0]) <= slack).all() else None
    local = (points - points[0]) * (points[-1] - points[0]).conjugate() / (2 * half) - half
    if (abs(local.real) > half + slack).any():
        return None
    if (abs(local.imag) <= slack).all():
        return 0.0
    # Circles through both ends are |p|² - half² = 2 c Im(p), with their center at ic.
    center = (abs(local) ** 2 - half**2) @ local.imag / (2 * local.imag @ local.imag)
    radius, bulge = np.hypot(half, center), np.sign(local.imag.sum())
    fits = center * bulge <= 0 and (abs(abs(local - 1j * center) - radius) <= slack).all()
    return float(center + bulge * radius) if fits and (local.imag * bulge >= -slack).all() else None
