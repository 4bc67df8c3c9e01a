"""Where stretches of line end and meet: each is carried on, and those that continue each other are joined."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.polygons import segment_distances
from lshsk.core.trace.medial import ALIKE, MIN_LINE, Mesh

PULL = 0.01
"""Of a knot's middle on its meeting point, beside 1 from each line. It decides only where those are parallel."""
MAX_MISS_SHARE, MAX_MISS = 0.55, 0.35
"""How far ink may lie beyond the strokes that stand for it: a share of their radius, plus some pixels."""
TIP_SHARE, MAX_TIP_SHARE = 0.5, 2.5
"""Ink that is thinner than the first share of its line is the tip of a corner, which may be missed by the second."""
MAX_SWELL = 1.75
"""Where lines cross, they are up to so many times as wide. A wider knot is a blob, such as a dot or an arrowhead."""
MAX_KNOT_TRIANGLES = 2000
"""So is a larger one. Lines stop at its border, since each would have to be measured against all of it."""
WAY_SHARES = np.array([[1 / 2], [1]])
"""A straight way is checked at its middle and its end."""
STRAIGHT_ON = math.cos(math.radians(40))
"""Of three or more lines, two that turn less than this are one."""


class End(NamedTuple):
    """Stretch s has the ends 2s and 2s + 1."""

    number: int
    chord: int
    """The last, as an edge of the knot."""
    point: complex
    heading: complex
    radius: float


class Line(NamedTuple):
    points: list[complex]
    width: float
    region: int
    is_closed: bool


