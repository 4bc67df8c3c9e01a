"""The recursive sketcher: trace the curves, merge their repeats, shade the paints, and check the result."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lshsk.core.picture import Box, Labels, Picture, straighten
from lshsk.core.secondary import merge_paths
from lshsk.core.sketch.guarantee import Bound, Checked, check, measure_errors, with_insets
from lshsk.core.sketch.insets import make_insets
from lshsk.core.sketch.model import Sketch
from lshsk.core.trace.options import DEFAULTS, TraceOptions
from lshsk.core.trace.segmentation import label_numbers
from lshsk.core.trace.shades import add_shades, grain_of
from lshsk.core.trace.tracer import Tracing, trace_picture
from lshsk.errors import InputError, LimitError

CLEAN_BOUND = Bound(2, 0.28, 1, strict=False)
"""A 1 px line, a 2x2 dot and a shape 4 levels from its ground are all beyond it."""
SOFT_SLOPE = 0.55
"""The sketch is of the sharp original, which differs from a soft edge by up to half its contrast."""
SHADOW_FLOOR = 8
"""In levels. Programs blur a shadow each in their own way."""
GRAIN_FLOOR, GRAIN_SIGMAS = 6, 3
PHOTOGRAPH_BOUND = Bound(2, strict=False)
NO_BOUND = Bound(255, strict=False, dots=False)
MAX_DOT_SHARE, MAX_INSET_SHARE = 0.3, 0.85
"""A sketch that keeps more of its pixels is better kept as one inset."""
MIN_CROWD, MIN_CROWD_SHARE = 20, 1 / 250
"""Of the pixels. Fewer dots are the tips of a few wedges."""
MAX_DOT_GROWTH = 1.25
"""A restored picture may have a few more dots, since it has no stray paints to match single pixels with."""
MAX_CROWDED_PIXELS = 2**15
"""Restoring takes several times as long, and the fine detail of a larger picture is a small part of it."""
MIN_PIXELS_AS_INSET = 1600
MAX_PIXELS_TO_WEIGH = 2**22
BYTES_PER_CURVE = 6
MAX_GROWTH = 1.05
"""Over a PNG, for the sake of keeping a photograph's curves."""


class Fit(NamedTuple):
    """The errors are in levels of 255, against the input's pixels."""

    mean_error: float
    max_error: float


def trace(picture: Picture, options: TraceOptions = DEFAULTS) -> Sketch:
    """The curves and paints alone, not yet checked against the pixels."""
    return _trace(_colorable(picture, options), options)[0]


def sketch_picture(picture: Picture, options: TraceOptions = DEFAULTS) -> tuple[Sketch, Fit]:
    """No pixel is off by more than the tolerance; without one, the bound follows the contrast and the noise."""
    picture = _colorable(picture, options)
    if picture.labels and options.despeckle:
        return _sketch_despeckled_mask(picture, picture.labels, options)
    draft, tracing = _trace(picture, options)
    asked = None if options.tolerance is None else Bound(int(options.tolerance))
    if picture.labels:
        asked = Bound(0)
    checked = None
    if tracing:
        draft = add_shades(draft, picture, tracing)
        bound = asked or (NO_BOUND if options.alters_picture else _bound_for(tracing))
        checked = check(draft, picture, bound, tracing.segmentation.textures)
        if not asked and _is_crowded(checked.sketch, tracing):
            checked = _uncrowded(picture, options, checked)
    if not checked or _is_mostly_pixels(checked, picture):
        checked = _keep_as_pixels(draft, picture, asked or PHOTOGRAPH_BOUND)
    sketch = replace(checked.sketch, tolerance=int(asked.floor)) if asked else checked.sketch
    return sketch, Fit(round(checked.mean_error, 4), math.ceil(checked.max_error - 1e-6))


def _is_crowded(sketch: Sketch, tracing: Tracing) -> bool:
    """Whether a small, clean and flat picture has detail that only its dots show."""
    found = tracing.segmentation
    is_plain = found.canvas and found.canvas.gamma == 1 and not (found.shaded or found.shadow or sketch.insets)
    area = math.prod(sketch.size)
    is_dense = len(sketch.dots) >= max(MIN_CROWD, MIN_CROWD_SHARE * area)
    return bool(is_plain) and is_dense and area <= MAX_CROWDED_PIXELS and not sketch.hard


