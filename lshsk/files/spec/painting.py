"""Painting regions in order, each pixel the mean over its area.

The canvas is split until a block is crossed by no edge or is small. Only the parts of pixels that an edge may cross
are sampled, and all layers are composed at each sample, so shapes that abut leave no seam.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import straighten
from lshsk.files.spec.shapes import Flags, Polynomial, Reals, Region

Color = tuple[float, float, float, float]
"""RGBA in levels of 255, with straight alpha."""

BLOCK, PATCH = 128, 8
"""The sides, in pixels, of what is painted at once, and of what takes one color if no edge is near."""
SHADED_BLOCK = 64
PIXEL_REACH = math.sqrt(0.5)
# A Fibonacci lattice spreads evenly in every direction, and no two of its points share a row or a column.
SAMPLES, LATTICE_STEP = 610, 377
SAMPLE_X = (np.arange(SAMPLES) + 0.5) / SAMPLES - 0.5
SAMPLE_Y = SAMPLE_X[np.arange(SAMPLES) * LATTICE_STEP % SAMPLES]
CELLS = 4
"""Along a pixel's side. The samples of a cell that no edge is near are all as its center."""
CELL_Y, CELL_X = (np.indices((CELLS, CELLS)).reshape(2, -1) + 0.5) / CELLS - 0.5
_CELL_OF = np.hypot(SAMPLE_X - CELL_X[:, None], SAMPLE_Y - CELL_Y[:, None]).argmin(axis=0)
_IS_IN_CELL = np.arange(CELLS**2)[:, None] == _CELL_OF
IN_CELL = np.argsort(~_IS_IN_CELL, axis=1, kind="stable")[:, : _IS_IN_CELL.sum(axis=1).max()]
"""Each cell's samples, and then a few others, with no weight, to fill the row."""
WEIGHTS = np.take_along_axis(_IS_IN_CELL, IN_CELL, axis=1).astype(np.float32)
X_IN_CELL, Y_IN_CELL = SAMPLE_X[IN_CELL], SAMPLE_Y[IN_CELL]


class Layer(NamedTuple):
    region: Region | None
    """None covers everything."""
    fill: Color | Polynomial
    """A polynomial gives the gray level."""

    @property
    def opacity(self) -> float:
        return 1 if isinstance(self.fill, Polynomial) else self.fill[3] / 255

    def solid_color(self, x: Reals, y: Reals) -> Reals:
        """The fill as opaque RGBA."""
        if isinstance(self.fill, Polynomial):
            level = self.fill.value(x, y).clip(0, 255)
            return np.stack([level, level, level, np.full(len(level), 255.0)], axis=1)
        return np.array((*self.fill[:3], 255), float)


def paint(layers: Sequence[Layer], size: tuple[int, int], antialias: bool) -> NDArray[np.uint8]:
    """(height, width, RGBA), with straight alpha."""
    canvas = np.empty((size[1], size[0], 4), np.uint8)
    _paint_block(canvas, 0, 0, layers, antialias)
    return canvas