class Knot:
    """The disks that fit in it, and the lines that end there."""

    def __init__(self, mesh: Mesh, triangles: NDArray[np.intp], ends: list[End]) -> None:
        self.centers, self.radii, self.ends = mesh.centers[triangles], mesh.radii[triangles], ends
        self.rims = mesh.points[mesh.corners[triangles]].ravel()
        """Three points where each disk touches the border."""
        self.starts, self.pens = np.array([end.point for end in ends]), np.array([end.radius for end in ends])

    def meeting_point(self) -> complex:
        """Where one line's pen reaches the tip; or the point nearest to all the lines, carried straight on."""
        ends = self.ends
        if len(ends) == 1:
            _, _, point, heading, pen = ends[0]
            ahead = ((self.centers - point) / heading).real + np.minimum(self.radii, pen) - pen
            return complex(point + max(ahead.max(), 0) * heading)
        middle = complex(self.centers[self.radii.argmax()] if len(ends) > 2 else self.starts.mean())
        # By least squares: an offset z lies (z - h² z*) / 2 from a line with heading h.
        weight, twist = len(ends) / 2 + PULL, sum(end.heading**2 for end in ends) / 2
        aim = sum((end.point - middle) - end.heading**2 * (end.point - middle).conjugate() for end in ends) / 2
        return middle + (weight * aim + twist * aim.conjugate()) / (weight**2 - abs(twist) ** 2)

    def is_within_reach(self, point: complex) -> bool:
        """Whether the straight way to it from each end keeps to the ink."""
        ways = self.starts + WAY_SHARES * (point - self.starts)
        centers, radii = np.append(self.centers, self.starts), np.append(self.radii, self.pens)
        return bool(((abs(ways[..., None] - centers) - radii).min(axis=-1) < MAX_MISS).all())

    def misses(self, ways: list[list[complex]], pens: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each disk, how much further than is allowed it reaches beyond these strokes."""
        firsts, lasts = (
            np.array([point for way in ways for point in way[part]]) for part in (slice(-1), slice(1, None))
        )
        pens = pens.repeat([len(way) - 1 for way in ways])
        shares = np.where(self.radii > TIP_SHARE * self.pens.min(), MAX_MISS_SHARE, MAX_TIP_SHARE)[:, None]
        beyond = segment_distances(self.rims, firsts, lasts) - pens
        return np.asarray((beyond - shares.repeat(3, axis=0) * pens).min(axis=1).reshape(-1, 3).max(axis=1) - MAX_MISS)


class Network:
    """A mesh's lines, and the loops around what they leave unexplained."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh, self.stretches = mesh, mesh.stretches()
        self.ways: dict[int, list[complex]] = {}
        """The points through which an end is carried on."""
        self.spurs: list[Line] = []
        self.partners: dict[int, int] = {}
        self.blobs: list[tuple[NDArray[np.intp], list[End]]] = []
        """Each one's triangles, and the lines that end in it."""
        knots, ends = mesh.knots(self.stretches), defaultdict(list)
        for end in self._ends():
            ends[knots[end.chord // 3]].append(end)
        order = knots.argsort(kind="stable")
        bounds = knots[order].searchsorted(np.add.outer(list(ends), [0, 1])).tolist()
        for (start, stop), meeting in zip(bounds, ends.values(), strict=True):
            self._untie(order[start:stop], meeting)

    def shapes(self) -> list[Line]:
        """Lines, and loops around blobs with no width. A region has none if it is mostly blobs with short necks."""
        credit: dict[int, float] = defaultdict(float)
        for stretch in self.stretches:
            credit[stretch.region] += stretch.length / (2 * stretch.radius)
        for _, ends in self.blobs:
            credit[self.stretches[ends[0].number // 2].region] -= MIN_LINE
        return [line for line in (*self._lines(), *self.spurs, *self._blob_loops()) if credit[line.region] >= MIN_LINE]

    def _lines(self) -> Iterator[Line]:
        """Open ones first, from their free ends, so that whatever is left is a ring."""
        is_done = bytearray(len(self.stretches))
        for end in sorted(range(2 * len(self.stretches)), key=self.partners.__contains__):
            points: list[complex] = []
            parts = []
            while end >= 0 and not is_done[end // 2]:
                is_done[end // 2] = True
                parts.append(self.stretches[end // 2])
                points += self.ways.get(end, [])[::-1] + parts[-1].points[:: -1 if end % 2 else 1]
                points += self.ways.get(end ^ 1, [])
                end = self.partners.get(end ^ 1, -1)
            if parts:
                width = 2 * sum(part.radius * part.length for part in parts) / sum(part.length for part in parts)
                yield Line(points, width, parts[0].region, end >= 0 or parts[0].is_closed)

    def _blob_loops(self) -> Iterator[Line]:
        """Along the region's border, and straight across each line that leaves the blob."""
        mesh, following = self.mesh, self.mesh.following.tolist()
        for triangles, ends in self.blobs:
            shortcuts = {int(mesh.firsts[end.chord]): int(mesh.lasts[end.chord]) for end in ends}
            waiting = set(mesh.corners[triangles].ravel().tolist()) | shortcuts.keys()
            for start in sorted(waiting):
                loop, at = [], start
                while at in waiting:
                    waiting.remove(at)
                    loop.append(at)
                    at = shortcuts.get(at, following[at])
                if len(loop) > 2:
                    yield Line(mesh.points[loop].tolist(), 0, int(mesh.regions[start]), True)

    def _ends(self) -> Iterator[End]:
        for number, (chords, points, radius, _, _, is_closed) in enumerate(self.stretches):
            if not is_closed:
                # The sides bend away at the very end, so the heading is read a radius before it.
                back = min(round(radius * len(chords) / self.stretches[number].length), len(chords) // 2)
                last = int(self.mesh.twins[chords[-1]])
                yield End(2 * number, chords[0], points[0], -self.mesh.heading(chords[back]), radius)
                yield End(2 * number + 1, last, points[-1], self.mesh.heading(chords[-1 - back]), radius)

    def _untie(self, triangles: NDArray[np.intp], ends: list[End]) -> None:
        if len(triangles) > MAX_KNOT_TRIANGLES:
            self.blobs.append((triangles, ends))
            return
        knot = Knot(self.mesh, triangles, ends)
        meeting = knot.meeting_point()
        is_direct = knot.is_within_reach(meeting)
        if is_direct and knot.misses([[end.point, meeting] for end in ends], knot.pens).max() <= 0:
            self._join(ends, meeting + (self._cut_off(triangles, ends[0]) if len(ends) == 1 else 0))
        elif knot.radii.max() <= MAX_SWELL * knot.pens.max() + MAX_MISS:
            self._wind_through(triangles, knot)
        else:
            self.blobs.append((triangles, ends))
            if is_direct:
                self._join(ends, meeting)

    def _cut_off(self, triangles: NDArray[np.intp], end: End) -> complex:
        """A line that the frame or another line cuts off does not end there, so its middle runs on to the cut."""
        corners = self.mesh.corners[triangles].ravel()
        ahead = (self.mesh.points[corners] / end.heading).real
        return end.radius * end.heading if self.mesh.abuts[corners[ahead > ahead.max() - MAX_MISS]].any() else 0

    def _wind_through(self, triangles: NDArray[np.intp], knot: Knot) -> None:
        """Each way follows the mesh until it meets an earlier one: the ends first, then whatever they leave bare."""
        first, *others = _straightest_first(knot.ends)
        parents, taken = self._tree(triangles, first.chord // 3), {-1}

        def way_from(triangle: int) -> list[complex]:
            way = [triangle]
            while way[-1] not in taken:
                taken.add(way[-1])
                way.append(parents[way[-1]])
            return [first.point if each < 0 else complex(self.mesh.centers[each]) for each in way]

        ways, pen = [[first.point, first.point]], float(knot.pens.mean())
        for end in others:
            self.ways[end.number] = way_from(end.chord // 3)
            ways.append([end.point, *self.ways[end.number]])
        if others and _are_alike(first, others[0]):
            self.partners[first.number], self.partners[others[0].number] = others[0].number, first.number
        while True:
            misses = knot.misses(ways, np.full(len(ways), pen))
            barest = int(triangles[misses.argmax()])
            if misses.max() <= 0 or barest in taken:
                return
            ways.append(way_from(barest))
            if len(ways) == 2:
                self.ways[first.number] = ways[-1][::-1]
            elif abs(ways[-1][0] - ways[-1][-1]) > MAX_MISS:
                self.spurs.append(Line(ways[-1], 2 * pen, self.stretches[first.number // 2].region, False))

    def _tree(self, triangles: NDArray[np.intp], root: int) -> dict[int, int]:
        """For each of a knot's triangles, the next one toward the root, whose own is -1."""
        beside = dict(zip(triangles.tolist(), (self.mesh.twins.reshape(-1, 3)[triangles] // 3).tolist(), strict=True))
        parents, waiting = {root: -1}, [root]
        for triangle in waiting:
            found = [each for each in beside[triangle] if each in beside and each not in parents]
            parents.update((each, triangle) for each in found)
            waiting += found
        return parents

    def _join(self, ends: list[End], meeting: complex) -> None:
        self.ways.update((end.number, [meeting]) for end in ends)
        for one, other in sorted(combinations(ends, 2), key=_turn):
            is_straight = len(ends) == 2 or _turn((one, other)) < -STRAIGHT_ON
            if is_straight and _are_alike(one, other) and self.partners.keys().isdisjoint((one.number, other.number)):
                self.partners[one.number], self.partners[other.number] = other.number, one.number


def _turn(pair: tuple[End, End]) -> float:
    """From -1 for two that run straight on, to 1 for a hairpin."""
    return (pair[0].heading / pair[1].heading).real


def _are_alike(one: End, other: End) -> bool:
    return 1 / ALIKE < one.radius / other.radius < ALIKE


def _straightest_first(ends: list[End]) -> list[End]:
    pair = min(combinations(ends, 2), key=_turn, default=())
    return [*pair, *(end for end in ends if end not in pair)]
