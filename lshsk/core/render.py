"""Draw a sketch at any size."""

import numpy as np

from lshsk.core.picture import Box, Picture, check_size
from lshsk.core.raster import changes_along_rows, sum_to_pixels
from lshsk.core.sketch import Sketch


def render(sketch: Sketch, size: tuple[int, int] | None = None, region: Box | None = None) -> Picture:
    region = region or Box(0, 0, *sketch.size)
    width, height = size or (round(region.width), round(region.height))
    check_size(width, height)
    paints = sketch.paints.astype(np.float32)
    if sketch.channels % 2 == 0:
        paints[:, :-1] *= paints[:, -1:] / 255
    view = {"x": region.x, "y": region.y, "scale_x": width / region.width, "scale_y": height / region.height}
    pixels = np.empty((height, width, sketch.channels), np.uint8)
    sum_to_pixels(changes_along_rows(sketch.borders(), paints, view, width, height, sketch.labels is not None), pixels)
    return Picture(pixels, sketch.labels)
