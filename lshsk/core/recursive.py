"""The recursive sketcher: trace the curves, merge their repeats, shade the paints, and check the result."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lshsk.core.checking import Bound, check
from lshsk.core.curves import points_at
from lshsk.core.picture import Box, Picture, premultiply, straighten
from lshsk.core.secondary import merge_paths
from lshsk.core.shading import Shader
from lshsk.core.sketch import Shading, Sketch
from lshsk.core.tiles import count_leaves
from lshsk.core.tracing.tracer import Tracing, trace_pixels


class Fit(NamedTuple):
    """The errors are in levels of 255, against the input's pixels."""

    curves: int
    leaves: int
    mean_error: float
    max_error: float


def trace(picture: Picture, degree: int = 2) -> Sketch:
    """The curves and paints alone, not yet checked against the pixels."""
    return _sketch_of(trace_pixels(picture, degree), picture)


def sketch_picture(picture: Picture, tolerance: float | None = None, degree: int = 2) -> tuple[Sketch, Fit]:
    """No pixel is off by more than `tolerance` levels; without one, the bound follows the contrast and the noise."""
    tracing = trace_pixels(picture, degree)
    sketch = _sketch_of(tracing, picture)
    if tracing.shaded or tolerance is not None:
        asked = None if tolerance is None else int(tolerance)
        sketch = replace(sketch, shadings=_shadings(tracing, sketch, picture), tolerance=asked)
    bound = _bound(tracing, picture, tolerance)
    del tracing
    sketch, mean_error, max_error = check(sketch, picture, bound)
    outline = sketch.outline()
    leaves = count_leaves(outline, sketch.size) + len(sketch.dots) + len(sketch.insets)
    return sketch, Fit(len(outline), leaves, round(mean_error, 4), math.ceil(max_error - 1e-6))


def _sketch_of(tracing: Tracing, picture: Picture) -> Sketch:
    paths, placements = merge_paths(tracing.curves)
    paints = straighten(tracing.paints)
    return Sketch(picture.size, paints, paths, placements, {}, picture.labels, tracing.hard, tracing.precision)


def _bound(tracing: Tracing, picture: Picture, tolerance: float | None) -> Bound:
    if picture.labels:
        return Bound(0)
    if tolerance is not None:
        return Bound(int(tolerance))
    if tracing.noise or tracing.blur > 0.5:
        # The sketch is of the sharp original, which differs from a soft edge by up to half its contrast.
        return Bound(3 + 3 * tracing.noise, 0.55, 2 + math.ceil(2 * tracing.blur), False)
    return Bound(3 if tracing.shaded else 2, 0.28, 1, False)


def _shadings(tracing: Tracing, sketch: Sketch, picture: Picture) -> dict[int, Shading]:
    shadings = {}
    for paint, label in tracing.shaded.items():
        assert tracing.labels is not None
        own = tracing.curves[(tracing.curves["left"] == paint) | (tracing.curves["right"] == paint)]
        points = points_at(own, np.linspace(-1, 1, 17)).reshape(-1, 2) if paint else np.array([(0, 0), sketch.size])
        low = np.clip(np.floor(points.min(axis=0)) - 2, 0, np.subtract(sketch.size, 1))
        high = np.clip(np.ceil(points.max(axis=0)) + 2, low + 1, sketch.size)
        shader = Shader(picture.pixels, tracing.labels, label, premultiply(sketch.paints[paint]), tracing.noise)
        if shading := shader.fit(Box(*map(int, low), *map(int, high - low))):
            shadings[paint] = shading
    return shadings
