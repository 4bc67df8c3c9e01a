"""Give every pixel a paint: exactly where there is no blending, and through a cleaned copy where there is noise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Picture
from lshsk.core.trace.canvas import Canvas
from lshsk.core.trace.cores import paint_cores
from lshsk.core.trace.labeling import label_edges
from lshsk.core.trace.lighting import divide_by_light, find_light
from lshsk.core.trace.noise import from_luma_chroma, smooth, survey, to_luma_chroma
from lshsk.core.trace.palette import paint_by_color, paint_exactly


class Regions(NamedTuple):
    canvas: Canvas
    paints: NDArray[np.float32]
    """Premultiplied."""
    shaded: list[int]
    """The paints that may not be flat."""
    noise: float = 0.0
    """A typical wiggle in the input, in levels."""
    hard: bool = False
    """Known to have no anti-aliasing."""


def find_regions(picture: Picture) -> Regions | None:
    """None if the picture is no flat graphic."""
    canvas = Canvas(picture.pixels)
    if paint_exactly(canvas, 256 if picture.labels else 2):
        return Regions(canvas, canvas.paints(), [], hard=True)
    noise = survey(picture.pixels)
    has_chroma = noise.level > 0 and picture.channels == 3
    field, light = to_luma_chroma(picture.pixels) if has_chroma else picture.pixels, None
    if noise.grainy:
        field = field if has_chroma else field.copy()
        smooth(field)
        smooth(field)
        if picture.channels % 2 and (light := find_light(field[..., 0], noise.level)):
            divide_by_light(field, light)
    # Damping the chroma, and smoothing, take some of the noise away.
    canvas.look_at(field, noise.level * (0.5 if noise.grainy else 0.7))
    if not paint_cores(canvas):
        return None
    if noise.level:
        paint_by_color(canvas)
    if not label_edges(canvas):
        return None
    paints = from_luma_chroma(canvas.paints()) if has_chroma else canvas.paints()
    return Regions(canvas, paints, list(range(len(paints))) if light else canvas.shaded_paints(), noise.level)
