"""Give every pixel a paint: exactly where nothing blends, by its blends in a clean picture, or else by restoring it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Box, Labels, Picture, at_corners, bands, premultiply
from lshsk.core.sketch.frame import outer_paint
from lshsk.core.sketch.model import Shadow
from lshsk.core.trace.canvas import Canvas
from lshsk.core.trace.cores import paint_cores
from lshsk.core.trace.exact import paint_exactly
from lshsk.core.trace.grazing import free_grazed_edges, ground_beyond
from lshsk.core.trace.labeling import PAINT_BITS, Labeling
from lshsk.core.trace.options import TraceOptions
from lshsk.core.trace.probe import MAX_SHARP_BLUR, Damage, probe
from lshsk.core.trace.unlabeled import label_edges

if TYPE_CHECKING:
    from lshsk.core.trace.restore.restorer import Restored

MAX_PLAIN_PAINTS = 40
"""A clean picture with more is searched for photographs."""


@dataclass(frozen=True)
class Segmentation:
    labeling: Labeling
    """Of a restored picture, its cells'."""
    paints: NDArray[np.float32]
    """Premultiplied."""
    shaded: frozenset[int] = frozenset()
    """The paints that may not be flat."""
    canvas: Canvas | None = None
    """The blended pixels that place a clean picture's edges."""
    restored: "Restored | None" = None
    """The cells that place a damaged picture's edges. With neither, the picture has no anti-aliasing."""
    textures: tuple[Box, ...] = ()
    """Where photographs and halftones were blanked out."""
    shadow: Shadow | None = None
    """One that was lifted off the ground."""


def segment(picture: Picture, options: TraceOptions) -> Segmentation | None:
    """None if the picture is no flat graphic."""
    found = _mask(picture.pixels, picture.labels) if picture.labels else _segment_pixels(picture.pixels, options)
    if found and options.limits_colors:
        found = _recolor(found, options)
    if found and options.despeckle:
        _despeckle(found.labeling, options.despeckle * found.labeling.labels.size / np.prod(picture.size))
    if found:
        _free_grazed_edges(found)
    return found


def segment_crowded(picture: Picture) -> Segmentation:
    """Restore a clean, flat picture. Cells can part details that share a pixel, which has only one label."""
    from lshsk.core.trace.restore.cells import labels_of
    from lshsk.core.trace.restore.restorer import restore

    restored = restore(picture.pixels, Damage())
    found = Segmentation(Labeling(labels_of(restored.cells)), restored.paints, restored=restored)
    _free_grazed_edges(found)
    return found


def label_numbers(pixels: NDArray[np.uint8], labels: Labels) -> NDArray[np.uint16]:
    numbers = np.empty(pixels.shape[:2], np.uint16)
    for rows in bands(*pixels.shape[:2]):
        numbers[rows] = labels.numbers(pixels[rows])
    return numbers


def _mask(pixels: NDArray[np.uint8], labels: Labels) -> Segmentation:
    return Segmentation(Labeling(label_numbers(pixels, labels), np.iinfo(np.uint16).max), premultiply(labels.paints))


def _segment_pixels(pixels: NDArray[np.uint8], options: TraceOptions, is_page: bool = True) -> Segmentation | None:
    """A page may hold textures and a shadow, unless all of it has to be curves."""
    canvas, is_page = Canvas(pixels), is_page and not options.limits_colors
    found, damage = None, Damage()
    if is_bilevel := paint_exactly(canvas, 2):
        found = Segmentation(canvas, canvas.paints())
    elif (damage := probe(canvas)).has_fades and is_page and (found := _under_shadow(pixels, options)):
        return found
    elif not damage.is_soft:
        found = _clean(canvas, damage.gamma)
        if found and len(found.paints) <= MAX_PLAIN_PAINTS and not options.limits_colors:
            return found
    from lshsk.core.trace.textures import blank, find_textures

    if is_page and (textures := find_textures(pixels, is_bilevel)):
        found = _segment_pixels(blank(pixels, textures, is_bilevel), options, is_page=False)
        return found and replace(found, textures=tuple(textures))
    if found and (is_bilevel or not options.limits_colors or _suits(found, options)):
        return found
    if not damage.is_soft and not options.limits_colors:
        return None
    if options.limits_colors and find_textures(pixels):
        # A photograph seems blurred at every size, and would be halved to nothing.
        damage = damage._replace(blur=min(damage.blur, MAX_SHARP_BLUR))
    # What the model does not fit is traced as it stands, and the check then mends it with pixels.
    return _restore(pixels, damage, options) or _clean(canvas, 1)


