"""A sketch with its ground left clear."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import lengths
from lshsk.core.picture import Picture, premultiply, straighten
from lshsk.core.sketch.dots import blends_of, pixels_at
from lshsk.core.sketch.figure import figure_of
from lshsk.core.sketch.insets import make_insets, open_inset
from lshsk.core.sketch.model import Inset, Shading, Sketch

MIN_FRAME_SHARE = 0.05
"""A few clear pixels in a corner are not the ground."""
SAME_COLOR = 2
"""In levels: how far an inset's rounding may have moved the ground's color."""


def _grounds(sketch: Sketch) -> NDArray[np.uint8]:
    """The ground's color, and the paints that cannot be told from it. A mask's is its label 0, if it has one."""
    if labels := sketch.labels:
        return labels.paints[[labels.values.index(0)]] if 0 in labels.values else sketch.paints[:1]
    figure, levels = figure_of(sketch), premultiply(sketch.paints)
    spans = lengths(figure.frame)
    is_stray = spans[figure.frame["right"] == figure.ground].sum() < MIN_FRAME_SHARE * spans.sum()
    is_ground = abs(levels - levels[0 if is_stray else figure.ground]).max(axis=1) <= SAME_COLOR
    return sketch.paints.compress(is_ground, axis=0)


def without_ground(sketch: Sketch) -> Sketch:
    """A mask loses its labels, which cannot be clear."""
    grounds, has_alpha = _grounds(sketch), sketch.channels % 2 == 0
    is_ground = (sketch.paints[:, None] == grounds).all(axis=2).any(axis=1)
    paints = _with_alpha(sketch.paints)
    paints[is_ground] = 0
    shadings = {
        paint: shading if has_alpha else _with_flat_alpha(shading)
        for paint, shading in sketch.shadings.items()
        if not is_ground[paint]
    }
    tolerance = None if sketch.labels else sketch.tolerance
    bare = replace(
        sketch, paints=paints, shadings=shadings, labels=None, dots=sketch.dots[:0], insets=(), tolerance=tolerance
    )
    insets = [part for inset in sketch.insets for part in _cleared_inset(inset, sketch, grounds)]
    dots, blends = sketch.dots.copy(), blends_of(sketch, sketch.dots)
    under = pixels_at(bare, dots["x"], dots["y"])
    blended = premultiply(under) + blends.shares[:, None] * (premultiply(paints)[blends.paints] - premultiply(under))
    pixels = np.where(blends.paints[:, None] < 0, _cleared(blends.pixels, grounds, 0), straighten(blended))
    dots["change"][:, : bare.channels] = pixels.astype(np.int16) - under
    return replace(bare, dots=dots, insets=tuple(insets))


def _with_alpha(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.insert(pixels, pixels.shape[-1], 255, axis=-1) if pixels.shape[-1] % 2 else pixels.copy()


def _with_flat_alpha(shading: Shading) -> Shading:
    details = tuple(map(_with_flat_alpha, shading.details))
    return Shading(shading.box, np.pad(shading.coefficients, ((0, 0), (0, 1))), details)


def _cleared(pixels: NDArray[np.uint8], grounds: NDArray[np.uint8], slack: int) -> NDArray[np.uint8]:
    cleared = _with_alpha(pixels)
    for ground in grounds.astype(np.int16):
        cleared[abs(pixels - ground).max(axis=-1) <= slack] = 0
    return cleared


def _cleared_inset(inset: Inset, sketch: Sketch, grounds: NDArray[np.uint8]) -> list[Inset]:
    pixels = np.atleast_3d(np.asarray(open_inset(inset, sketch.channels)))
    cleared = _cleared(pixels, grounds, 0 if sketch.labels else SAME_COLOR)
    parts = make_insets(Picture(cleared), inset.box._replace(x=0, y=0), 0)
    return [Inset(box._replace(x=inset.box.x, y=inset.box.y + box.y), png) for box, png in parts]