def _paint_block(block: NDArray[np.uint8], left: int, top: int, layers: Sequence[Layer], antialias: bool) -> None:
    height, width = block.shape[:2]
    layers = _visible(layers, np.array([left + width / 2]), np.array([top + height / 2]), math.hypot(width, height) / 2)
    is_shaded = any(isinstance(layer.fill, Polynomial) for layer in layers)
    if not is_shaded and all(layer.region is None for layer in layers):
        block.view(np.uint32)[:] = straighten(_pixel_colors(np.zeros(1), np.zeros(1), layers, False)).view(np.uint32)
    elif width * height <= SHADED_BLOCK**2 and is_shaded:
        y, x = np.indices((height, width)).reshape(2, -1) + 0.5
        block[:] = straighten(_pixel_colors(x + left, y + top, layers, antialias)).reshape(block.shape)
    elif width * height <= BLOCK**2 and not is_shaded:
        _paint_patches(block.view(np.uint32)[..., 0], left, top, layers, antialias)
    elif width > height:
        _paint_block(block[:, : width // 2], left, top, layers, antialias)
        _paint_block(block[:, width // 2 :], left + width // 2, top, layers, antialias)
    else:
        _paint_block(block[: height // 2], left, top, layers, antialias)
        _paint_block(block[height // 2 :], left, top + height // 2, layers, antialias)


def _paint_patches(block: NDArray[np.uint32], left: int, top: int, layers: Sequence[Layer], antialias: bool) -> None:
    def colors(x: NDArray[Any], y: NDArray[Any], antialias: bool) -> NDArray[np.uint32]:
        return straighten(_pixel_colors(x, y, layers, antialias)).view(np.uint32)[:, 0]

    def spread(patches: NDArray[Any]) -> NDArray[Any]:
        return patches.reshape(shape).repeat(PATCH, 0).repeat(PATCH, 1)[: block.shape[0], : block.shape[1]]

    shape = [math.ceil(side / PATCH) for side in block.shape]
    y, x = (np.indices(shape).reshape(2, -1) + 0.5) * PATCH + [[top], [left]]
    varies = np.zeros(len(x), bool)
    for region in filter(None, (layer.region for layer in layers)):
        varies |= region.is_edge_near(x, y, PATCH * PIXEL_REACH)
    block[:] = spread(colors(x, y, False))
    if varies.any():
        rows, columns = np.nonzero(spread(varies))
        block[rows, columns] = colors(columns.astype(float) + left + 0.5, rows.astype(float) + top + 0.5, antialias)


def _visible(layers: Sequence[Layer], x: Reals, y: Reals, reach: float) -> list[Layer]:
    """The layers that show within `reach` of one point. Those that cover it all lose their region."""
    shown = []
    for layer in reversed(layers):
        if layer.region and layer.region.is_edge_near(x, y, reach)[0]:
            shown.append(layer)
        elif not layer.region or layer.region.contains(x, y)[0]:
            shown.append(Layer(None, layer.fill))
            if layer.opacity == 1:
                break
    return shown[::-1]


def _pixel_colors(x: Reals, y: Reals, layers: Sequence[Layer], antialias: bool) -> Reals:
    """(pixels, RGBA), premultiplied. From the top down, each layer takes its share of the light still left."""
    nowhere = np.zeros(len(x), bool)
    edges = [region.is_edge_near(x, y, PIXEL_REACH) if region and antialias else nowhere for region, _ in layers]
    # Only where edges meet does it matter which of its samples each one covers.
    is_shared = np.sum(edges, axis=0) > 1
    light, light_at_samples = np.ones(len(x)), np.ones((np.count_nonzero(is_shared), *WEIGHTS.shape), np.float32)
    colors = np.zeros((4, len(x)))
    for layer, edge in zip(layers[::-1], edges[::-1], strict=True):
        inside = layer.region.contains(x, y) if layer.region else ~nowhere
        passing = light * (1 - layer.opacity * inside)
        light_at_samples[(inside & ~edge)[is_shared]] *= 1 - layer.opacity
        if layer.region and (alone := edge & ~is_shared).any():
            passing[alone] = light[alone] * (1 - layer.opacity * _coverage(layer.region, x[alone], y[alone]))
        if layer.region and (shared := edge & is_shared).any():
            left = light_at_samples[edge[is_shared]]
            left *= 1 - np.float32(layer.opacity) * _samples_inside(layer.region, x[shared], y[shared])
            light_at_samples[edge[is_shared]], passing[shared] = left, np.tensordot(left, WEIGHTS) / SAMPLES
        colors += (light - passing) * np.atleast_2d(layer.solid_color(x, y)).T
        light = passing
    return np.ascontiguousarray(colors.T)


def _coverage(region: Region, x: Reals, y: Reals) -> Reals:
    is_inside, (pixels, cells), samples = _cells_inside(region, x, y)
    counts = is_inside * WEIGHTS.sum(axis=1)
    counts[pixels, cells] = np.vecdot(samples, WEIGHTS.take(cells, 0))
    return np.asarray(counts.sum(axis=1) / SAMPLES)


def _samples_inside(region: Region, x: Reals, y: Reals) -> Flags:
    """(pixels, cells, samples)."""
    is_inside, crossed, samples = _cells_inside(region, x, y)
    inside = is_inside[..., None].repeat(IN_CELL.shape[1], axis=2)
    inside[crossed] = samples
    return inside


def _cells_inside(region: Region, x: Reals, y: Reals) -> tuple[Flags, tuple[NDArray[np.intp], ...], Flags]:
    """(pixels, cells) by their centers; which of those an edge is near; and (those, samples)."""
    centers = (x[:, None] + CELL_X).ravel(), (y[:, None] + CELL_Y).ravel()
    pixels, cells = np.divmod(np.flatnonzero(region.is_edge_near(*centers, PIXEL_REACH / CELLS)), CELLS**2)
    xs, ys = X_IN_CELL.take(cells, 0), Y_IN_CELL.take(cells, 0)
    xs += x[pixels, None]
    ys += y[pixels, None]
    samples = region.contains(xs.ravel(), ys.ravel()).reshape(xs.shape)
    return region.contains(*centers).reshape(len(x), -1), (pixels, cells), samples
