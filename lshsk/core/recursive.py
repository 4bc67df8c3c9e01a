"""The recursive sketcher: trace the curves, merge their repeats, shade the paints, and check the result."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from lshsk.core.checking import Bound, Checked, check, with_insets
from lshsk.core.curves import points_at
from lshsk.core.insets import make_insets
from lshsk.core.picture import Box, Picture, premultiply, straighten
from lshsk.core.secondary import merge_stroked_paths
from lshsk.core.shading import Shader
from lshsk.core.sketch import Shading, Sketch
from lshsk.core.tiles import count_leaves
from lshsk.core.tracing.regions import Regions, find_regions
from lshsk.core.tracing.tracer import Tracing, trace_regions

PHOTOGRAPH_BOUND = Bound(2, strict=False)
MOST_PIXELS_TO_WEIGH = 2**22
BYTES_PER_CURVE = 6


class Fit(NamedTuple):
    """The errors are in levels of 255, against the input's pixels."""

    curves: int
    leaves: int
    mean_error: float
    max_error: float


def trace(picture: Picture, degree: int = 2) -> Sketch:
    """The curves and paints alone, not yet checked against the pixels."""
    regions = find_regions(picture)
    tracing = regions and trace_regions(regions, degree)
    return _sketch_of(picture, regions, tracing) if regions and tracing else _blank(picture)


def sketch_picture(picture: Picture, tolerance: float | None = None, degree: int = 2) -> tuple[Sketch, Fit]:
    """No pixel is off by more than `tolerance` levels; without one, the bound follows the contrast and the noise."""
    asked = Bound(0) if picture.labels else None if tolerance is None else Bound(int(tolerance))
    draft, bound = _draft(picture, degree)
    checked = bound and check(draft, picture, asked or bound)
    if not checked or _is_mostly_pixels(checked.sketch):
        checked = _as_pixels(draft, picture, asked or PHOTOGRAPH_BOUND)
    sketch = replace(checked.sketch, tolerance=int(asked.floor)) if asked else checked.sketch
    outline = sketch.outline()
    leaves = count_leaves(outline, sketch.size) + len(sketch.dots) + len(sketch.insets)
    return sketch, Fit(len(outline), leaves, round(checked.mean_error, 4), math.ceil(checked.max_error - 1e-6))


def _blank(picture: Picture) -> Sketch:
    return Sketch(picture.size, picture.pixels[0, :1].copy(), labels=picture.labels)


def _sketch_of(picture: Picture, regions: Regions, tracing: Tracing) -> Sketch:
    paths, placements, widths = merge_stroked_paths(tracing.curves, tracing.widths)
    paints = straighten(regions.paints[tracing.kept])
    return Sketch(
        picture.size, paints, paths, placements, {}, picture.labels, tracing.hard, tracing.precision, widths=widths
    )


def _draft(picture: Picture, degree: int) -> tuple[Sketch, Bound | None]:
    """The shaded sketch, and the bound that suits its picture: None for a photograph."""
    regions = find_regions(picture)
    tracing = regions and trace_regions(regions, degree)
    if not (regions and tracing):
        return _blank(picture), None
    sketch = _sketch_of(picture, regions, tracing)
    if _is_textured(regions, tracing, picture):
        return sketch, None
    if regions.shaded:
        sketch = replace(sketch, shadings=_shadings(picture, regions, tracing, sketch))
    if regions.noise or tracing.blur > 0.5:
        # The sketch is of the sharp original, which differs from a soft edge by up to half its contrast.
        return sketch, Bound(3 + 3 * regions.noise, 0.55, 2 + math.ceil(2 * tracing.blur), False)
    return sketch, Bound(3 if regions.shaded else 2, 0.28, 1, False)


def _shadings(picture: Picture, regions: Regions, tracing: Tracing, sketch: Sketch) -> dict[int, Shading]:
    shadings, curves, shaded = {}, tracing.curves, set(regions.shaded)
    for paint, label in enumerate(tracing.kept.tolist()):
        if label not in shaded:
            continue
        own = curves[(curves["left"] == paint) | (curves["right"] == paint)]
        points = points_at(own, np.linspace(-1, 1, 17)).reshape(-1, 2) if paint else np.array([(0, 0), sketch.size])
        low = np.clip(np.floor(points.min(axis=0)) - 2, 0, np.subtract(sketch.size, 1))
        high = np.clip(np.ceil(points.max(axis=0)) + 2, low + 1, sketch.size)
        mask_of = partial(regions.canvas.core_mask, label)
        shader = Shader(picture.pixels, mask_of, premultiply(sketch.paints[paint]), regions.noise)
        if shading := shader.fit(Box(*map(int, low), *map(int, high - low))):
            shadings[paint] = shading
    return shadings


def _is_textured(regions: Regions, tracing: Tracing, picture: Picture) -> bool:
    """A photograph traces into a dense web of junctions; a scanned drawing, however dense, into loops."""
    return bool(regions.noise and tracing.junctions > 100 + math.prod(picture.size) / 800)


def _is_mostly_pixels(sketch: Sketch) -> bool:
    kept = sum(inset.box.width * inset.box.height for inset in sketch.insets) + len(sketch.dots)
    return kept > 0.3 * math.prod(sketch.size) > 500


def _as_pixels(traced: Sketch, picture: Picture, bound: Bound) -> Checked:
    """One inset for it all. The curves stay, for search, if the file is then still no larger than a PNG."""
    whole = Box(0, 0, *picture.size)
    checked = with_insets(_blank(picture), picture, [whole], bound)
    if not len(traced.paths) or whole.width * whole.height > MOST_PIXELS_TO_WEIGH:
        return checked
    ours, lossless = (
        sum(len(i.png) for i in insets) for insets in (checked.sketch.insets, make_insets(picture, whole, 0))
    )
    if ours + BYTES_PER_CURVE * (len(traced.paths) + len(traced.placements)) > 1.05 * lossless:
        return checked
    return checked._replace(sketch=replace(traced, shadings={}, dots=traced.dots[:0], insets=checked.sketch.insets))