def _under_shadow(pixels: NDArray[np.uint8], options: TraceOptions) -> Segmentation | None:
    from lshsk.core.trace.shadow_fit import lift_shadow

    if not (lifted := lift_shadow(pixels)) or not (found := _segment_pixels(lifted.pixels, options, is_page=False)):
        return None
    # A shadow falls on the frame's commonest paint, and that has to be the ground.
    outside = outer_paint(found.labeling.rim())
    return replace(found, shadow=lifted.shadow) if abs(found.paints[outside] - lifted.ground).max() < 2 else None


def _clean(canvas: Canvas, gamma: float) -> Segmentation | None:
    canvas.set_gamma(gamma)
    if not paint_cores(canvas) or not label_edges(canvas):
        return None
    return Segmentation(canvas, canvas.paints(), frozenset(canvas.shaded_paints()), canvas)


def _restore(pixels: NDArray[np.uint8], damage: Damage, options: TraceOptions) -> Segmentation | None:
    from lshsk.core.trace.restore.cells import labels_of
    from lshsk.core.trace.restore.gradients import dissolve_bands
    from lshsk.core.trace.restore.restorer import restore

    restored = restore(pixels, damage)
    labels, paints = labels_of(restored.cells), restored.paints
    if options.limits_colors:
        return Segmentation(Labeling(labels), paints, restored=restored._replace(light=None))
    if not restored.model.fits:
        return None
    gradients = dissolve_bands(labels, restored, PAINT_BITS - len(paints))
    if gradients is None:
        return None
    shaded = range(len(paints), len(paints) + len(gradients))
    return Segmentation(Labeling(labels), np.concatenate([paints, gradients]), frozenset(shaded), restored=restored)


def _suits(found: Segmentation, options: TraceOptions) -> bool:
    """Whether the colors asked for leave every paint apart. Blends place no edge between paints that were merged."""
    if found.shaded or len(found.paints) > MAX_PLAIN_PAINTS:
        return False
    return len(np.unique(_new_paints(found, options)[0])) == len(found.paints)


def _new_paints(found: Segmentation, options: TraceOptions) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    from lshsk.core.trace.recoloring import match_paints, reduce_paints

    if options.palette:
        return match_paints(found.paints, options.palette_paints(found.paints))
    areas = np.bincount(found.labeling.paints_at(np.s_[::2, ::2]).ravel(), minlength=len(found.paints))
    return reduce_paints(found.paints, areas.astype(float), options.colors or len(areas))


def _recolor(found: Segmentation, options: TraceOptions) -> Segmentation:
    owners, paints = _new_paints(found, options)
    if not found.canvas:
        labels = found.labeling.labels
        for rows in bands(*labels.shape):
            labels[rows] = owners.astype(np.uint16)[labels[rows]]
    return replace(found, paints=paints)


def _despeckle(labeling: Labeling, min_area: float) -> None:
    from lshsk.core.trace.regions import despeckle

    paints = labeling.paints_at(...)
    despeckle(paints, min_area)
    np.copyto(labeling.labels, paints, where=paints != labeling.paints_at(...))


def _free_grazed_edges(found: Segmentation) -> None:
    if canvas := found.canvas:
        free_grazed_edges(canvas, canvas.corner_paint, canvas.ground_shares, 1)
    elif restored := found.restored:
        corners, has_alpha = at_corners(found.labeling.labels), found.paints.shape[1] % 2 == 0
        ground = ground_beyond(corners.tolist(), (has_alpha & (found.paints[corners, -1] == 0)).tolist())
        free_grazed_edges(found.labeling, ground, partial(restored.shares_of, ground), 2)
