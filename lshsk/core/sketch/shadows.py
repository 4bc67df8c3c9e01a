"""A drop shadow: the silhouette of all paints but 0, shifted and blurred, on paint 0."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from lshsk.core.geometry.curves import CurveArray
from lshsk.core.picture import Box, premultiply
from lshsk.core.sketch.model import Shadow
from lshsk.core.sketch.raster import changes_along_rows

STEPS_PER_SIGMA = 2
"""The silhouette is blurred on a grid at least this fine."""
MIN_STEP = 0.5
REACH = 4
"""In sigmas."""


def shadow_layer(
    shadow: Shadow, curves: CurveArray, paints: NDArray[np.float32], box: Box, size: tuple[int, int]
) -> NDArray[np.float32]:
    """What the shadow adds to the premultiplied pixels that show `box` at this size."""
    shown = depth_of(shadow, curves, len(paints), box, size) * (1 - _silhouette(curves, len(paints), box, size)) / 255
    return np.asarray(shown[..., None] * darkening(shadow, paints[0]), np.float32)


def depth_of(
    shadow: Shadow, curves: CurveArray, paint_count: int, box: Box, size: tuple[int, int]
) -> NDArray[np.uint8]:
    """From 0 to 255, under the figure too."""
    step = max(2.0 ** math.floor(math.log2(shadow.sigma / STEPS_PER_SIGMA)), MIN_STEP)
    margin = REACH * max(shadow.sigma, step)
    left, top = (math.floor((start - margin) / step) * step for start in (box.x, box.y))
    columns, rows = (
        math.ceil((box.x + box.width + margin - left) / step),
        math.ceil((box.y + box.height + margin - top) / step),
    )
    around = Box(left - shadow.dx, top - shadow.dy, columns * step, rows * step)
    blurred = blur(_silhouette(curves, paint_count, around, (columns, rows)), shadow.sigma / step)
    source = [(at - start) / step for at, start in ((box.x, left), (box.y, top))]
    source += [source[0] + box.width / step, source[1] + box.height / step]
    return np.asarray(blurred.resize(size, Image.Resampling.BICUBIC, (source[0], source[1], source[2], source[3])))


def blur(silhouette: NDArray[np.float32], sigma: float) -> Image.Image:
    """From shares to levels."""
    return Image.fromarray((255 * silhouette.clip(0, 1)).round().astype(np.uint8)).filter(
        ImageFilter.GaussianBlur(sigma)
    )


def darkening(shadow: Shadow, ground: NDArray[np.float32]) -> NDArray[np.float32]:
    """What the shadow adds to the premultiplied ground where it is deepest."""
    color = premultiply(np.array(shadow.color))
    own = color[{1: [0], 2: [0, 3], 3: [0, 1, 2], 4: [0, 1, 2, 3]}[len(ground)]]
    return np.asarray(own - color[3] / 255 * ground)


def _silhouette(curves: CurveArray, paint_count: int, box: Box, size: tuple[int, int]) -> NDArray[np.float32]:
    view = {"x": box.x, "y": box.y, "scale_x": size[0] / box.width, "scale_y": size[1] / box.height}
    is_figure = (np.arange(paint_count) > 0).astype(np.float32)[:, None]
    return np.asarray(changes_along_rows(curves, is_figure, view, *size, False)[:, :-1, 0].cumsum(axis=1))