def _uncrowded(picture: Picture, options: TraceOptions, checked: Checked) -> Checked:
    """The restored picture's sketch, unless that has lost detail which the first one had."""
    draft, tracing = _trace(picture, options, is_crowded=True)
    if not tracing:
        return checked
    other = check(add_shades(draft, picture, tracing), picture, CLEAN_BOUND)
    is_better = len(other.sketch.dots) < MAX_DOT_GROWTH * len(checked.sketch.dots) and not other.sketch.insets
    return other if is_better else checked


def _sketch_despeckled_mask(mask: Picture, labels: Labels, options: TraceOptions) -> tuple[Sketch, Fit]:
    """Every pixel that is no speck keeps its label."""
    from lshsk.core.trace.regions import despeckle

    numbers = label_numbers(mask.pixels, labels)
    despeckle(numbers, options.despeckle or 0)
    cleaned = replace(mask, pixels=labels.paints[numbers])
    sketch, _ = sketch_picture(cleaned, replace(options, despeckle=None))
    errors = measure_errors(sketch, mask)
    return sketch, Fit(round(errors.mean_error, 4), errors.max_error)


def _colorable(picture: Picture, options: TraceOptions) -> Picture:
    """A gray picture gets the channels that a palette needs."""
    if options.limits_colors and picture.labels:
        raise InputError("this is a label mask, whose values are not colors to choose from")
    if options.palette is None:
        return picture
    channels = [0, 0, 0, 1][: picture.channels + 2] if picture.channels < 3 else range(picture.channels)
    pixels = picture.pixels[..., channels]
    if picture.channels % 2 and (options.palette_colors[:, 3] < 255).any():
        pixels = np.pad(pixels, ((0, 0), (0, 0), (0, 1)), constant_values=255)
    return replace(picture, pixels=np.ascontiguousarray(pixels))


def _trace(picture: Picture, options: TraceOptions, is_crowded: bool = False) -> tuple[Sketch, Tracing | None]:
    if not (tracing := trace_picture(picture, options, is_crowded)):
        if options.limits_colors:
            raise LimitError("it has too much detail to be all curves: despeckle it, or make it smaller")
        return _blank_sketch(picture), None
    paths, placements, widths = merge_paths(tracing.curves, tracing.widths)
    paints = straighten(tracing.segmentation.paints[tracing.kept])
    facts = picture.labels, tracing.hard, tracing.precision
    return Sketch(picture.size, paints, paths, placements, {}, *facts, widths=widths), tracing


def _bound_for(tracing: Tracing) -> Bound:
    found = tracing.segmentation
    if found.restored:
        reach = 1 + round(2 * max(1, tracing.precision))
        return Bound(GRAIN_FLOOR + GRAIN_SIGMAS * grain_of(found), SOFT_SLOPE, reach, strict=False, dots=False)
    slope = SOFT_SLOPE if found.canvas and found.canvas.gamma > 1 else CLEAN_BOUND.slope
    return CLEAN_BOUND._replace(
        floor=CLEAN_BOUND.floor + bool(found.shaded) + SHADOW_FLOOR * bool(found.shadow), slope=slope
    )


def _is_mostly_pixels(checked: Checked, picture: Picture) -> bool:
    area, sketch = math.prod(picture.size), checked.sketch
    kept = sum(inset.box.width * inset.box.height for inset in sketch.insets)
    return area > MIN_PIXELS_AS_INSET and (
        len(sketch.dots) > MAX_DOT_SHARE * (area - kept) or kept > MAX_INSET_SHARE * area
    )


def _blank_sketch(picture: Picture) -> Sketch:
    return Sketch(picture.size, picture.pixels[0, :1].copy(), labels=picture.labels)


def _keep_as_pixels(traced: Sketch, picture: Picture, bound: Bound) -> Checked:
    """One inset for it all. The curves stay, for search, if the file is then still about as small as a PNG."""
    whole = Box(0, 0, *picture.size)
    checked = with_insets(_blank_sketch(picture), picture, [whole], bound)
    if not len(traced.paths):
        return checked
    insets = checked.sketch.insets
    extra, ours = BYTES_PER_CURVE * (len(traced.paths) + len(traced.placements)), sum(len(each.png) for each in insets)
    if extra > (MAX_GROWTH - 1) * ours and (
        whole.width * whole.height > MAX_PIXELS_TO_WEIGH
        or ours + extra > MAX_GROWTH * sum(len(inset.png) for inset in make_insets(picture, whole, 0))
    ):
        return checked
    return checked._replace(sketch=replace(traced, shadings={}, shadow=None, insets=insets))
