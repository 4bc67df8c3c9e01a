"""A sketch's borders joined up into regions: connected areas of one paint, each an outer loop and its holes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import Lists, join
from lshsk.core.geometry.curves import CurveArray, ends, lengths, reverse, sample, starts
from lshsk.core.geometry.paths import flatten, path_starts
from lshsk.core.geometry.polygons import Points, signed_area
from lshsk.core.groups import components
from lshsk.core.sketch.frame import Size, whole_frame
from lshsk.core.sketch.linking import Numbers, link_sides, nest_holes, polygon_areas
from lshsk.core.sketch.placing import on_frame

OUTSIDE = -1
"""The paint beyond the frame, and its region."""
POLYGON_STEP = 1.5
NESTING_TOLERANCE = 0.05
"""In pixels, of the polygons that tell which loop lies in which."""


class Faces:
    """Sides, loops and regions, as arrays of each other's numbers.

    Path p has two sides, 2p forward and 2p + 1 backward, and each side has its own paint on the right. An outer loop
    runs clockwise on screen and a hole the other way. Regions are numbered largest first, so that a region comes
    before all that lies in its holes.
    """

    def __init__(self, borders: CurveArray, size: Size) -> None:
        self.sides = _sides(_with_frame(borders, size))
        """Each side's curves."""
        firsts, lasts = (
            self.sides.values.take(self.sides.starts[:-1]),
            self.sides.values.take(self.sides.starts[1:] - 1),
        )
        self.loops = Lists(*link_sides(firsts, lasts))
        """Each loop's sides."""
        self.side_loops = np.empty(len(firsts), np.int64)
        self.side_loops[self.loops.values] = self.loops.owners

        points, bounds = flatten(self.curves_of(self.loops), NESTING_TOLERANCE)
        table = points.view(float).reshape(-1, 2)
        paints = firsts["right"][self.loops.values[self.loops.starts[:-1]]].astype(np.int64)
        self.loop_areas = areas = polygon_areas(table, bounds) * (paints != OUTSIDE)
        self.outers = np.lexsort((paints, -areas))[: np.count_nonzero(areas > 0)]
        """Each region's outer loop."""
        self.paints = paints[self.outers]
        """Each region's paint."""
        holes = np.flatnonzero(areas < 0)
        self.loop_regions = np.full(len(areas), OUTSIDE)
        self.loop_regions[self.outers] = np.arange(len(self.outers))
        self.loop_regions[holes] = nest_holes(table, bounds, paints, self.outers, holes)

    @cached_property
    def side_regions(self) -> Numbers:
        return self.loop_regions[self.side_loops]

    @cached_property
    def side_neighbors(self) -> Numbers:
        """The region across each side."""
        return self.side_regions.take(np.arange(len(self.side_loops)) ^ 1)

    @cached_property
    def side_lengths(self) -> NDArray[np.float64]:
        return np.add.reduceat(lengths(self.sides.values), self.sides.starts[:-1])

    @cached_property
    def webs(self) -> Numbers:
        """A number for each loop, shared by a hole and the outer loops of the regions that fill it."""
        return components(len(self.loop_areas), self.side_loops[::2], self.side_loops[1::2])

    def loops_of(self, regions: Numbers, is_wanted: NDArray[np.bool] | bool = True) -> Lists:
        """Each region's outer loop, and then those of its holes that are wanted."""
        ranks = np.full(len(self.outers) + 1, len(regions))
        ranks[regions] = np.arange(len(regions))
        is_hole = self.loop_areas < 0
        places = np.where(is_wanted | ~is_hole, ranks[self.loop_regions], len(regions))
        counts = np.bincount(places, minlength=len(regions) + 1)[:-1]
        return Lists.of(np.lexsort((is_hole, places))[: counts.sum()], counts)

    def outlines(self, loops: Lists, sides: Lists | None = None) -> Lists:
        """For each list of loops, their curves, with `path` numbering the loops. `sides` may replace the true ones."""
        around = self.curves_of(self.loops.take(loops.values), sides)
        around.values["path"] = around.owners
        return Lists(around.values, around.starts[loops.starts])

    def curves_of(self, loops: Lists, sides: Lists | None = None) -> Lists:
        """The curves around these lists of sides."""
        picked = (sides or self.sides).take(loops.values)
        return Lists(picked.values, picked.starts[loops.starts])


@dataclass(frozen=True, eq=False)
class Loop:
    curves: CurveArray

    @cached_property
    def polygon(self) -> Points:
        samples = sample(self.curves, POLYGON_STEP)
        places = np.searchsorted(samples["curve"], np.arange(len(self.curves)))
        return np.insert(samples["x"].astype(float) + 1j * samples["y"], places, starts(self.curves))

    @cached_property
    def area(self) -> float:
        """Positive for an outer loop, and negative for a hole."""
        return signed_area(self.polygon)


@dataclass(frozen=True, eq=False)
class Region:
    paint: int
    outer: Loop
    holes: list[Loop]


def regions_of(borders: CurveArray, size: Size) -> list[Region]:
    """`Faces` as objects, largest first. The curves keep their `path`."""
    faces = Faces(borders, size)
    loops = [Loop(curves) for curves in faces.curves_of(faces.loops).split()]
    numbers = (each.tolist() for each in faces.loops_of(np.arange(len(faces.paints))).split())
    return [
        Region(paint, loops[outer], [loops[hole] for hole in holes])
        for paint, (outer, *holes) in zip(faces.paints.tolist(), numbers, strict=True)
    ]


def _with_frame(borders: CurveArray, size: Size) -> CurveArray:
    """The curves that part two paints, and the whole frame."""
    is_rim, is_seen = on_frame(borders, *size), borders["left"] != borders["right"]
    inner = borders.compress(is_seen & ~is_rim)
    frame = whole_frame(borders.compress(is_rim & is_seen), size, starts(inner))
    frame["left"] = frame["path"] = OUTSIDE
    return join([frame, inner])


def _sides(curves: CurveArray) -> Lists:
    is_start = np.ones(len(curves) + 1, bool)
    is_start[1:-1] = (starts(curves)[1:] != ends(curves)[:-1]) | (curves["path"][1:] == OUTSIDE)
    is_start[path_starts(curves)] = True
    bounds = np.flatnonzero(is_start)
    both = Lists(join([curves, reverse(curves)]), np.append(bounds, 2 * len(curves) - bounds[-2::-1]))
    paths = np.arange(len(bounds) - 1)
    return both.take(np.stack([paths, 2 * len(paths) - 1 - paths], axis=1).ravel())
