"""Traps, as printers call them: a region reaches a little way under a neighbor that is painted over it.

Two shapes that merely abut each cover part of the pixels on their border, and the page shows through as a hairline.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CURVE, CurveArray, sample
from lshsk.core.geometry.offsets import follow, shrink_disks
from lshsk.core.sketch.faces import Region, Side

STEP = 0.5
SLACK, MIN_SLACK = 0.12, 0.02
"""How far a trap may stray from its course: a share of its depth there, plus some pixels."""
CELLS_IN_ROW = 1 << 32


def traps(sides: list[Side], depth: float) -> dict[Side, CurveArray]:
    """For each side, lines and arcs between the same ends, up to `depth` pixels inside the region on its left."""
    if not sides:
        return {}
    covers = {cover: number for number, cover in enumerate(dict.fromkeys(side.twin.region for side in sides))}
    samples, bounds = _sample(sides, [covers[side.twin.region] for side in sides])
    walls = [side for cover in covers if isinstance(cover, Region) for side in cover.sides()]
    depths = _room(samples, _sample(walls, [covers[side.region] for side in walls])[0], depth)
    # A scrap of a border, where curves may even cross, gets no more than a scrap of a trap.
    lengths = np.add.reduceat(samples["length"], bounds[:-1])
    depths = np.minimum(depths, np.repeat(lengths / 2, np.diff(bounds)))
    courses = np.stack([*_inward(samples, depths), SLACK * depths + MIN_SLACK], axis=1)
    detours = {}
    for side, course in zip(sides, np.split(courses, bounds[1:-1]), strict=True):
        start, end = ([point.real, point.imag, 0] for point in side.points[[0, -1]])
        detours[side] = follow(np.vstack([start, course, end]))
    return detours


def _sample(sides: list[Side], numbers: list[int]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Samples with their side's number in the `curve` field, and where each side starts and the last one stops."""
    counts = [len(side.curves) for side in sides]
    samples = sample(np.concatenate([side.curves for side in sides], dtype=CURVE), STEP)
    bounds = np.searchsorted(samples["curve"], np.cumsum([0, *counts]))
    samples["curve"] = np.repeat(numbers, counts)[samples["curve"]]
    return samples, bounds


def _room(samples: NDArray[Any], walls: NDArray[Any], most: float) -> NDArray[np.float64]:
    """The radius, up to `most`, of the largest disk inside the covering region that touches each sample."""
    reach = most + STEP

    def cells(xs: NDArray[np.floating], ys: NDArray[np.floating]) -> NDArray[np.int64]:
        return (ys // (2 * reach)).astype(np.int64) * CELLS_IN_ROW + (xs // (2 * reach)).astype(np.int64)

    wall_cells = cells(walls["x"], walls["y"])
    order = np.argsort(wall_cells, kind="stable")
    walls, wall_cells, radii = walls[order], wall_cells[order], np.full(len(samples), most)
    xs, ys = _inward(samples, radii)
    top_left = cells(xs - reach, ys - reach)
    for left in top_left, top_left + CELLS_IN_ROW:  # The largest disk lies within two cells by two.
        shrink_disks(samples, walls, wall_cells.searchsorted(left), wall_cells.searchsorted(left + 2), radii)
    return radii


def _inward(samples: NDArray[Any], depths: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    return samples["x"] - depths * samples["nx"], samples["y"] - depths * samples["ny"]
