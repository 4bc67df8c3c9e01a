"""A tree sketch to an array, at any size."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Box, Picture, premultiply, straighten
from lshsk.core.polynomials import pixel_centers
from lshsk.core.tree.boxes import Axes, Extent, Point, minus
from lshsk.core.tree.drawing import to_levels
from lshsk.core.tree.model import Tile, TreeSketch, check_voxels
from lshsk.core.tree.nodes import Block, Leaf, Shade
from lshsk.core.tree.smoothing import REACH, smooth_labels, smooth_levels
from lshsk.errors import InputError


def render_tree(
    sketch: TreeSketch, size: tuple[int, int], region: Box | None, depth: int | None, pixelated: bool = False
) -> NDArray[Any]:
    """In the input's own values. `size` and `region` are those of each slice, and `depth` is the number of slices."""
    return np.asarray(sketch.decoded(_codes(sketch, size, region, depth, pixelated)))


def draw_tree(sketch: TreeSketch, size: tuple[int, int] | None = None, region: Box | None = None) -> Picture:
    check_flat(sketch)
    picture = as_picture(sketch, _codes(sketch, size or sketch.size, region, None))
    return replace(picture, dpi=sketch.dpi and sketch.dpi * picture.size[0] / (region or Box(0, 0, *sketch.size)).width)


def as_picture(sketch: TreeSketch, codes: NDArray[Any]) -> Picture:
    """Values that no image can hold are spread from black to white: whole ones by rank, and others in proportion."""
    if (values := sketch.values) is None or not sketch.hard:
        return Picture(codes)
    if sketch.labels:
        values = sketch.labels.paints[values.argsort().argsort()]
    elif values.dtype == bool:
        values = to_levels(values, 0, 1)
    elif values.dtype != np.uint8:
        order = values if (values % 1).any() else values.argsort().argsort()
        values = to_levels(order, order.min(), order.max())
    return Picture(np.atleast_3d(values[codes[..., 0]]), sketch.labels)


def check_flat(sketch: TreeSketch) -> None:
    if sketch.is_volume:
        raise InputError("this is the sketch of a volume, not of an image: it can be rebuilt only as an array (.npy)")


def _codes(
    sketch: TreeSketch, size: tuple[int, int], region: Box | None, depth: int | None, pixelated: bool = False
) -> NDArray[Any]:
    x, y, width, height = region or (0, 0, *sketch.size)
    shape: Point = size[::-1]
    spans = [(y, y + height), (x, x + width)]
    if sketch.is_volume:
        shape, spans = (depth or sketch.shape[0], *shape), [(0, sketch.shape[0]), *spans]
    if pixelated or sketch.is_volume or sketch.hard or (height <= shape[0] and width <= shape[1]):
        return sample_codes(sketch, shape, spans, pixelated)
    # A picture that shrinks is drawn finer and averaged, or its small parts would come and go.
    down, across = (int(np.ceil(side / count)) for side, count in zip((height, width), shape, strict=True))
    fine = sample_codes(sketch, (shape[0] * down, shape[1] * across), spans)
    return straighten(premultiply(fine).reshape(shape[0], down, shape[1], across, -1).mean(axis=(1, 3)))


def sample_codes(
    sketch: TreeSketch, shape: Point, spans: Sequence[tuple[float, float]], pixelated: bool = False
) -> NDArray[Any]:
    """Labels or levels at the middles of a grid that reaches from side to side of each span."""
    check_voxels(np.prod(shape, dtype=float))
    seen = Extent(tuple(int(start) for start, _ in spans), tuple(int(np.ceil(stop)) for _, stop in spans))
    if shape == seen.shape and list(spans) == list(zip(*seen, strict=True)):
        return own_codes(sketch, seen)
    axes = [pixel_centers(count, *span) - 1 / 2 for count, span in zip(shape, spans, strict=True)]
    if pixelated:
        return _nearest(own_codes(sketch, seen), _within(axes, Extent.of(shape), seen.start))
    pitch = [(stop - start) / count for count, (start, stop) in zip(shape, spans, strict=True)]
    codes, context = _blank(sketch, shape), seen.grown(REACH + 1).meet(Extent.of(sketch.shape))
    tiles = list(sketch.tiles(seen))
    voxels = own_codes(sketch, context) if any(isinstance(tile.node, Block) for tile in tiles) else codes
    for extent, origin, node, _ in tiles:
        sides = (np.searchsorted(along + 1 / 2, span).tolist() for along, *span in zip(axes, *extent, strict=True))
        if not (target := Extent(*zip(*sides, strict=True))).voxels:
            continue
        if isinstance(node, Leaf | Shade):
            for slab in target.slabs():
                codes[slab.slices] = sketch.draw_leaf(node, _within(axes, slab, origin), pitch)
            continue
        window = extent.grown(REACH + 1).meet(context)
        smooth = smooth_levels if not sketch.hard else smooth_labels if min(pitch) < 1 else _nearest
        codes[target.slices] = smooth(
            voxels[window.seen_from(context.start).slices], _within(axes, target, window.start)
        )
    return codes


def _nearest(window: NDArray[Any], axes: Axes) -> NDArray[Any]:
    return np.asarray(window[np.ix_(*(np.floor(along + 1 / 2).astype(np.intp) for along in axes))])


def _blank(sketch: TreeSketch, shape: Point) -> NDArray[Any]:
    if not sketch.hard or sketch.values is None:
        return np.empty((*shape, sketch.channels), np.uint8)
    return np.empty((*shape, 1), np.min_scalar_type(len(sketch.values) - 1))


def _within(axes: Axes, target: Extent, origin: Point) -> Axes:
    return [along[span] - at for along, span, at in zip(axes, target.slices, origin, strict=True)]


def own_codes(sketch: TreeSketch, extent: Extent | None = None) -> NDArray[Any]:
    """Labels or levels at the sketch's own size, where the dots count."""
    extent = extent or Extent.of(sketch.shape)
    codes = _blank(sketch, extent.shape)
    for tile in sketch.tiles(extent):
        _draw_tile(sketch, tile, codes[tile.extent.seen_from(extent.start).slices])
    return codes


def _draw_tile(sketch: TreeSketch, tile: Tile, codes: NDArray[Any]) -> None:
    own, node = tile.extent.seen_from(tile.origin), tile.node
    if isinstance(node, Block):
        codes[...] = node.voxels[own.slices]
    elif isinstance(node, Leaf) and not node.cuts:
        codes[...] = sketch.codes_of(node.fills[0])
    elif isinstance(node, Leaf | Shade):
        for slab in own.slabs():
            codes[slab.seen_from(own.start).slices] = sketch.draw_leaf(node, slab.grid(), (1,) * len(own.start))
        for point, value in node.dots if isinstance(node, Leaf) else ():
            if own.holds(point):
                codes[minus(point, own.start)] = sketch.codes_of(value)
