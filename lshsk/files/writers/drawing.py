"""A sketch as every vector format draws it: filled shapes in order, strokes over them, and last what stays pixels."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from lshsk.core.arrays import Lists, join
from lshsk.core.geometry.curves import CURVE, CurveArray
from lshsk.core.geometry.paths import path_starts
from lshsk.core.picture import Box, Picture, along_frame, as_rgba
from lshsk.core.sketch.faces import Faces
from lshsk.core.sketch.frame import outer_paint
from lshsk.core.sketch.model import Inset, Shadow, Sketch, max_curves
from lshsk.errors import InputError
from lshsk.files.writers.fills import Color, Gradient, Texture, shaded_fill
from lshsk.files.writers.patches import corrections, marks, rectangles
from lshsk.files.writers.stacking import opacities, side_by_side, stacked
from lshsk.files.writers.table import View
from lshsk.notices import notice

TRAP_DEPTH, MAX_TRAP_DEPTH = 2.0, 16.0
"""In pixels of the sketch or of the output, whichever are larger; and at most so many of the sketch's."""
NO_CURVES = np.zeros(0, CURVE)

Converter = Callable[[CurveArray], CurveArray]


class Shapes(NamedTuple):
    """Each is a list of curves, whose `path` changes from one loop or line to the next."""

    curves: Lists = Lists.of(NO_CURVES, [])
    paints: tuple[int, ...] = ()
    widths: tuple[float, ...] = ()
    """Of strokes."""


@dataclass(frozen=True)
class Drawing:
    """Its unit is the sketch's pixel. The fields stand in the order of painting."""

    size: tuple[int, int]
    window: Box
    """The part to show."""
    colors: list[Color]
    """Of each paint."""
    shadings: dict[int, Gradient | Texture] = field(default_factory=dict)
    """What fills some paints in place of their color."""
    has_backdrop: bool = False
    """Paint 0 is one rectangle behind all else."""
    shadow: Shadow | None = None
    silhouette: CurveArray = field(default_factory=NO_CURVES.copy)
    """The borders that cast it."""
    regions: Shapes = field(default_factory=Shapes)
    strokes: Shapes = field(default_factory=Shapes)
    cleared: CurveArray = field(default_factory=NO_CURVES.copy)
    """Rectangles in which all of the above is taken away."""
    patches: Shapes = field(default_factory=Shapes)
    insets: tuple[Inset, ...] = ()
    is_pixelated: bool = False
    has_round_pen: bool = False
    """Otherwise strokes have square ends and mitered corners."""


def drawing_of(sketch: Sketch, view: View, convert: Converter | None = None, straighten: bool = False) -> Drawing:
    """A format that has only some kinds of curve gives a function to `convert` the others, which keeps their paths.

    Such a drawing is always cut, so that neighbors still share their border exactly, and it has no shadings.
    To `straighten` a pixelated one is to cut the corners of its stairs, as `pixel_borders` does.
    """
    if not view.background:
        from lshsk.core.sketch.ground import without_ground

        sketch = without_ground(sketch)
    is_cut, is_bounded = view.cut or convert is not None, sketch.tolerance is not None and not sketch.labels
    box, window = view.crop(sketch.size)
    # What curves alone cannot hold: viewers would smooth a hard edge, and outlines have nothing painted over them.
    is_beyond_outlines = len(sketch.dots) or sketch.insets or sketch.shadow or (convert and sketch.shadings)
    needs_squares = is_bounded and (sketch.hard or (is_cut and is_beyond_outlines))
    if view.pixelated or needs_squares or (sketch.labels and sketch.insets):
        from lshsk.core.sketch.render import render

        if needs_squares and not view.pixelated:
            notice("to keep within its --tolerance, every pixel is written as a square")
        return _of_pixels(render(sketch, region=box), window, is_cut, straighten)
    if view.region:
        from lshsk.core.sketch.cut import cut

        sketch = cut(sketch, box)
    drawing = Drawing(sketch.size, window, list(map(tuple, sketch.colors.tolist())), has_round_pen=sketch.centerline)
    if is_cut:
        drawing = _side_by_side(drawing, sketch, convert)
    else:
        shrinking = max(1, window.width / view.size[0], window.height / view.size[1])
        drawing = _stacked(drawing, sketch, min(TRAP_DEPTH * shrinking, MAX_TRAP_DEPTH))
        drawing = _patched(drawing, sketch, is_bounded) if len(sketch.dots) or sketch.insets or is_bounded else drawing
    if sketch.shadings and convert:
        notice("this format has no gradients, so each is written as one color: --colors N makes bands of them")
    elif sketch.shadings:
        borders = sketch.filled_borders()
        shaded = sketch.shadings.keys() & {*drawing.regions.paints, *[0] * drawing.has_backdrop}
        fills = {paint: shaded_fill(sketch, borders, paint, is_bounded) for paint in sorted(shaded)}
        drawing = replace(drawing, shadings={paint: fill for paint, fill in fills.items() if fill})
    if drawing.insets or any(isinstance(fill, Texture) for fill in drawing.shadings.values()):
        notice("part of it is no flat graphic, and is embedded as pixels: --colors N makes it all curves")
    return drawing


