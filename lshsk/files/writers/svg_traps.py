"""Traps, as printers call them: a region reaches a little way under a neighbor that is painted over it.

Two shapes that merely abut each cover part of the pixels on their border, and the page shows through as a hairline.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CURVE, CurveArray, sample
from lshsk.core.geometry.offsets import follow, room
from lshsk.core.sketch.faces import Region, Side

STEP = 0.5
SLACK, MIN_SLACK = 0.12, 0.02
"""How far a trap may stray from its course: a share of its depth there, plus some pixels."""


def traps(sides: list[Side], depth: float) -> dict[Side, CurveArray]:
    """For each side, lines and arcs between the same ends, up to `depth` pixels inside the region on its left."""
    if not sides:
        return {}
    covers = {cover: number for number, cover in enumerate(dict.fromkeys(side.twin.region for side in sides))}
    samples, bounds = _sample(sides, [covers[side.twin.region] for side in sides])
    walls = [side for cover in covers if isinstance(cover, Region) for side in cover.sides()]
    depths = room(samples, _sample(walls, [covers[side.region] for side in walls])[0], depth, STEP)
    # A scrap of a border, where curves may even cross, gets no more than a scrap of a trap.
    lengths = np.add.reduceat(samples["length"], bounds[:-1])
    depths = np.minimum(depths, np.repeat(lengths / 2, np.diff(bounds)))
    xs, ys = samples["x"] - depths * samples["nx"], samples["y"] - depths * samples["ny"]
    courses = np.stack([xs, ys, SLACK * depths + MIN_SLACK], axis=1)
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
