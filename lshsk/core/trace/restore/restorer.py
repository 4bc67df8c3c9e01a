"""From a damaged picture to a label for each cell: even out its light, bring it to size, and solve it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import bands, premultiply
from lshsk.core.sketch.model import Shading
from lshsk.core.trace.canvas import Canvas
from lshsk.core.trace.probe import Damage, probe
from lshsk.core.trace.restore.cells import CELL, PIXEL_MARGIN
from lshsk.core.trace.restore.levels import CHANNELS, Levels, to_rgba
from lshsk.core.trace.restore.lighting import even_out, find_light
from lshsk.core.trace.restore.mosaic import TILE, mosaic_of
from lshsk.core.trace.restore.solve import Model, apply, learn

MAX_BLUR, MAX_HALVED_BLUR = 0.82, 0.9
"""In pixels. A picture with more, such as one that was blown up, is halved. Halving again costs more of its corners."""
MIN_DETAIL, LINES = 1.65, 16
"""Squared third differences over second ones, along so many rows and columns. It is 2.5 if sharp, 1.5 if doubled."""
MIN_SIDE_TO_HALVE = 32
MAX_PIXELS = 2**25
"""A larger picture is halved however sharp it is, which bounds the memory."""
MAX_PIXELS_TO_LEARN = 2**19
"""A larger picture's model is learned on a mosaic of its tiles."""
MAX_UNSEEN_GRAIN = 3
"""In levels. If the probe saw no such grain, a paint that varies more is a gradient."""
OVERLAP = 6
"""Rows that a band shares with the next."""
SNAP, SNAP_PER_GRAIN = 1.5, 1.3
"""In levels: a paint this near to white, black, opaque or clear is that. Clipping has cut the far side of its grain."""
MAX_SNAP_GRAIN = 2.5
"""In levels. A paint that seems to have more is small, and the rest is the misfit of its edges."""
CHANNEL_SHARE = 0.6
"""Within this share of that, so is one channel of a saturated color."""


class Restored(NamedTuple):
    pixels: NDArray[np.uint8]
    """As they were solved: evenly lit, and perhaps smaller."""
    cells: NDArray[Any]
    model: Model
    paints: NDArray[np.float32]
    """The model's, premultiplied, in the picture's channels."""
    light: Shading | None
    """What the pixels were divided by, over their whole box."""
    grain: float
    """The noise of the input's pixels inside a paint, in levels."""

    def shares_of(self, paint: int, rows: NDArray[Any], columns: NDArray[Any]) -> NDArray[np.float64]:
        """Of the cells at these places, counted without the margin."""
        cells = self.cells[rows + 2 * PIXEL_MARGIN, columns + 2 * PIXEL_MARGIN]
        shares = cells["share"] / np.iinfo(np.uint16).max
        return np.asarray(shares * (cells["minor"] == paint) + (1 - shares) * (cells["major"] == paint))


def restore(pixels: NDArray[np.uint8], damage: Damage) -> Restored:
    first_grain, max_blur = damage.grain, 0 if _lacks_detail(pixels) else MAX_BLUR
    while pixels.size > MAX_PIXELS * pixels.shape[2] or (
        damage.blur > max_blur and min(pixels.shape[:2]) >= MIN_SIDE_TO_HALVE
    ):
        pixels, max_blur = _halve(pixels), MAX_HALVED_BLUR
        damage = probe(Canvas(pixels))
    light = find_light(pixels, damage.grain)
    lit = even_out(pixels, light) if light else pixels
    if lit.size <= MAX_PIXELS_TO_LEARN * lit.shape[2] or min(lit.shape[:2]) < TILE:
        cells, model = learn(lit, damage)
    else:
        model = learn(mosaic_of(lit), damage)[1]
        cells = _apply_by_bands(lit, damage, model)
    paints = _snap(model.paints, model.grains)[:, CHANNELS[lit.shape[2]]]
    grain = min(float(np.sort(model.grains)[len(paints) // 2]), MAX_UNSEEN_GRAIN)
    return Restored(lit, cells, model, paints, light, max(first_grain, grain))


def _lacks_detail(pixels: NDArray[np.uint8]) -> bool:
    """Whether the finest waves are missing. Unlike the steepness of its edges, that shows a blur on thin lines too."""
    sums = np.zeros(2)
    for lines in pixels, pixels.swapaxes(0, 1):
        step = len(lines) // LINES + 1
        bends = np.diff(premultiply(lines[step // 2 :: step]), 2, axis=1)
        sums += np.square(bends).sum(), np.square(np.diff(bends, axis=1)).sum()
    return bool(sums[1] < MIN_DETAIL * sums[0])


def _halve(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    height, width, channels = pixels.shape
    image = Image.fromarray(pixels[..., 0] if channels == 1 else pixels)
    method = Image.Resampling.HAMMING if width % 2 or height % 2 else Image.Resampling.BOX
    half = image.resize(((width + 1) // 2, (height + 1) // 2), method)
    return np.array(half).reshape(half.height, half.width, channels)


def _apply_by_bands(pixels: NDArray[np.uint8], damage: Damage, model: Model) -> NDArray[Any]:
    height, width = pixels.shape[:2]
    cells = np.zeros((2 * (height + 2 * PIXEL_MARGIN), 2 * (width + 2 * PIXEL_MARGIN)), CELL)
    for rows in bands(height, 4 * width, TILE):
        top = max(rows.start - OVERLAP, 0)
        part = apply(pixels[top : rows.stop + OVERLAP], damage, model)[2 * (PIXEL_MARGIN + rows.start - top) :]
        cells[2 * (PIXEL_MARGIN + rows.start) :][: len(part)] = part
    return cells


def _snap(paints: Levels, grains: NDArray[np.float64]) -> NDArray[np.float32]:
    rgba, near = to_rgba(paints).clip(0, 255), SNAP + SNAP_PER_GRAIN * np.minimum(grains, MAX_SNAP_GRAIN)
    colors, alphas = rgba[:, :3], rgba[:, 3]
    colors[colors.min(axis=1) > 255 - near], colors[colors.max(axis=1) < near] = 255, 0
    each = CHANNEL_SHARE * near[:, None]
    colors[colors > 255 - each], colors[colors < each] = 255, 0
    alphas[alphas > 255 - near], rgba[alphas < near] = 255, 0
    return rgba
