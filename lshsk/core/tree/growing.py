"""Algorithm 1: fit each bucket, and split those that are invalid unless valid ones cover them.

At each width there are two tilings: one that nests in the last, and one shifted by half a bucket along every axis.
"""

from collections import defaultdict

import numpy as np

from lshsk.core.tree.boxes import Extent, Point, orthants
from lshsk.core.tree.fields import Mask
from lshsk.core.tree.merging import Faces, halves
from lshsk.core.tree.nodes import MAX_BLOCK_WIDTH, MIN_WIDTH, Block, Branch, Cut, Edge, Leaf, Node
from lshsk.core.tree.surfaces import cover, fit_boundaries

MIN_FITTED_WIDTH = {2: MIN_WIDTH, 3: 2 * MIN_WIDTH}
"""By dimensions. In a narrower bucket a polynomial costs more than the voxels, and draws no better between them."""


def grow_tree(field: Mask, degree: int) -> Edge:
    """The tilings are centered on the field, so a shifted copy gets the same tree (Remark E.4)."""
    return _Tree(field, degree).grow()


class _Tree:
    def __init__(self, field: Mask, degree: int) -> None:
        self.field, self.degree = field, degree
        self.min_width = MIN_FITTED_WIDTH[field.labels.ndim]
        self.width = max(self.min_width, 1 << (max(field.extent.shape) - 1).bit_length())
        self.origin = tuple(at - self.width // 2 for at in field.extent.middle)
        self.faces = Faces(field, self.origin, self.width, degree)
        self.leaves: dict[tuple[int, Point], Edge] = {}

    def grow(self) -> Edge:
        root = (0,) * len(self.origin)
        width, buckets = self.width, [root]
        while buckets:
            invalid = []
            for bucket in buckets:
                if leaf := self._fit(self._tile(width, bucket), self.faces.within(width, bucket)):
                    self.leaves[width, bucket] = leaf
                else:
                    invalid.append(bucket)
            children = [child for bucket in invalid if width > self.min_width for child in halves(bucket)]
            width //= 2
            buckets = self._uncovered(width, [child for child in children if self._tile(width, child).voxels])
        return self._subtree(self.width, root)

    def _tile(self, width: int, bucket: Point) -> Extent:
        return Extent.bucket(self.origin, width, bucket).meet(self.field.extent)

    def _uncovered(self, width: int, buckets: list[Point]) -> list[Point]:
        """Those that are not flat, and that no valid bucket of the wider, shifted tiling covers."""
        by_shifted = defaultdict(list)
        for bucket in buckets:
            tile = self._tile(width, bucket)
            is_plain = self.field.is_plain(self.field.window(tile))
            if is_plain and (leaf := self.field.smooth_leaf(tile, self.degree, has_cracks=False)):
                self.leaves[width, bucket] = leaf
            else:
                by_shifted[tuple((at + 1) // 2 for at in bucket)].append(bucket)
        left = []
        for covered in by_shifted.values():
            starts, stops = zip(*(self._tile(width, bucket) for bucket in covered), strict=True)
            union = Extent(tuple(map(min, zip(*starts, strict=True))), tuple(map(max, zip(*stops, strict=True))))
            known = dict.fromkeys(cut for bucket in covered for cut in self.faces.within(width, bucket))
            if len(covered) > 1 and (leaf := self._fit(union, list(known))):
                self.leaves.update({(width, bucket): leaf for bucket in covered})
            else:
                left += covered
        return left

    def _fit(self, tile: Extent, known: list[Cut]) -> Edge | None:
        """A leaf that is valid in this tile: a polynomial, some merged surfaces, or a surface of its own."""
        field = self.field
        found = field.cracks(field.window(tile))
        if leaf := field.smooth_leaf(tile, self.degree, has_cracks=found != {}):
            return leaf
        if not found:
            return None
        cracks = np.concatenate(list(found.values()))
        max_dots = field.max_dots(len(cracks))
        if known:
            cuts, left = cover(cracks, known, field.max_cuts)
            # A wrong voxel has a crack toward most of its neighbors.
            if cuts and np.count_nonzero(left) <= len(self.origin) * max_dots:
                cuts.sort(key=lambda cut: cut.surface.digest)
                if leaf := field.cut_leaf(tile, cuts, max_dots):
                    return leaf
            # A curved surface that could round off their edges must not stand in for planes.
            planes = [cut for cut in known if cut.surface.degree == 1]
            if planes and np.count_nonzero(cover(cracks, planes, len(planes))[1]) <= max_dots:
                return None
        own = fit_boundaries(found, self.degree, max_dots)
        return field.cut_leaf(tile, own, max_dots) if own else None

    def _subtree(self, width: int, bucket: Point) -> Edge:
        if leaf := self.leaves.get((width, bucket)):
            return leaf
        if width > self.min_width:
            middle, half = Extent.bucket(self.origin, width, bucket).middle, width // 2
            children = zip(orthants(len(bucket)), halves(bucket), strict=True)
            edges = {
                orthant: self._subtree(half, child).seen_from(middle)
                for orthant, child in children
                if self._tile(half, child).voxels
            }
            if width > MAX_BLOCK_WIDTH or not _is_rough([edge.node for edge in edges.values()]):
                return Edge(middle, Branch(half, edges))
        tile = self._tile(width, bucket)
        return Edge(tile.start, Block(self.field.voxels(tile).astype(np.uint16)))


def _is_rough(nodes: list[Node]) -> bool:
    """Where most buckets have no polynomial, the few that do cost more than their voxels would."""
    busy = [node for node in nodes if not isinstance(node, Leaf) or node.cuts]
    return 2 * sum(isinstance(node, Block) for node in busy) > len(busy)
