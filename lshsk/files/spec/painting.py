"""Painting regions in order, each pixel the mean over its area.

The canvas is split until a block is crossed by no edge or is small. Only the pixels that an edge may cross are
sampled, and all layers are composed at each sample, so shapes that abut leave no seam.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import straighten
from lshsk.files.spec.shapes import Polynomial, Reals, Region

Color = tuple[float, float, float, float]
"""RGBA in levels of 255, with straight alpha."""

BLOCK = 64
PIXEL_REACH = math.sqrt(0.5)
# A Fibonacci lattice spreads evenly in every direction, and no two of its points share a row or a column.
SAMPLES, LATTICE_STEP = 610, 377
SAMPLE_X = (np.arange(SAMPLES) + 0.5) / SAMPLES - 0.5
SAMPLE_Y = SAMPLE_X[np.arange(SAMPLES) * LATTICE_STEP % SAMPLES]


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
    if all(layer.region is None and not isinstance(layer.fill, Polynomial) for layer in layers):
        block.view(np.uint32)[:] = straighten(_pixel_colors(np.zeros(1), np.zeros(1), layers, False)).view(np.uint32)
    elif width * height <= BLOCK**2:
        y, x = np.indices((height, width)).reshape(2, -1) + 0.5
        block[:] = straighten(_pixel_colors(x + left, y + top, layers, antialias)).reshape(block.shape)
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
            if layer.opacity == 1:
                break
    return shown[::-1]


def _pixel_colors(x: Reals, y: Reals, layers: Sequence[Layer], antialias: bool) -> Reals:
    """(pixels, RGBA), premultiplied. From the top down, each layer takes its share of the light still left."""
    nowhere = np.zeros(len(x), bool)
    edges = [region.is_edge_near(x, y, PIXEL_REACH) if region and antialias else nowhere for region, _ in layers]
    sampled = np.flatnonzero(np.any(edges, axis=0))
    light, light_at_samples = np.ones(len(x)), np.ones((len(sampled), SAMPLES), np.float32)
    colors = np.zeros((len(x), 4))
    for layer, edge in zip(layers[::-1], edges[::-1], strict=True):
        inside = layer.region.contains(x, y) if layer.region else ~nowhere
        passing = light * (1 - layer.opacity * inside)
        light_at_samples[(inside & ~edge)[sampled]] *= 1 - layer.opacity
        if layer.region and edge.any():
            hit = layer.region.contains((x[edge, None] + SAMPLE_X).ravel(), (y[edge, None] + SAMPLE_Y).ravel())
            light_at_samples[edge[sampled]] *= 1 - np.float32(layer.opacity) * hit.reshape(-1, SAMPLES)
            passing[edge] = light_at_samples[edge[sampled]].mean(axis=1)
        colors += (light - passing)[:, None] * layer.solid_color(x, y)
        light = passing
    return colors
