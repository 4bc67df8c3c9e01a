"""A DAG as numbers, from the root down (Algorithm 2). An entry is spelled out once, and is a pointer after that.

The entries are numbered as they are finished, on from those that the secondary table already holds.
"""

from enum import IntEnum, auto
from typing import Any

import numpy as np

from lshsk.core.polynomials import exponents
from lshsk.core.secondary import SecondaryTable
from lshsk.core.tree.boxes import Extent, Point, minus, orthants, plus
from lshsk.core.tree.nodes import (
    MAX_BLOCK_WIDTH,
    MAX_CHANNELS,
    MAX_DEGREE,
    MAX_DOTS,
    MAX_PARTS,
    MIN_WIDTH,
    Block,
    Branch,
    Cut,
    Dot,
    Edge,
    Entry,
    Leaf,
    Node,
    Shade,
    Sheet,
    Surface,
    flat,
)
from lshsk.errors import DamagedError
from lshsk.files.stored.range_coder import RangeCoder
from lshsk.files.stored.voxel_coder import VoxelCoder

MAX_SCALE = 32
ROOT_WIDTH = 1 << MAX_SCALE
"""Only the root may be a Sheet, and each Branch is narrower than its parent, which bounds the depth."""
SIZE_MODELS = 10


class Kind(IntEnum):
    FLAT = 0
    POINTER = auto()
    LEAF = auto()
    BLOCK = auto()
    BRANCH = auto()
    NONE = auto()
    SHADE = auto()
    SHEET = auto()


class Place(IntEnum):
    """How one coordinate of a shift is given."""

    GUESSED = 0
    AS_BEFORE = auto()
    ZERO = auto()
    SPELLED = auto()


class Model(IntEnum):
    HEADER = 0
    KIND = auto()
    POINTER = auto()
    SURFACE = auto()
    NEW_PLACE = auto()
    BLOCK_PLACE = auto()
    OLD_PLACE = auto()
    CUT_PLACE = auto()
    SHIFT = auto()
    FLAT = auto()
    FILL = auto()
    CUTS = auto()
    DOTS = auto()
    DOT = auto()
    DEGREE = auto()
    SCALE = auto()
    BITS = auto()
    SIDE = auto()
    VOXEL = auto()
    PART = auto()
    LEVEL = auto()
    COEFFICIENT = auto()
    """The first of SIZE_MODELS."""


KINDS = {Leaf: Kind.LEAF, Block: Kind.BLOCK, Branch: Kind.BRANCH, Shade: Kind.SHADE, Sheet: Kind.SHEET}


def require(condition: object) -> None:
    if not condition:
        raise DamagedError("the sketch is damaged: its numbers do not fit together")


class _Codec:
    def __init__(self, coder: RangeCoder, table: SecondaryTable[Entry], dimensions: int) -> None:
        self.coder, self.voxels, self.table = coder, VoxelCoder(coder, Model.VOXEL), table
        self.dimensions, self.zero = dimensions, (0,) * dimensions
        self.last_place: dict[Entry, Point] = {}
        """A leaf or a surface that several tiles share stands in the same place for them all."""

    def guesses(self, origin: Point, guess: Point, old: Entry | None) -> list[Point]:
        """The shift that each Place stands for."""
        return [guess, minus(self.last_place.get(old, origin) if old else origin, origin), self.zero]

    def edge_model(self, kind: Kind, old: Entry | None, tile: Extent) -> tuple[Model, Point]:
        """The model of an edge's shift, and the guess at it."""
        if kind == Kind.BLOCK or isinstance(old, Block):
            return Model.BLOCK_PLACE, tile.start
        return Model.OLD_PLACE if old else Model.NEW_PLACE, tile.middle

    def coefficient_runs(self, degree: int, bits: int) -> list[tuple[int, int]]:
        """The model and the count of the terms of each order. The linear ones are the largest."""
        ends = [0, *(len(exponents(order, self.dimensions)) for order in range(degree + 1))]
        sizes = (min(max(bits - 2 * (order != 1), 0), SIZE_MODELS - 1) for order in range(degree + 1))
        return [(Model.COEFFICIENT + size, ends[order + 1] - ends[order]) for order, size in enumerate(sizes)]


