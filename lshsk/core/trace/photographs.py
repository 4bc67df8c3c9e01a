"""Pictures that are no flat graphics: how they are told apart, and how they are kept."""

import math
from dataclasses import replace

import numpy as np

from lshsk.core.picture import Box, Picture
from lshsk.core.sketch.guarantee import Bound, Checked, with_insets
from lshsk.core.sketch.insets import make_insets
from lshsk.core.sketch.model import Sketch
from lshsk.core.trace.noise import survey
from lshsk.core.trace.options import DEFAULTS
from lshsk.core.trace.tracer import Tracing, trace_picture

DEFAULT_BOUND = Bound(2, strict=False)
PROBE_SIDE = 160
PROBES_A_SIDE = 3
MIN_PIXELS_TO_PROBE = 2**20
MAX_PIXELS_TO_WEIGH = 2**22
BYTES_PER_CURVE = 6


def is_textured(tracing: Tracing, picture: Picture) -> bool:
    """A photograph traces into a dense web of junctions; a scanned drawing, however dense, into loops."""
    return bool(tracing.regions.noise and tracing.junctions > 100 + math.prod(picture.size) / 800)


def is_large_photograph(picture: Picture) -> bool:
    """Judged from a few patches, which spares tracing all of it in vain."""
    if math.prod(picture.size) < MIN_PIXELS_TO_PROBE or picture.labels or not survey(picture.pixels).level:
        return False
    xs, ys = (
        np.linspace(0, max(side - PROBE_SIDE, 0), 2 * PROBES_A_SIDE + 1, dtype=int)[1::2] for side in picture.size
    )
    patches = [Picture(picture.pixels[y : y + PROBE_SIDE, x : x + PROBE_SIDE].copy()) for x in xs for y in ys]
    tracings = [trace_picture(patch, DEFAULTS) for patch in patches]
    textured = [not tracing or is_textured(tracing, patch) for tracing, patch in zip(tracings, patches, strict=True)]
    return sum(textured) > len(textured) / 2


def is_mostly_pixels(sketch: Sketch) -> bool:
    kept = sum(inset.box.width * inset.box.height for inset in sketch.insets) + len(sketch.dots)
    return kept > 0.3 * math.prod(sketch.size) > 500


def blank_sketch(picture: Picture) -> Sketch:
    return Sketch(picture.size, picture.pixels[0, :1].copy(), labels=picture.labels)


def keep_as_pixels(traced: Sketch, picture: Picture, bound: Bound) -> Checked:
    """One inset for it all. The curves stay, for search, if the file is then still about as small as a PNG."""
    whole = Box(0, 0, *picture.size)
    checked = with_insets(blank_sketch(picture), picture, [whole], bound)
    if not len(traced.paths) or whole.width * whole.height > MAX_PIXELS_TO_WEIGH:
        return checked
    insets = checked.sketch.insets
    ours, lossless = (sum(len(inset.png) for inset in each) for each in (insets, make_insets(picture, whole, 0)))
    if ours + BYTES_PER_CURVE * (len(traced.paths) + len(traced.placements)) > 1.05 * lossless:
        return checked
    return checked._replace(sketch=replace(traced, shadings={}, insets=insets))
