"""Points and boxes of whole numbers, with any number of axes."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from operator import add, sub
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Point = tuple[int, ...]
Axes = Sequence[NDArray[np.float64]]
"""A grid of points, by their coordinates along each axis."""
SLAB_VOXELS = 1 << 17
"""So that the floats made for a slab stay in the processor's cache."""


def plus(point: Sequence[int], shift: Sequence[int]) -> Point:
    return tuple(map(add, point, shift))


def minus(point: Sequence[int], shift: Sequence[int]) -> Point:
    return tuple(map(sub, point, shift))


@cache
def orthants(dimensions: int) -> tuple[Point, ...]:
    """The buckets that meet at the origin, in reading order."""
    return tuple(product((-1, 0), repeat=dimensions))


class Extent(NamedTuple):
    """The voxels from `start` up to, but without, `stop`."""

    start: Point
    stop: Point

    @classmethod
    def of(cls, shape: Sequence[int]) -> "Extent":
        return cls((0,) * len(shape), tuple(shape))

    @classmethod
    def bucket(cls, origin: Point, width: int, bucket: Point) -> "Extent":
        """The points x with floor((x - origin) / width) = bucket."""
        start = tuple([at + width * step for at, step in zip(origin, bucket, strict=True)])
        return cls(start, tuple([at + width for at in start]))

    @property
    def shape(self) -> Point:
        return minus(self.stop, self.start)

    @property
    def voxels(self) -> int:
        shape = self.shape
        return math.prod(shape) if min(shape) > 0 else 0

    @property
    def middle(self) -> Point:
        return tuple([(start + stop) // 2 for start, stop in zip(*self, strict=True)])

    @property
    def slices(self) -> tuple[slice, ...]:
        return tuple(map(slice, *self))

    def meet(self, other: "Extent") -> "Extent":
        return Extent(tuple(map(max, self.start, other.start)), tuple(map(min, self.stop, other.stop)))

    def moved(self, shift: Point) -> "Extent":
        return Extent(plus(self.start, shift), plus(self.stop, shift))

    def seen_from(self, origin: Point) -> "Extent":
        return Extent(minus(self.start, origin), minus(self.stop, origin))

    def grown(self, margin: int) -> "Extent":
        return Extent(tuple([at - margin for at in self.start]), tuple([at + margin for at in self.stop]))

    def holds(self, point: Sequence[int]) -> bool:
        return all(start <= at < stop for start, at, stop in zip(self.start, point, self.stop, strict=True))

    def grid(self) -> Axes:
        return [np.arange(start, stop, dtype=float) for start, stop in zip(*self, strict=True)]

    def slabs(self) -> Iterator["Extent"]:
        """The same voxels, cut across the first axis into pieces of a handy size."""
        step = max(1, SLAB_VOXELS // math.prod(self.shape[1:]))
        for at in range(self.start[0], self.stop[0], step):
            yield Extent((at, *self.start[1:]), (min(at + step, self.stop[0]), *self.stop[1:]))


def around(mask: NDArray[Any]) -> Extent:
    """The smallest box that holds all that is not zero."""
    axes = set(range(mask.ndim))
    spans = [np.flatnonzero(mask.any(axis=tuple(axes - {axis}))).tolist() or [0, -1] for axis in range(mask.ndim)]
    return Extent(tuple(span[0] for span in spans), tuple(span[-1] + 1 for span in spans))
