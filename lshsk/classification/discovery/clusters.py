"""The contiguous regions of a set of points in any dimension, from those points alone (Remarks F.2 and E.6).

Recursive LSH cuts space into buckets small enough to search in full. Near points in a bucket are linked, and linked
points merge into regions, each the union of balls around its members: a union of degree-2 threshold functions.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.lsh import hyperplanes

Points = NDArray[np.float32]
LINK = np.dtype([("length", "f4"), ("one", "i8"), ("other", "i8")])
OUTLIER = -1
BUCKET = 512
TABLES = 8


class Scale(NamedTuple):
    near: float
    """Points this close are the same thing."""
    far: float
    """A gap this wide always parts two regions."""

    def reach(self, members: int, widest: float) -> float:
        """How wide a gap a region can bridge: twice its widest so far, and more while it is too small to tell."""
        return min(self.far, self.near + 2 * widest + self.far / members)


class Regions(NamedTuple):
    numbers: NDArray[np.intp]
    """Each point's region, from 0 for the largest, or OUTLIER."""
    reaches: NDArray[np.float32]
    """The radius of each region's balls."""
    gaps: NDArray[np.float32]
    """From each point to the nearest other."""


def find_regions(points: Points, scale: Scale) -> Regions:
    """A region has three members or more, or two that are the same thing."""
    links = np.sort(np.concatenate([np.zeros(0, LINK), *(_links(points, bucket) for bucket in _buckets(points))]))
    gaps = np.full(len(points), np.inf, np.float32)
    for end in ("one", "other"):
        np.minimum.at(gaps, links[end], links["length"])
    roots, widest = _merge(len(points), links[links["length"] <= scale.far], scale)
    distinct, firsts, owners, sizes = np.unique(roots, return_index=True, return_inverse=True, return_counts=True)
    order = np.lexsort([firsts, -sizes])
    order = order[((sizes > 2) | ((sizes == 2) & (widest[distinct] <= scale.near)))[order]]
    numbers = np.full(len(distinct), OUTLIER)
    numbers[order] = np.arange(len(order))
    reaches = [scale.reach(sizes[region], widest[distinct[region]]) for region in order]
    return Regions(numbers[owners], np.array(reaches, np.float32), gaps)


def distances(points: Points, others: Points) -> Points:
    squares = (points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * points @ others.T
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


def _buckets(points: Points) -> Iterator[NDArray[np.intp]]:
    """Each table halves every bucket by its next hyperplane until all are small. Tables cut in different places.

    Halves overlap a little, and ties fall differently in each table, so that no cut is blind in all of them.
    """
    rng = np.random.default_rng(0)
    depth = (max(len(points) - 1, 0) // BUCKET).bit_length()
    hashes = hyperplanes(points.shape[1], TABLES if depth else 1, 1.0, depth)
    for heights in hashes.positions(points).transpose(1, 2, 0):
        buckets = [rng.permutation(len(points))]
        for height in heights:
            ranked = (bucket[np.argsort(height[bucket], kind="stable")] for bucket in buckets)
            buckets = [
                half for bucket in ranked for half in (bucket[: len(bucket) // 2 + 1], bucket[len(bucket) // 2 - 1 :])
            ]
        yield from (bucket for bucket in buckets if len(bucket) > 1)


def _links(points: Points, bucket: NDArray[np.intp]) -> NDArray[np.void]:
    """The bucket's minimum spanning tree, by Prim's algorithm. Unlike nearest neighbors, copies cannot crowd it."""
    between = distances(points[bucket], points[bucket])
    gaps, nearest = np.full(len(bucket), np.inf, np.float32), np.zeros(len(bucket), np.intp)
    is_waiting, latest, links = np.ones(len(bucket), bool), 0, []
    for _ in range(len(bucket) - 1):
        is_waiting[latest], gaps[latest] = False, np.inf
        is_nearer = is_waiting & (between[latest] < gaps)
        np.copyto(gaps, between[latest], where=is_nearer)
        nearest[is_nearer] = latest
        latest = int(gaps.argmin())
        links.append((gaps[latest], bucket[latest], bucket[nearest[latest]]))
    return np.array(links, LINK)


def _merge(count: int, links: NDArray[np.void], scale: Scale) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Join groups along the links, shortest first, where both can reach. Gives each point's root, and widest links."""
    parents, sizes, widest = list(range(count)), [1] * count, [0.0] * count

    def root(point: int) -> int:
        while parents[point] != point:
            parents[point] = point = parents[parents[point]]
        return point

    for length, one, other in links.tolist():
        small, large = sorted((root(one), root(other)), key=sizes.__getitem__)
        if small != large and all(length <= scale.reach(sizes[group], widest[group]) for group in (small, large)):
            parents[small], sizes[large], widest[large] = large, sizes[large] + sizes[small], length
    return np.array([root(point) for point in range(count)], np.intp), np.array(widest)
