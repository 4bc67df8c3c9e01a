"""The tree sketch: a DAG of nodes, and what its numbers stand for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Labels, premultiply, straighten
from lshsk.core.secondary import SecondaryTable
from lshsk.core.tree.boxes import Axes, Extent, Point, minus, plus
from lshsk.core.tree.drawing import shade_levels, sides, soft_levels, unpack
from lshsk.core.tree.nodes import Block, Branch, Edge, Entry, Leaf, Node, Shade, Sheet, Surface
from lshsk.errors import InputError, LimitError

MAX_VOXELS = 2**31


class Tile(NamedTuple):
    """A node in one of its places."""

    extent: Extent
    """The voxels that it draws there."""
    origin: Point
    node: Node
    depth: int

    @property
    def kind(self) -> str:
        """A leaf's is "flat", "edge" with one surface, or "corner" with several. Other nodes go by their class."""
        if isinstance(self.node, Leaf):
            return ("flat", "edge", "corner")[min(len(self.node.cuts), 2)]
        return type(self.node).__name__.lower()


@dataclass(frozen=True, eq=False)
class TreeSketch:
    """An image or a volume as an LSH-DAG. Points are in the array's order, and a voxel's middle is a whole number."""

    shape: Point
    """Without the channels."""
    root: Edge
    hard: bool
    """A mask: its leaves hold labels, which are never blended. A picture's hold colors."""
    channels: int = 1
    values: NDArray[Any] | None = field(default=None, repr=False)
    """What each label, or each level of a picture that was not in bytes, stands for."""
    tolerance: int | None = None
    labeled: bool = False
    """Its values are the numbers of labels, and not shades."""
    palette: bytes = field(default=b"", repr=False)
    """The labels' colors, in the order of their values, if the mask was an indexed image."""
    dpi: float | None = None

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.shape[-1], self.shape[-2]

    @property
    def is_volume(self) -> bool:
        return len(self.shape) == 3

    @cached_property
    def labels(self) -> Labels | None:
        """As a Picture has them; None too for values that no image can hold."""
        if self.values is None or not self.labeled or (self.values % 1).any():
            return None
        values = tuple(sorted(map(int, self.values.tolist())))
        widths = (bits for bits in (8, 16, 32) if bits >= min(8 * self.values.itemsize, 16))
        return next(filter(Labels.is_sound, (Labels(values, bits, self.palette) for bits in widths)), None)

    @cached_property
    def entries(self) -> list[Entry]:
        """Each distinct node and surface, after all that it points to."""
        table: SecondaryTable[Entry] = SecondaryTable()
        table.add_tree(self.root.node, lambda entry: entry.children())
        return table.entries

    @property
    def nodes(self) -> list[Node]:
        """Each distinct node, leaves included, after its children."""
        return [entry for entry in self.entries if isinstance(entry, Node)]

    @property
    def leaves(self) -> list[Leaf | Shade | Block]:
        return [entry for entry in self.entries if isinstance(entry, Leaf | Shade | Block)]

    @property
    def surfaces(self) -> list[Surface]:
        return [entry for entry in self.entries if isinstance(entry, Surface)]

    @property
    def depth(self) -> int:
        """The edges on the longest way from the root to a leaf."""
        heights: dict[Entry, int] = {}
        for node in self.nodes:
            heights[node] = 1 + max((heights.get(child, -1) for child in node.children()), default=-1)
        return heights[self.root.node]

    def tiles(self, within: Extent | None = None, branches: bool = False) -> Iterator[Tile]:
        """Every leaf in each of its places, in the order of drawing; with `branches`, every node."""
        waiting = [Tile(within or Extent.of(self.shape), *self.root, 0)]
        while waiting:
            extent, origin, node, depth = tile = waiting.pop()
            if branches or not isinstance(node, Branch | Sheet):
                yield tile
            if isinstance(node, Branch | Sheet):
                below = reversed(list(node.within(extent.seen_from(origin))))
                waiting += [Tile(part.moved(origin), plus(origin, at), child, depth + 1) for part, (at, child) in below]

    def places(self, entry: Entry) -> list[Tile]:
        """The inverse map: wherever a node stands, or a leaf with this surface. It may be another sketch's."""
        return self._places.get(entry, [])

    @cached_property
    def _places(self) -> dict[Entry, list[Tile]]:
        found: dict[Entry, list[Tile]] = defaultdict(list)
        for tile in self.tiles(branches=True):
            for entry in {tile.node, *(tile.node.children() if isinstance(tile.node, Leaf) else ())}:
                found[entry].append(tile)
        return found

    def value_at(self, *point: float) -> Any:
        """In the input's own values, by one walk from the root. Between voxels, a block gives the nearest."""
        voxel = tuple(int(np.floor(at + 1 / 2)) if np.isfinite(at) else -1 for at in point)
        if len(point) != len(self.shape) or not Extent.of(self.shape).holds(voxel):
            raise InputError(f"the point {point} lies outside an array of shape {self.shape}")
        origin, node = self.root
        while isinstance(node, Branch | Sheet):
            shift, node = node.edge_at(minus(voxel, origin))
            origin = plus(origin, shift)
        if isinstance(node, Block):
            return self.decoded(node.voxels[minus(voxel, origin)])
        local = tuple(np.subtract(point, origin).tolist())
        if isinstance(node, Leaf) and local in (dots := dict(node.dots)):
            return self.decoded(self.codes_of(dots[local]))
        return self.decoded(self.draw_leaf(node, list(np.array(local, float)[:, None]), (1,) * len(point)).ravel())

    def part(self, start: Sequence[int], stop: Sequence[int]) -> "TreeSketch":
        """The sub-sketch of a box of voxels. Nothing is refitted: the subtrees within it are the same nodes."""
        extent = Extent(tuple(map(int, start)), tuple(map(int, stop)))
        whole = Extent.of(self.shape)
        if not len(start) == len(stop) == len(self.shape) or not extent.voxels or extent.meet(whole) != extent:
            raise InputError(f"from {tuple(start)} to {tuple(stop)} is no part of an array of shape {self.shape}")
        return replace(self, shape=extent.shape, root=_pruned(self.root, extent, extent).seen_from(extent.start))

    def draw_leaf(self, leaf: Leaf | Shade, points: Axes, pitch: Sequence[float]) -> NDArray[Any]:
        """(..., channels) of labels or levels, at points in the leaf's own coordinates."""
        if isinstance(leaf, Shade):
            return straighten(shade_levels(leaf, points))
        fills = self.codes_of(leaf.fills)
        if not leaf.cuts:
            return np.asarray(fills[0])
        if self.hard:
            return np.asarray(fills.take(sides(leaf.cuts, points), axis=0))
        return straighten(soft_levels(leaf.cuts, premultiply(fills), points, pitch))

    def codes_of(self, numbers: Any) -> NDArray[Any]:
        """The numbers that a leaf holds, as (..., channels) of labels or levels."""
        return np.asarray(numbers, np.uint16)[..., None] if self.hard else unpack(numbers, self.channels)

    def decoded(self, codes: NDArray[Any]) -> Any:
        """Labels or levels as the input's own values, with no axis for a single channel."""
        if self.values is not None:
            return self.values[codes[..., 0]]
        return (codes[..., 0] if self.channels == 1 else codes).astype(np.uint8)[()]