class DagWriter(_Codec):
    def edge(self, edge: Edge, origin: Point, tile: Extent) -> None:
        """`origin` is where the parent stands in the image, and `tile` is in the parent's coordinates."""
        shift, node = edge
        if isinstance(node, Leaf) and not node.cuts:
            self.coder.write(Model.KIND, Kind.FLAT)
            self.coder.write(Model.FLAT, node.fills)
            return
        old = node if node in self.table.numbers else None
        kind = Kind.POINTER if old else KINDS[type(node)]
        self.coder.write(Model.KIND, kind)
        if old:
            self.coder.write(Model.POINTER, len(self.table.entries) - 1 - self.table.numbers[node])
        self._shift(shift, origin, *self.edge_model(kind, old, tile), old)
        if not old:
            self._node(node, plus(origin, shift))
            self.table.add(node)
        self.last_place[node] = plus(origin, shift)

    def _shift(self, shift: Point, origin: Point, model: Model, guess: Point, old: Entry | None) -> None:
        choices = zip(shift, zip(*self.guesses(origin, guess, old), strict=True), strict=True)
        places = [(*known, at).index(at) for at, known in choices]
        self.coder.write(model, places)
        gaps = zip(minus(shift, guess), places, strict=True)
        self.coder.write(Model.SHIFT, [gap for gap, place in gaps if place == Place.SPELLED], True)

    def _node(self, node: Node, origin: Point) -> None:
        write = self.coder.write
        match node:
            case Leaf():
                self._leaf(node, origin)
            case Shade():
                write(Model.HEADER, [node.scale, len(node.coefficients), node.degree(self.dimensions)])
                write(Model.LEVEL, node.coefficients, True)
            case Block():
                write(Model.SIDE, node.voxels.shape[:-1])
                write(Model.HEADER, node.voxels.shape[-1] - 1)
                self.voxels.code(_as_planes(node.voxels))
            case Branch():
                write(Model.SCALE, node.width.bit_length() - 1)
                for bucket in orthants(self.dimensions):
                    if bucket in node.edges:
                        self.edge(node.edges[bucket], origin, Extent.bucket(self.zero, node.width, bucket))
                    else:
                        write(Model.KIND, Kind.NONE)
            case Sheet():
                self.edge(node.rest, origin, Extent(self.zero, self.zero))
                write(Model.HEADER, len(node.parts) - 1)
                before = Extent(self.zero, self.zero)
                for extent, edge in node.parts:
                    write(Model.PART, minus(extent.start, before.start), True)
                    write(Model.PART, minus(extent.shape, before.shape), True)
                    self.edge(edge, origin, before := extent)

    def _leaf(self, leaf: Leaf, origin: Point) -> None:
        write = self.coder.write
        write(Model.CUTS, len(leaf.cuts) - 1)
        for shift, surface in leaf.cuts:
            old = surface if surface in self.table.numbers else None
            write(Model.SURFACE, len(self.table.entries) - self.table.numbers[surface] if old else 0)
            if not old:
                self._surface(surface)
            self._shift(shift, origin, Model.CUT_PLACE, self.zero, old)
            self.last_place[surface] = plus(origin, shift)
        write(Model.FILL, [leaf.fills[0], *(fill ^ leaf.fills[0] for fill in leaf.fills[1:])])
        write(Model.DOTS, len(leaf.dots))
        for point, value in leaf.dots:
            write(Model.DOT, point, True)
            write(Model.FILL, value ^ leaf.fills[0])

    def _surface(self, surface: Surface) -> None:
        bits, done = max(map(abs, surface.coefficients)).bit_length(), 0
        self.coder.write(Model.DEGREE, surface.degree - 1)
        self.coder.write(Model.SCALE, surface.scale)
        self.coder.write(Model.BITS, bits)
        for model, count in self.coefficient_runs(surface.degree, bits):
            self.coder.write(model, surface.coefficients[done : (done := done + count)], True)
        self.table.add(surface)