def _stacked(drawing: Drawing, sketch: Sketch, trap_depth: float) -> Drawing:
    """Strokes go on top. An ink that is shaded, or lets its ground show, makes them all regions instead."""
    is_opaque, is_clear = opacities(sketch)
    has_strokes = bool(sketch.widths)
    if has_strokes and not sketch.centerline:
        curves = sketch.strokes()[0]
        is_plain = (is_opaque[curves["right"]] | is_clear[curves["left"]]).all()
        has_strokes = bool(is_plain and sketch.shadings.keys().isdisjoint(curves["right"].tolist()))
    has_backdrop = bool(is_opaque.all())
    is_clear[0] |= has_backdrop
    paints, loops = stacked(Faces(sketch.borders(not has_strokes), sketch.size), is_opaque, ~is_clear, trap_depth)
    regions, strokes = Shapes(loops, tuple(paints.tolist())), _strokes(sketch) if has_strokes else Shapes()
    if sketch.shadow:
        drawing = replace(drawing, shadow=sketch.shadow, silhouette=sketch.borders())
    return replace(drawing, has_backdrop=has_backdrop, regions=regions, strokes=strokes)


def _side_by_side(drawing: Drawing, sketch: Sketch, convert: Converter | None) -> Drawing:
    from lshsk.core.sketch.untangling import untangled

    if sketch.insets:
        raise InputError("part of it is no flat graphic, and outlines cannot hold it: --colors N makes it all curves")
    if sketch.shadow:
        notice("its drop shadow has no outline, and is left out")
    borders = sketch.filled_borders()
    if len(sketch.dots):
        from lshsk.core.sketch.dots import speck_borders

        borders = join([borders, speck_borders(sketch)])
    borders = untangled(convert(borders) if convert else borders, sketch.size)
    paints, loops = side_by_side(Faces(borders, sketch.size), ~opacities(sketch)[1])
    strokes = _strokes(sketch, convert) if sketch.centerline and sketch.widths else Shapes()
    return replace(drawing, regions=Shapes(loops, tuple(paints.tolist())), strokes=strokes)


def _strokes(sketch: Sketch, convert: Converter | None = None) -> Shapes:
    curves, widths = sketch.strokes()
    curves = convert(curves) if convert else curves
    starts = path_starts(curves)
    return Shapes(Lists(curves, starts), tuple(curves["right"][starts[:-1]].tolist()), tuple(widths.tolist()))


def _patched(drawing: Drawing, sketch: Sketch, is_bounded: bool) -> Drawing:
    """An inset replaces what lies beneath it, and so may a patch. That must be cleared if they can be seen through."""
    patches = corrections(sketch, sketch.tolerance or 0) if is_bounded else marks(sketch)
    if not len(patches.xs) and not sketch.insets:
        return drawing
    if is_bounded and len(patches.xs):
        notice(f"to keep within its --tolerance, {len(patches.xs):,} pixels are written as squares")
    boxes = [inset.box for inset in sketch.insets if sketch.channels % 2 == 0]
    boxes += [Box(x, y, 1, 1) for x, y in zip(patches.xs[patches.replaces], patches.ys[patches.replaces], strict=True)]
    colors, loops = patches.by_color()
    return replace(
        drawing,
        colors=[*drawing.colors, *map(tuple, colors.tolist())],
        cleared=rectangles(*np.reshape(boxes, (-1, 4)).T),
        patches=Shapes(loops, tuple(range(len(drawing.colors), len(drawing.colors) + len(colors)))),
        insets=sketch.insets,
    )


def _of_pixels(picture: Picture, window: Box, is_cut: bool, straighten: bool) -> Drawing:
    from lshsk.core.sketch.lattice import pixel_borders

    rgba = as_rgba(picture.pixels)
    rgba[rgba[..., 3] == 0] = 0
    packed = rgba.view(np.uint32).ravel()
    runs = np.flatnonzero(np.append(True, packed[1:] != packed[:-1]))
    keys, of_runs = np.unique(packed[runs], return_inverse=True)
    numbers = of_runs.astype(np.int32).repeat(np.diff(runs, append=len(packed))).reshape(-1, rgba.shape[1])
    ground = outer_paint(along_frame(numbers))
    colors = np.roll(keys, -ground)[:, None].view(np.uint8)
    faces = Faces(pixel_borders((numbers - ground) % len(keys), straighten, max_curves(picture.size)), picture.size)
    is_opaque, is_shown = colors[:, 3] == 255, colors[:, 3] > 0
    has_backdrop = bool(is_opaque.all()) and not is_cut
    is_shown[0] &= not has_backdrop
    paints, loops = side_by_side(faces, is_shown) if is_cut else stacked(faces, is_opaque, is_shown, 0)
    regions, fills = Shapes(loops, tuple(paints.tolist())), list(map(tuple, colors.tolist()))
    return Drawing(picture.size, window, fills, has_backdrop=has_backdrop, regions=regions, is_pixelated=True)