def check_voxels(voxels: float) -> None:
    if not voxels <= MAX_VOXELS:
        raise LimitError(f"{voxels:,.0f} voxels is past the limit of {MAX_VOXELS:,}")


def _pruned(edge: Edge, extent: Extent, box: Extent) -> Edge:
    """Less the tiles outside its own extent, and the dots outside the whole box: several tiles may share a leaf."""
    origin, node = edge
    own, box = extent.seen_from(origin), box.seen_from(origin)
    if isinstance(node, Block):
        return Edge(extent.start, Block(node.voxels[own.slices].copy()))
    if isinstance(node, Leaf):
        return Edge(origin, replace(node, dots=tuple(dot for dot in node.dots if box.holds(dot.point))))
    if isinstance(node, Shade):
        return edge
    below = [(part, _pruned(child, part, box)) for part, child in node.within(own)]
    if len(below) == 1 or below[-1][0].voxels == extent.voxels:
        return Edge(plus(origin, below[-1][1].shift), below[-1][1].node)
    if isinstance(node, Sheet):
        return Edge(origin, Sheet(below[0][1], tuple(below[1:])))
    zero = (0,) * len(origin)
    edges = {tuple(at // node.width for at in part.start): child.seen_from(zero) for part, child in below}
    return Edge(origin, Branch(node.width, edges))
