"""Painting regions in order, each pixel the mean over its area.

The canvas is split until a block is crossed by no edge or is small. Only the pixels that an edge may cross are
sampled, and all layers are composed at each sample, so shapes that abut leave no seam.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.inputs.regions import Polynomial, Reals, Region

Color = tuple[float, float, float, float]
"""RGB in levels of 255, premultiplied, and alpha in levels of 255."""

BLOCK = 32
PIXEL_REACH = math.sqrt(0.5)
# A Fibonacci lattice spreads evenly in every direction, and no two of its points share a row or a column.
SAMPLES, LATTICE_STEP = 377, 233
SAMPLE_X = (np.arange(SAMPLES) + 0.5) / SAMPLES - 0.5
SAMPLE_Y = SAMPLE_X[np.arange(SAMPLES) * LATTICE_STEP % SAMPLES]


class Layer(NamedTuple):
    region: Region | None
    """None covers everything."""
    fill: Color | Polynomial
    """A polynomial gives the gray level."""

    @property
    def is_opaque(self) -> bool:
        return isinstance(self.fill, Polynomial) or self.fill[3] == 255


def paint(layers: Sequence[Layer], size: tuple[int, int], antialias: bool) -> NDArray[np.uint8]:
    """(height, width, RGBA), with straight alpha."""
    canvas = np.empty((size[1], size[0], 4), np.uint8)
    _paint_block(canvas, 0, 0, layers, antialias)
    return canvas


def _paint_block(block: NDArray[np.uint8], left: int, top: int, layers: Sequence[Layer], antialias: bool) -> None:
    height, width = block.shape[:2]
    layers = _visible(layers, np.array([left + width / 2]), np.array([top + height / 2]), math.hypot(width, height) / 2)
    if all(layer.region is None and not isinstance(layer.fill, Polynomial) for layer in layers):
        block.view(np.uint32)[:] = _straight(_colors_at(np.zeros(1), np.zeros(1), layers)).view(np.uint32)
    elif width * height <= BLOCK**2:
        y, x = np.indices((height, width)).reshape(2, -1) + 0.5
        block[:] = _straight(_pixel_colors(x + left, y + top, layers, antialias)).reshape(block.shape)
    elif width > height:
        _paint_block(block[:, : width // 2], left, top, layers, antialias)
        _paint_block(block[:, width // 2 :], left + width // 2, top, layers, antialias)
    else:
        _paint_block(block[: height // 2], left, top, layers, antialias)
        _paint_block(block[height // 2 :], left, top + height // 2, layers, antialias)


def _visible(layers: Sequence[Layer], x: Reals, y: Reals, reach: float) -> list[Layer]:
    """The layers that show within `reach` of one point. Those that cover it all lose their region."""
    shown = []
    for layer in reversed(layers):
        if layer.region and layer.region.is_edge_near(x, y, reach)[0]:
            shown.append(layer)
        elif not layer.region or layer.region.contains(x, y)[0]:
            shown.append(Layer(None, layer.fill))
            if layer.is_opaque:
                break
    return shown[::-1]


def _pixel_colors(x: Reals, y: Reals, layers: Sequence[Layer], antialias: bool) -> Reals:
    colors = _colors_at(x, y, layers)
    regions = [layer.region for layer in layers if layer.region and antialias]
    crossed = np.flatnonzero(np.any([region.is_edge_near(x, y, PIXEL_REACH) for region in regions], axis=0))
    if len(crossed):
        samples = _colors_at((x[crossed, None] + SAMPLE_X).ravel(), (y[crossed, None] + SAMPLE_Y).ravel(), layers)
        colors[:, crossed] = samples.reshape(4, -1, SAMPLES).mean(axis=2)
    return colors


def _colors_at(x: Reals, y: Reals, layers: Sequence[Layer]) -> Reals:
    """(RGBA, points), premultiplied."""
    colors = np.zeros((4, len(x)))
    for layer in layers:
        if isinstance(layer.fill, Polynomial):
            fill = np.full_like(colors, 255)
            fill[:3] = layer.fill.value(x, y).clip(0, 255)
        else:
            fill = np.array(layer.fill, float)[:, None]
        over = fill if layer.is_opaque else fill + colors * (1 - fill[3] / 255)
        np.copyto(colors, over, where=layer.region.contains(x, y) if layer.region else True)
    return colors


def _straight(colors: Reals) -> NDArray[np.uint8]:
    """(points, RGBA)."""
    colors[:3] *= 255 / np.maximum(colors[3], 1e-9)
    return np.rint(colors.T).astype(np.uint8, order="C")
