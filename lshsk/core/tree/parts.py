"""Remark E.4: each part that stands alone on the ground is centered before it is sketched, so copies share a tree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.tree.boxes import Extent, around, plus
from lshsk.core.tree.fields import Mask
from lshsk.core.tree.growing import grow_tree
from lshsk.core.tree.nodes import MAX_PARTS, Edge, Sheet, flat

MARGIN = 2
"""Of ground around a part, so that its whole boundary shows and the tiles beside it are flat."""
MAX_PART_SHARE = 0.25
"""Of the image. A larger part, such as a page's border, would swallow all those within it."""
VOXELS_A_PART = 512
"""With more parts than one to this many voxels they are noise, which costs less as voxels."""


def sketch_parts(field: Mask, degree: int) -> Edge:
    dimensions = field.labels.ndim
    rest, parts, trees = field, [], {}
    for extent in _small_parts(field):
        part = field.part(extent)
        if (contents := (extent.shape, part.voxels(part.extent).tobytes())) not in trees:
            trees[contents] = grow_tree(part, degree)
        parts.append((extent, _moved(trees[contents], extent)))
        rest = field.copy() if rest is field else rest
        rest.clear(extent)
    ground = flat(field.value_of(0), dimensions)
    if (main := around(rest.ink())).voxels:
        main = main.grown(MARGIN).meet(field.extent)
        tree = _moved(grow_tree(rest.part(main), degree), main)
        if main == field.extent:
            ground = tree
        else:
            parts.insert(0, (main, tree))
    return Edge((0,) * dimensions, Sheet(ground, tuple(parts))) if parts else ground


def _moved(edge: Edge, extent: Extent) -> Edge:
    return Edge(plus(edge.shift, extent.start), edge.node).seen_from((0,) * len(extent.start))


def _small_parts(field: Mask) -> list[Extent]:
    """Boxes that do not overlap, each with nothing but ground along its sides."""
    ink, whole = field.ink(), field.extent
    boxes = _boxes(ink, min(max(whole.voxels // VOXELS_A_PART, 2), MAX_PARTS - 1))  # The main part is one more.
    if len(boxes) < 2:
        return []
    boxes = [box.grown(MARGIN).meet(whole) for box in boxes if box.voxels <= MAX_PART_SHARE * whole.voxels]
    count = 0
    while len(boxes) != count:
        count, painted = len(boxes), np.zeros(whole.shape, bool)
        for box in boxes:
            painted[box.slices] = True
        boxes = _boxes(painted, count)
    return [box for box in boxes if _stands_alone(ink, box)]


def _stands_alone(ink: NDArray[Any], box: Extent) -> bool:
    inner = around(ink[box.slices])
    return inner.voxels > 0 and inner.moved(box.start).grown(MARGIN).meet(Extent.of(ink.shape)) == box


def _boxes(ink: NDArray[Any], max_count: int) -> list[Extent]:
    """Around each connected piece; none if they are too many."""
    from scipy import ndimage

    numbers, count = ndimage.label(ink)
    pieces = ndimage.find_objects(numbers) if count <= max_count else []
    return [Extent(tuple(span.start for span in spans), tuple(span.stop for span in spans)) for spans in pieces]
