"""The recursive sketcher: trace the curves, merge their repeats, shade the paints, and check the result."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Box, Picture, premultiply, straighten
from lshsk.core.secondary import merge_stroked_paths
from lshsk.core.sketch.guarantee import Bound, check
from lshsk.core.sketch.model import Shading, Sketch
from lshsk.core.sketch.quadtree import count_leaves
from lshsk.core.sketch.shading import box_around, fit_shading
from lshsk.core.trace import photographs
from lshsk.core.trace.canvas import Canvas
from lshsk.core.trace.options import DEFAULTS, TraceOptions
from lshsk.core.trace.tracer import Tracing, trace_picture


class Fit(NamedTuple):
    """The errors are in levels of 255, against the input's pixels."""

    curves: int
    leaves: int
    mean_error: float
    max_error: float


def trace(picture: Picture, options: TraceOptions = DEFAULTS) -> Sketch:
    """The curves and paints alone, not yet checked against the pixels."""
    return _trace(picture, options)[0]


def sketch_picture(picture: Picture, options: TraceOptions = DEFAULTS) -> tuple[Sketch, Fit]:
    """No pixel is off by more than the tolerance; without one, the bound follows the contrast and the noise."""
    asked = Bound(0) if picture.labels else None if options.tolerance is None else Bound(int(options.tolerance))
    draft, bound = _draft(picture, options)
    checked = bound and check(draft, picture, asked or bound)
    if not checked or photographs.is_mostly_pixels(checked.sketch):
        checked = photographs.keep_as_pixels(draft, picture, asked or photographs.DEFAULT_BOUND)
    sketch = replace(checked.sketch, tolerance=int(asked.floor)) if asked else checked.sketch
    outline = sketch.outline()
    leaves = count_leaves(outline, sketch.size) + len(sketch.dots) + len(sketch.insets)
    return sketch, Fit(len(outline), leaves, round(checked.mean_error, 4), math.ceil(checked.max_error - 1e-6))


def _trace(picture: Picture, options: TraceOptions) -> tuple[Sketch, Tracing | None]:
    tracing = None if photographs.is_large_photograph(picture) else trace_picture(picture, options)
    if not tracing:
        return photographs.blank_sketch(picture), None
    paths, placements, widths = merge_stroked_paths(tracing.curves, tracing.widths)
    paints = straighten(tracing.regions.paints[tracing.kept])
    facts = picture.labels, tracing.hard, tracing.precision
    return Sketch(picture.size, paints, paths, placements, {}, *facts, widths=widths), tracing


def _draft(picture: Picture, options: TraceOptions) -> tuple[Sketch, Bound | None]:
    """The shaded sketch, and the bound that suits its picture: None for a photograph."""
    sketch, tracing = _trace(picture, options)
    if not tracing or photographs.is_textured(tracing, picture):
        return sketch, None
    noise, shaded = tracing.regions.noise, tracing.regions.shaded
    if shaded:
        sketch = replace(sketch, shadings=_shadings(picture, tracing, sketch))
    if noise or tracing.blur > 0.5:
        # The sketch is of the sharp original, which differs from a soft edge by up to half its contrast.
        return sketch, Bound(3 + 3 * noise, 0.55, 2 + math.ceil(2 * tracing.blur), strict=False)
    return sketch, Bound(3 if shaded else 2, 0.28, 1, strict=False)


def _shadings(picture: Picture, tracing: Tracing, sketch: Sketch) -> dict[int, Shading]:
    shadings, shaded = {}, set(tracing.regions.shaded)
    for paint, label in enumerate(tracing.kept.tolist()):
        if label in shaded:
            box = box_around(paint, tracing.curves, sketch.size)
            samples = _core_samples(picture, tracing.regions.canvas, label, box)
            samples[:, 2:] -= premultiply(sketch.paints[paint])
            if shading := fit_shading(samples, box, tracing.regions.noise):
                shadings[paint] = shading
    return shadings


def _core_samples(picture: Picture, canvas: Canvas, label: int, box: Box) -> NDArray[np.float32]:
    """Rows of x, y and premultiplied levels, from well inside the paint; the larger the box, the sparser."""
    stride = math.ceil((box.width * box.height / 4096) ** 0.35)
    window = np.s_[int(box.y) : int(box.y + box.height) : stride, int(box.x) : int(box.x + box.width) : stride]
    rows, columns = np.nonzero(canvas.core_mask(label, window))
    xs, ys = box.x + stride * columns + 0.5, box.y + stride * rows + 0.5
    return np.column_stack([xs, ys, premultiply(picture.pixels[window][rows, columns])]).astype(np.float32)
