"""The nodes of the DAG.

A node has its own origin and does not know where it stands: the edge to it holds that shift (Remark E.4). It is
hashed by its contents, so two nodes are equal when they draw alike by the same means, whichever sketches hold them.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.polynomials import degree_of, exponents
from lshsk.core.tree.boxes import Extent, Point, minus, orthants
from lshsk.core.tree.heights import Polynomial

DIGEST_BYTES = 16
MIN_WIDTH = 8
"""Of a bucket."""
MAX_BLOCK_WIDTH = 32
MAX_CHANNELS = 4
MAX_DEGREE = 5
MAX_PARTS = 2**18
MAX_DOTS = 24
"""In a leaf. More would cost as much as a split."""
SHADE_STEPS = 4
"""To a level, in a Shade's coefficients."""


class Entry:
    """Whatever the secondary table holds."""

    def contents(self) -> tuple[Any, ...]:
        raise NotImplementedError

    def children(self) -> Iterable["Entry"]:
        return ()

    @cached_property
    def digest(self) -> bytes:
        """A hash of the entry and of all that lies under it. Stored sketches name their roots by it."""
        text = json.dumps((type(self).__name__, self.contents()), default=lambda entry: entry.digest.hex())
        return blake2b(text.encode(), digest_size=DIGEST_BYTES).digest()

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Entry) and self.digest == other.digest

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.digest.hex()}>"


@dataclass(frozen=True, eq=False, repr=False)
class Surface(Entry):
    """Where a polynomial is zero: a curve in a picture. Its variables are the coordinates over 2 ** `scale`."""

    dimensions: int
    scale: int
    coefficients: tuple[int, ...]

    def contents(self) -> tuple[Any, ...]:
        return self.dimensions, self.scale, self.coefficients

    @property
    def degree(self) -> int:
        return degree_of(len(self.coefficients), self.dimensions)

    @cached_property
    def terms(self) -> dict[Point, float]:
        """The coefficients on the coordinates themselves, by the power of each."""
        pairs = zip(exponents(self.degree, self.dimensions), self.coefficients, strict=True)
        return {powers: value / 2 ** (self.scale * sum(powers)) for powers, value in pairs}

    @cached_property
    def cube(self) -> NDArray[np.float64]:
        """The same, as `Polynomial` takes them."""
        cube = np.zeros((self.degree + 1,) * self.dimensions)
        for powers, value in self.terms.items():
            cube[powers[::-1]] = value
        return np.atleast_3d(cube)

    @cached_property
    def varies(self) -> tuple[bool, ...]:
        """For each axis, whether the polynomial depends on it."""
        used = [powers for powers, value in self.terms.items() if value]
        return tuple(any(powers[axis] for powers in used) for axis in range(self.dimensions))


class Cut(NamedTuple):
    """A surface, and where its origin stands."""

    shift: Point
    surface: Surface

    def polynomial(self, pitch: Sequence[float] = (1, 1, 1)) -> Polynomial:
        return Polynomial(self.surface.cube, self.shift, pitch)


class Dot(NamedTuple):
    """A voxel beside a surface that the polynomial gets wrong."""

    point: Point
    value: int


@dataclass(frozen=True, eq=False, repr=False)
class Leaf(Entry):
    """Thresholded polynomials: the value is `fills[i]`, where bit k of i says whether cut k is above zero.

    With no cut the leaf is flat. With several it is an edge or a corner, in one piece at any size (Remark E.6).
    """

    cuts: tuple[Cut, ...]
    fills: tuple[int, ...]
    dots: tuple[Dot, ...] = ()

    def contents(self) -> tuple[Any, ...]:
        return self.cuts, self.fills, self.dots

    def children(self) -> Iterable[Entry]:
        return (cut.surface for cut in self.cuts)


@dataclass(frozen=True, eq=False, repr=False)
class Shade(Entry):
    """A polynomial image: the premultiplied levels of each channel, on the coordinates over 2 ** `scale`."""

    scale: int
    coefficients: tuple[tuple[int, ...], ...]
    """For each channel, in SHADE_STEPS to a level."""

    def contents(self) -> tuple[Any, ...]:
        return self.scale, self.coefficients

    def degree(self, dimensions: int) -> int:
        return degree_of(len(self.coefficients[0]), dimensions)


@dataclass(frozen=True, eq=False, repr=False)
class Block(Entry):
    """Where the recursion ends without a polynomial: one constant for each voxel, from the origin on."""

    voxels: NDArray[np.uint16]
    """With a last axis for the channels."""

    def contents(self) -> tuple[Any, ...]:
        return self.voxels.shape, blake2b(self.voxels.astype("<u2").tobytes()).hexdigest()


