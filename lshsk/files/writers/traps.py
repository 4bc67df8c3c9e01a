"""Traps, as printers call them: a region reaches a little way under a neighbor that is painted over it.

Two shapes that merely abut each cover part of the pixels on their border, and the page shows through as a hairline.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import Lists, join
from lshsk.core.geometry.curves import ends, sample, starts
from lshsk.core.geometry.offsets import follow_all, room
from lshsk.core.sketch.faces import Faces
from lshsk.core.sketch.linking import Numbers

STEP = 0.7
MIN_LENGTH = 3.0
"""In pixels. A scrap of a border shows no hairline, and its curves may cross, which would lay a trap bare."""
SLACK, MIN_SLACK = 0.2, 0.02
"""How far a trap may stray from its course: a share of its depth there, plus some pixels."""


def trapped_sides(faces: Faces, hidden: Numbers, depth: float) -> Lists:
    """All the sides. The `hidden` are now lines and arcs between the same ends, up to `depth` under their cover."""
    hidden = hidden[faces.side_lengths[hidden] >= MIN_LENGTH] if len(hidden) else hidden
    if not len(hidden):
        return faces.sides
    covers = faces.side_neighbors[hidden]
    is_cover = np.zeros(len(faces.paints) + 1, bool)
    is_cover[covers] = True
    walls = np.flatnonzero(is_cover[faces.side_regions])
    sides = faces.sides.take(hidden)
    samples, bounds = _sample(sides, covers)
    depths = room(samples, _sample(faces.sides.take(walls), faces.side_regions[walls]).values, depth, STEP)
    depths = np.minimum(depths, (faces.side_lengths[hidden] - MIN_LENGTH).repeat(np.diff(bounds)) / 2)
    points = samples["x"] + 1j * samples["y"] - depths * (samples["nx"] + 1j * samples["ny"])
    firsts, lasts = starts(sides.values)[sides.starts[:-1]], ends(sides.values)[sides.starts[1:] - 1]
    detours = follow_all(firsts, Lists(points, bounds), lasts, SLACK * depths + MIN_SLACK)
    numbers = np.arange(len(faces.side_loops))
    numbers[hidden] = len(numbers) + np.arange(len(hidden))
    both = Lists.of(join([faces.sides.values, detours.values]), np.append(faces.sides.lengths, detours.lengths))
    return both.take(numbers)


def _sample(sides: Lists, regions: Numbers) -> Lists:
    """Each side's samples, with its region in their `curve` field."""
    samples: NDArray[Any] = sample(sides.values, STEP)
    bounds = samples["curve"].searchsorted(sides.starts)
    samples["curve"] = regions.repeat(np.diff(bounds))
    return Lists(samples, bounds)
