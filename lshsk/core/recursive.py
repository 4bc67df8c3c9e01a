"""The recursive sketcher."""

import numpy as np

from lshsk.core.picture import Picture
from lshsk.core.secondary import merge_paths
from lshsk.core.sketch import Sketch
from lshsk.core.tracing.tracer import trace_pixels


def trace(picture: Picture, degree: int = 2) -> Sketch:
    """The curves and paints alone, not yet checked against the pixels."""
    tracing = trace_pixels(picture, degree)
    paints = tracing.paints
    if picture.channels % 2 == 0:
        paints[:, :-1] *= 255 / np.maximum(paints[:, -1:], 0.5)
    paints = paints.round().clip(0, 255).astype(np.uint8)
    paths, placements = merge_paths(tracing.curves)
    return Sketch(picture.size, paints, paths, placements, {}, picture.labels, tracing.hard, tracing.precision)