class DagReader(_Codec):
    """Checks what bounds its own work. Whether a DAG fits its image is for the caller to check."""

    def edge(self, origin: Point, tile: Extent, max_width: int = ROOT_WIDTH) -> Edge:
        found = self._edge(origin, tile, max_width)
        require(found)
        assert found
        return found

    def _edge(self, origin: Point, tile: Extent, max_width: int) -> Edge | None:
        kind = Kind(self._below(Model.KIND, len(Kind)))
        if kind == Kind.NONE:
            return None
        if kind == Kind.FLAT:
            return flat(self._numbers(Model.FLAT, 1)[0], self.dimensions)
        old = self._pointed(self._below(Model.POINTER, len(self.table.entries)), Node) if kind == Kind.POINTER else None
        require(old.width < max_width if isinstance(old, Branch) else max_width == ROOT_WIDTH or type(old) is not Sheet)
        shift = self._shift(origin, *self.edge_model(kind, old, tile), old)
        node = old or self._node(kind, plus(origin, shift), max_width)
        require(old or node not in self.table.numbers)  # To spell one out again would take much work and few bytes.
        self.table.add(node)
        self.last_place[node] = plus(origin, shift)
        return Edge(shift, node)

    def _numbers(self, model: int, count: int, signed: bool = False) -> Point:
        return tuple(self.coder.read(model, count, signed).tolist())

    def _below(self, model: Model, limit: int) -> int:
        require((number := self._numbers(model, 1)[0]) < limit)
        return number

    def _pointed(self, back: int, kind: Any) -> Any:
        require(isinstance(entry := self.table.entries[-1 - back], kind))
        return entry

    def _shift(self, origin: Point, model: Model, guess: Point, old: Entry | None) -> Point:
        places, known = self._numbers(model, self.dimensions), self.guesses(origin, guess, old)
        require(max(places) < len(Place))
        gaps = iter(self._numbers(Model.SHIFT, places.count(Place.SPELLED), True))
        return tuple(
            [guess[i] + next(gaps) if place == Place.SPELLED else known[place][i] for i, place in enumerate(places)]
        )

    def _node(self, kind: Kind, origin: Point, max_width: int) -> Node:
        if kind == Kind.LEAF:
            return self._leaf(origin)
        if kind == Kind.SHADE:
            scale, channels, degree = self._numbers(Model.HEADER, 3)
            require(scale <= MAX_SCALE and 1 <= channels <= MAX_CHANNELS and 1 <= degree <= MAX_DEGREE)
            terms = len(exponents(degree, self.dimensions))
            return Shade(scale, tuple(self._numbers(Model.LEVEL, terms, True) for _ in range(channels)))
        if kind == Kind.BLOCK:
            sides = self._numbers(Model.SIDE, self.dimensions)
            require(min(sides) >= 1 and max(sides) <= MAX_BLOCK_WIDTH)
            blank = np.zeros((*sides, self._below(Model.HEADER, MAX_CHANNELS) + 1), np.uint16)
            planes = self.voxels.code(_as_planes(blank)).reshape(-1, *sides)
            return Block(np.moveaxis(planes, 0, -1))
        if kind == Kind.BRANCH:
            require(MIN_WIDTH <= (width := 1 << self._below(Model.SCALE, MAX_SCALE)) < max_width)
            tiles = {bucket: Extent.bucket(self.zero, width, bucket) for bucket in orthants(self.dimensions)}
            edges = {bucket: self._edge(origin, tile, width) for bucket, tile in tiles.items()}
            return Branch(width, {bucket: edge for bucket, edge in edges.items() if edge})
        require(max_width == ROOT_WIDTH)
        return self._sheet(origin, max_width - 1)

    def _sheet(self, origin: Point, max_width: int) -> Sheet:
        extent, parts = Extent(self.zero, self.zero), []
        rest = self.edge(origin, extent, max_width)
        for _ in range(self._below(Model.HEADER, MAX_PARTS) + 1):
            start = plus(extent.start, self._numbers(Model.PART, self.dimensions, True))
            extent = Extent(start, plus(start, plus(extent.shape, self._numbers(Model.PART, self.dimensions, True))))
            parts.append((extent, self.edge(origin, extent, max_width)))
        return Sheet(rest, tuple(parts))

    def _leaf(self, origin: Point) -> Leaf:
        cuts = []
        for _ in range(self._below(Model.CUTS, self.dimensions + 1) + 1):
            back = self._below(Model.SURFACE, len(self.table.entries) + 1)
            old = self._pointed(back - 1, Surface) if back else None
            surface = old or self._surface()
            cuts.append(Cut(self._shift(origin, Model.CUT_PLACE, self.zero, old), surface))
            self.last_place[surface] = plus(origin, cuts[-1].shift)
        first, *others = self._numbers(Model.FILL, 1 << len(cuts))
        dots = tuple(
            Dot(self._numbers(Model.DOT, self.dimensions, True), self._numbers(Model.FILL, 1)[0] ^ first)
            for _ in range(self._below(Model.DOTS, MAX_DOTS + 1))
        )
        return Leaf(tuple(cuts), (first, *(fill ^ first for fill in others)), dots)

    def _surface(self) -> Surface:
        degree, scale = self._below(Model.DEGREE, MAX_DEGREE) + 1, self._below(Model.SCALE, MAX_SCALE + 1)
        runs = self.coefficient_runs(degree, self._numbers(Model.BITS, 1)[0])
        surface = Surface(self.dimensions, scale, sum((self._numbers(*run, True) for run in runs), ()))
        self.table.add(surface)
        return surface


def _as_planes(voxels: Any) -> Any:
    """With the channels first, as more planes."""
    return np.moveaxis(voxels, -1, 0).reshape(-1, *voxels.shape[-3:-1])
