"""A sketch's borders joined up into regions: connected areas of one paint, each an outer loop and its holes."""

import cmath
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from lshsk.core.geometry.curves import CURVE, CurveArray, ends, reverse, sample, starts
from lshsk.core.geometry.paths import path_starts
from lshsk.core.geometry.polygons import Points, contains, signed_area
from lshsk.core.sketch.frame import frame_lines

OUTSIDE = -1
"""The paint beyond the frame."""
POLYGON_STEP = 1.5


@dataclass(eq=False)
class Side:
    """One path, run in the direction that has `paint` on its right."""

    paint: int
    curves: CurveArray
    points: Points
    """A polyline along it, with both ends."""
    twin: "Side" = field(init=False, repr=False)
    """The same path, run the other way."""
    region: "Region | None" = field(default=None, repr=False)


@dataclass(eq=False)
class Loop:
    sides: list[Side]

    @cached_property
    def polygon(self) -> Points:
        return np.concatenate([side.points[:-1] for side in self.sides])

    @cached_property
    def area(self) -> float:
        """Positive for an outer loop, which runs clockwise on screen, and negative for a hole."""
        return signed_area(self.polygon)


@dataclass(eq=False)
class Region:
    paint: int
    outer: Loop
    holes: list[Loop] = field(default_factory=list)

    def sides(self) -> Iterator[Side]:
        return (side for loop in (self.outer, *self.holes) for side in loop.sides)


def regions_of(borders: CurveArray, size: tuple[int, int]) -> list[Region]:
    """Largest first, so that a region comes before all that lies in its holes."""
    by_paint, frame = defaultdict(list), frame_lines(size)[0]
    frame["left"] = frame["path"] = OUTSIDE
    for side in _sides(np.concatenate([frame, borders], dtype=CURVE)):
        by_paint[side.paint].append(side)
    regions = [
        region for paint, sides in by_paint.items() if paint != OUTSIDE for region in _nest(paint, list(_loops(sides)))
    ]
    for region in regions:
        for side in region.sides():
            side.region = region
    return sorted(regions, key=lambda region: (-region.outer.area, region.paint))


def _sides(curves: CurveArray) -> Iterator[Side]:
    backward = reverse(curves)
    samples = sample(curves, POLYGON_STEP)
    places = np.searchsorted(samples["curve"], np.arange(len(curves) + 1))
    middles = samples["x"].astype(float) + 1j * samples["y"]
    points = np.insert(middles, places[:-1], starts(curves))
    lasts = ends(curves)
    for start, stop in pairwise(path_starts(curves).tolist()):
        line = np.append(points[places[start] + start : places[stop] + stop], lasts[stop - 1])
        forth = Side(int(curves["right"][start]), curves[start:stop], line)
        back = Side(int(curves["left"][start]), backward[len(curves) - stop : len(curves) - start], line[::-1])
        forth.twin, back.twin = back, forth
        if forth.paint != back.paint:
            yield from (forth, back)


def _loops(sides: list[Side]) -> Iterator[Loop]:
    """Join one paint's sides end to end. Where the paint meets a junction twice, keep to the right."""
    leaving = defaultdict(list)
    for side in sides:
        if side.points[0] == side.points[-1]:
            yield Loop([side])
        else:
            leaving[side.points[0]].append(side)
    for origin, waiting in list(leaving.items()):
        while waiting:
            chain = [waiting.pop(0)]
            while (end := chain[-1].points[-1]) != origin and leaving[end]:
                heading = end - chain[-1].points[-2]
                turns = [cmath.phase((side.points[1] - end) * heading.conjugate()) for side in leaving[end]]
                chain.append(leaving[end].pop(turns.index(max(turns))))
            yield Loop(chain)


def _nest(paint: int, loops: list[Loop]) -> list[Region]:
    """Give each hole to the smallest outer loop around it. The largest takes whatever the others leave."""
    regions = sorted((Region(paint, loop) for loop in loops if loop.area > 0), key=lambda region: region.outer.area)
    holes = sorted((loop for loop in loops if loop.area < 0), key=lambda loop: loop.polygon[1].real)
    if not regions or not holes:
        return regions
    probes = np.array([loop.polygon[1] for loop in holes])
    xs, owners = probes.real.copy(), np.full(len(holes), len(regions) - 1)
    for number, region in enumerate(regions[:-1]):
        polygon = region.outer.polygon
        near = np.arange(*np.searchsorted(xs, [polygon.real.min(), polygon.real.max()]))
        near = near[(owners[near] > number) & (abs(probes[near].imag - polygon[0].imag) < np.ptp(polygon.imag))]
        if len(near):
            owners[near[contains(polygon, probes[near])]] = number
    for hole, owner in zip(holes, owners, strict=True):
        regions[owner].holes.append(hole)
    return regions