class Edge(NamedTuple):
    """A pointer to a node, and where that node's origin stands."""

    shift: Point
    node: "Node"

    def seen_from(self, origin: Point) -> "Edge":
        """A node that is alike all along an axis has no place on it, so its parents can be alike too."""
        moves = placed_axes(self.node, len(origin))
        return Edge(tuple([at * used for at, used in zip(minus(self.shift, origin), moves, strict=True)]), self.node)


@dataclass(frozen=True, eq=False, repr=False)
class Branch(Entry):
    """A tile split at its origin: the point x goes to the bucket floor(x / width), which is -1 or 0 on each axis."""

    width: int
    edges: dict[Point, Edge]
    """By bucket, in reading order. A bucket that lies outside the image has none."""

    def contents(self) -> tuple[Any, ...]:
        return self.width, tuple(self.edges.items())

    def children(self) -> Iterable[Entry]:
        return (edge.node for edge in self.edges.values())

    def within(self, extent: Extent) -> Iterator[tuple[Extent, Edge]]:
        origin = (0,) * len(extent.start)
        for bucket in orthants(len(origin)):
            if bucket in self.edges and (part := Extent.bucket(origin, self.width, bucket).meet(extent)).voxels:
                yield part, self.edges[bucket]

    def edge_at(self, voxel: Point) -> Edge:
        return self.edges[tuple(at // self.width for at in voxel)]


@dataclass(frozen=True, eq=False, repr=False)
class Sheet(Entry):
    """A root whose parts stand apart, each centered and sketched alone. They are drawn in order, over the `rest`."""

    rest: Edge
    parts: tuple[tuple[Extent, Edge], ...]

    def contents(self) -> tuple[Any, ...]:
        return self.rest, self.parts

    def children(self) -> Iterable[Entry]:
        return (self.rest.node, *(edge.node for _, edge in self.parts))

    @cached_property
    def buckets(self) -> dict[tuple[int, Point], list[int]]:
        """By width and floor(x / width), the parts of about that width that reach into the bucket."""
        found = defaultdict(list)
        for number, (extent, _) in enumerate(self.parts):
            width = 1 << max(extent.shape).bit_length()
            spans = (range(start // width, (stop - 1) // width + 1) for start, stop in zip(*extent, strict=True))
            for bucket in product(*spans):
                found[width, bucket].append(number)
        return dict(found)

    @cached_property
    def widths(self) -> set[int]:
        return {width for width, _ in self.buckets}

    def within(self, extent: Extent) -> Iterator[tuple[Extent, Edge]]:
        yield extent, self.rest
        yield from ((shared, edge) for part, edge in self.parts if (shared := part.meet(extent)).voxels)

    def edge_at(self, voxel: Point) -> Edge:
        keys = ((width, tuple(at // width for at in voxel)) for width in self.widths)
        held = [number for key in keys for number in self.buckets.get(key, ()) if self.parts[number][0].holds(voxel)]
        return self.parts[max(held)][1] if held else self.rest


Node = Leaf | Shade | Block | Branch | Sheet


def placed_axes(entry: Entry, dimensions: int) -> tuple[bool, ...]:
    """For each axis, whether a shift along it changes what the entry draws."""
    if isinstance(entry, Surface):
        return entry.varies
    if isinstance(entry, Leaf) and not entry.dots:
        return tuple(any(cut.surface.varies[axis] for cut in entry.cuts) for axis in range(dimensions))
    return (True,) * dimensions


def flat(value: int, dimensions: int) -> Edge:
    return Edge((0,) * dimensions, Leaf((), (value,)))


def centered(cuts: Sequence[Cut], fills: Sequence[int], dots: Sequence[Dot]) -> Edge:
    """A leaf with its origin on its own surfaces, so that the same corner is the same leaf wherever it stands."""
    axes = range(len(cuts[0].shift))
    fallback = dots[0].point if dots else (0,) * len(axes)
    origin = tuple(next((cut.shift[i] for cut in cuts if cut.surface.varies[i]), fallback[i]) for i in axes)
    own = (Cut(tuple((shift[i] - origin[i]) * surface.varies[i] for i in axes), surface) for shift, surface in cuts)
    return Edge(origin, Leaf(tuple(own), tuple(fills), tuple(Dot(minus(at, origin), value) for at, value in dots)))
