"""From a picture or an array to its tree sketch."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Labels, Picture, check_size, premultiply
from lshsk.core.run_lengths import distinct, runs
from lshsk.core.tree.boxes import Extent
from lshsk.core.tree.cracks import LABELS
from lshsk.core.tree.drawing import LEVELS, to_levels, unpack
from lshsk.core.tree.fields import LEVEL_ERROR, Mask, Painting
from lshsk.core.tree.model import TreeSketch, check_voxels
from lshsk.core.tree.parts import sketch_parts
from lshsk.core.tree.render import own_codes
from lshsk.errors import InputError, LimitError

DEFAULT_DEGREE = 4
FEW_COLORS = 8
"""A picture with no more has no room for anti-aliasing."""
MAX_BLENDED = 0.02
"""In a mask, all but this share of the pixels on a boundary have a color that is flat somewhere."""
MAX_PAINTS = 256
BLEND_REACH = 2
"""A blended pixel is of the flat paints that lie within this many pixels."""


def sketch_array(array: NDArray[Any], tolerance: int | None = None, degree: int = DEFAULT_DEGREE) -> TreeSketch:
    """Whole numbers, and floats with few values, are labels and come back exactly. Others become 256 levels."""
    check_voxels(array.size)
    check_size(array.shape[-1], array.shape[-2])
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError("the array holds NaN or infinity")
    values = _distinct(array)
    if array.dtype.kind != "f" or len(values) <= LEVELS or tolerance == 0 or (values == np.rint(values)).all():
        return replace(_sketch_labels(array, values, degree), labeled=array.dtype != bool)
    low, high, shares = float(values[0]), float(values[-1]), np.linspace(0, 1, LEVELS)
    levels = np.concatenate([to_levels(array[slab.slices], low, high) for slab in Extent.of(array.shape).slabs()])
    root = sketch_parts(_painting(levels[..., None], tolerance), degree)
    steps = low * (1 - shares) + high * shares
    return TreeSketch(array.shape, root, False, 1, steps.astype(array.dtype), tolerance)


def sketch_picture(picture: Picture, tolerance: int | None = None, degree: int = DEFAULT_DEGREE) -> TreeSketch:
    """A picture with no blended edges is a mask, and comes back exactly."""
    pixels, labels = picture.pixels, picture.labels
    if labels:
        made = sketch_array(labels.values_at(pixels), tolerance, degree)
        return replace(made, palette=_palette(labels, made.values), dpi=picture.dpi)
    colors = _packed(pixels)
    if not _is_hard(colors, pixels):
        root = sketch_parts(_painting(pixels, tolerance), degree)
        return TreeSketch(colors.shape, root, False, picture.channels, None, tolerance, dpi=picture.dpi)
    mask = _sketch_labels(colors, _distinct(colors), degree)
    palette = unpack(mask.values, picture.channels)
    values = palette if picture.channels > 1 else palette[:, 0]
    return replace(mask, channels=picture.channels, values=values, dpi=picture.dpi)


def sketch_again(sketch: TreeSketch, tolerance: int | None = None, degree: int = DEFAULT_DEGREE) -> TreeSketch:
    """From what it draws, so a part keeps no voxel, surface or label that lay outside it."""
    codes = own_codes(sketch)
    if not sketch.hard or sketch.values is None:
        tolerance = sketch.tolerance if tolerance is None else tolerance
        return replace(sketch, root=sketch_parts(_painting(codes, tolerance), degree), tolerance=tolerance)
    made = _sketch_labels(codes[..., 0], _distinct(codes[..., 0]), degree)
    values = sketch.values[made.values]
    return replace(sketch, root=made.root, values=values, palette=_palette(sketch.labels, values))


def _palette(labels: Labels | None, shown: Any) -> bytes:
    return labels.only(np.flatnonzero(np.isin(labels.values, shown)).tolist()).palette if labels else b""


def _sketch_labels(array: NDArray[Any], values: NDArray[Any], degree: int) -> TreeSketch:
    """The ground is label 0, so that like shapes have like leaves whatever their values."""
    if len(values) > LABELS:
        raise LimitError(f"{len(values):,} different values is past the limit of {LABELS:,} for an exact sketch")
    ground = int(np.searchsorted(values, _commonest_on_frame(array)))
    order = np.array([ground, *range(ground), *range(ground + 1, len(values))])
    labels, label_of = np.empty(array.shape, np.uint16), order.argsort().astype(np.uint16)
    for slab in Extent.of(array.shape).slabs():
        run_values, lengths = runs(array[slab.slices])
        labels[slab.slices] = label_of[np.searchsorted(values, run_values)].repeat(lengths).reshape(slab.shape)
    return TreeSketch(array.shape, sketch_parts(Mask(labels), degree), True, 1, values[order])


def _distinct(array: NDArray[Any]) -> NDArray[Any]:
    return distinct(array[slab.slices] for slab in Extent.of(array.shape).slabs())


def _commonest_on_frame(array: NDArray[Any]) -> Any:
    frame = np.concatenate([np.moveaxis(array, axis, 0)[[0, -1]].ravel() for axis in range(array.ndim)])
    values, counts = np.unique(frame, return_counts=True)
    return values[counts.argmax()]


def _packed(pixels: NDArray[np.uint8]) -> NDArray[np.uint32]:
    colors = np.zeros(pixels.shape[:-1], np.uint32)
    for channel in range(pixels.shape[-1]):
        colors |= pixels[..., channel].astype(np.uint32) << 8 * channel
    return colors


def _is_flat(colors: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """Whether a pixel is one of a square of four alike."""
    corners = list(product((slice(None, -1), slice(1, None)), repeat=colors.ndim))
    alike = np.logical_and.reduce([colors[corner] == colors[corners[0]] for corner in corners[1:]])
    is_flat = np.zeros(colors.shape, bool)
    for corner in corners:
        is_flat[corner] |= alike
    return is_flat


def _is_hard(colors: NDArray[np.uint32], pixels: NDArray[np.uint8]) -> bool:
    """Its colors meet without blends, and are not the close steps of a gradient."""
    if not FEW_COLORS < (count := len(_distinct(colors))) <= LABELS:
        return count <= FEW_COLORS
    rows, columns = np.nonzero((colors[:-1, :-1] != colors[1:, :-1]) | (colors[:-1, :-1] != colors[:-1, 1:]))
    if not len(rows) or np.isin(colors[rows, columns], colors[_is_flat(colors)], invert=True).mean() > MAX_BLENDED:
        return False
    steps = np.abs(pixels[rows, columns].astype(int) - pixels[rows + 1, columns + 1]).max(axis=-1)
    return bool(np.median(steps) > LEVEL_ERROR)


def _painting(pixels: NDArray[np.uint8], tolerance: int | None) -> Painting:
    """The paints are the flat colors, and a blended pixel is labeled with the nearest of those around it."""
    from scipy import ndimage

    colors, channels = _packed(pixels), pixels.shape[-1]
    is_flat = _is_flat(colors)
    flat_colors, counts = np.unique(colors[is_flat], return_counts=True)
    paints = _paints(np.append(_commonest_on_frame(colors), flat_colors[np.argsort(-counts, kind="stable")]), channels)
    levels = premultiply(paints)
    gaps = (np.abs(premultiply(unpack(flat_colors, channels)) - level).max(axis=1) for level in levels)
    labels = np.zeros(colors.shape, np.uint16)
    labels[is_flat] = _least(gaps, range(len(paints)), len(flat_colors))[np.searchsorted(flat_colors, colors[is_flat])]
    blends = np.nonzero(ndimage.maximum_filter(is_flat, 2 * BLEND_REACH + 1) & ~is_flat)
    around = np.pad(np.where(is_flat, labels, MAX_PAINTS), BLEND_REACH, constant_values=MAX_PAINTS)
    steps = product(range(2 * BLEND_REACH + 1), repeat=colors.ndim)
    choices = [around[tuple(np.add(blends, np.array(step)[:, None]))] for step in steps]
    own, known = premultiply(pixels[blends]), np.full((MAX_PAINTS + 1, channels), np.inf, np.float32)
    known[: len(levels)] = levels
    labels[blends] = _least((np.square(known[choice] - own).sum(axis=1) for choice in choices), choices, len(own))
    return Painting(labels, pixels, paints, tolerance)


def _paints(candidates: NDArray[np.uint32], channels: int) -> NDArray[np.uint8]:
    """In their order, less each that is near an earlier one."""
    colors = unpack(candidates, channels)
    paints: list[NDArray[np.uint8]] = []
    while len(colors) and len(paints) < MAX_PAINTS:
        paints.append(colors[0])
        colors = colors[np.abs(premultiply(colors) - premultiply(colors[0])).max(axis=1) > LEVEL_ERROR]
    return np.array(paints)


def _least(costs: Any, choices: Any, count: int) -> NDArray[np.uint16]:
    """For each of `count` items, the choice whose cost is least."""
    lowest, chosen = np.full(count, np.inf), np.zeros(count, np.uint16)
    for cost, choice in zip(costs, choices, strict=True):
        np.copyto(chosen, choice, "unsafe", where=cost < lowest)
        lowest = np.minimum(lowest, cost)
    return chosen
