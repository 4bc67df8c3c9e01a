"""A sketch as an SVG drawing: one closed path for each region, stacked so that no gap shows between colors."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CURVE
from lshsk.core.geometry.paths import split_paths
from lshsk.core.picture import Box
from lshsk.core.sketch.faces import Loop, Region, Side, regions_of
from lshsk.core.sketch.model import Shading, Sketch
from lshsk.files.writers.svg_fills import attributes, color_attributes, image_element, paint_server
from lshsk.files.writers.svg_paths import DECIMALS, number, path_data
from lshsk.files.writers.svg_traps import traps
from lshsk.files.writers.table import View

TRAP_DEPTH, DEEPEST_TRAP = 2.0, 16.0
"""In pixels of the sketch or of the output, whichever are larger; and at most so many of the sketch's."""


def write(sketch: Sketch, view: View) -> bytes:
    return dumps(sketch, view.size, view.region)


def dumps(sketch: Sketch, size: tuple[int, int] | None = None, region: Box | None = None) -> bytes:
    """`region` is the part to show. The paths' unit is the sketch's pixel, whatever the `size`."""
    sketch, view = _cut_to(sketch, region) if region else (sketch, Box(0, 0, *sketch.size))
    width, height = size or (view.width, view.height)
    stretch = "" if math.isclose(width * view.height, height * view.width) else ' preserveAspectRatio="none"'
    root = (
        f'<svg xmlns="http://www.w3.org/2000/svg"{attributes({"width": width, "height": height})}'
        f' viewBox="{" ".join(map(number, view))}"{stretch}>'
    )
    depth = min(TRAP_DEPTH * max(1, view.width / width, view.height / height), DEEPEST_TRAP)
    return "\n".join([root, *_under_insets(sketch, _elements(sketch, depth)), "</svg>\n"]).encode()


def _cut_to(sketch: Sketch, region: Box) -> tuple[Sketch, Box]:
    """The pixels that the region touches, so that the file hides nothing beyond it; and its place among them."""
    from lshsk.core.sketch.cut import cut

    box = region.touched()
    return cut(sketch, box), region._replace(x=region.x - box.x, y=region.y - box.y)


def _under_insets(sketch: Sketch, elements: Iterable[str]) -> Iterator[str]:
    """An inset replaces what lies beneath it, which takes a clip path if it may be transparent."""
    if sketch.insets and sketch.channels % 2 == 0:
        boxes = [Box(0, 0, *sketch.size), *(inset.box for inset in sketch.insets)]
        data = "".join("M{} {}h{}v{}h-{width}z".format(*map(number, box), width=number(box.width)) for box in boxes)
        yield f'<clipPath id="drawn"><path clip-rule="evenodd" d="{data}"/></clipPath>'
        elements = ['<g clip-path="url(#drawn)">', *elements, "</g>"]
    yield from elements
    yield from (image_element(inset.png, inset.box) for inset in sketch.insets)


def _elements(sketch: Sketch, trap_depth: float) -> Iterator[str]:
    """Strokes go on top. An ink that is shaded, or lets its ground show, makes them all regions instead."""
    curves, widths = sketch.strokes()
    is_opaque, is_clear = _opacities(sketch)
    is_plain = (is_opaque[curves["right"]] | is_clear[curves["left"]]).all()
    as_regions = not is_plain or not sketch.shadings.keys().isdisjoint(curves["right"].tolist())
    yield from _fills(sketch, Stack(sketch, regions_of(sketch.borders(as_regions), sketch.size)), trap_depth)
    if not as_regions:
        colors = sketch.colors
        for path, width in zip(split_paths(curves), widths, strict=True):
            ink = color_attributes(colors[path["right"][0]], "stroke", "stroke-opacity")
            yield f'<path fill="none"{ink} stroke-width="{number(width, DECIMALS)}" d="{path_data([path])}"/>'


def _fills(sketch: Sketch, stack: "Stack", trap_depth: float) -> Iterator[str]:
    fills = [color_attributes(color) for color in sketch.colors]
    shaded = defaultdict(list)
    for region in stack.loops:
        if region.paint in sketch.shadings:
            shaded[region.paint].append(region)
            fills[region.paint] = f' fill="url(#shade{region.paint})"'
    if shaded:
        servers = (paint_server(sketch, paint, regions, f"shade{paint}") for paint, regions in shaded.items())
        yield f"<defs>{''.join(servers)}</defs>"

    hidden = [side for loops in stack.loops.values() for loop in loops for side in loop.sides if stack.is_covered(side)]
    detours = traps(hidden, trap_depth)
    for region, loops in stack.loops.items():
        if region is stack.backdrop:
            yield f"<rect{attributes({'width': sketch.size[0], 'height': sketch.size[1]})}{fills[0]}/>"
        else:
            courses = ([detours.get(side, side.curves) for side in loop.sides] for loop in loops)
            data = path_data(np.concatenate(course, dtype=CURVE) for course in courses)
            yield f'<path{fills[region.paint]} d="{data}"/>'


class Stack:
    """The order of painting, and the loops that each region needs in that order.

    In an opaque image, paint 0 is one rectangle at the back. Wherever it or the page shows, there is a true hole.
    """

    def __init__(self, sketch: Sketch, regions: list[Region]) -> None:
        is_opaque, is_clear = _opacities(sketch)
        self.backdrop = None
        if is_opaque.all():
            self.backdrop = next((region for region in regions if region.paint == 0), None)
            is_clear[0] = True
        drawn = [region for region in regions if not is_clear[region.paint]]
        drawn.sort(key=lambda region: bool(is_opaque[region.paint]))
        self.covers: dict[Region | None, int] = {
            region: rank for rank, region in enumerate(drawn) if is_opaque[region.paint]
        }
        self.loops: dict[Region, list[Loop]] = {self.backdrop: []} if self.backdrop else {}
        for region in drawn:
            self.loops[region] = [region.outer, *(hole for hole in region.holes if not self._is_filled(region, hole))]

    def is_covered(self, side: Side) -> bool:
        """Whether the region across this side is opaque and painted later."""
        return self.covers.get(side.twin.region, -1) > self.covers.get(side.region, -1)

    def _is_filled(self, region: Region, hole: Loop) -> bool:
        """Whether opaque regions fill the whole hole, so that `region` can simply go on under them."""
        waiting, seen = list(hole.sides), {region}
        while waiting:
            inner = waiting.pop().twin.region
            if inner is None or (inner not in seen and inner not in self.covers):
                return False
            if inner not in seen:
                seen.add(inner)
                waiting.extend(inner.sides())
        return True


def _opacities(sketch: Sketch) -> tuple[NDArray[np.bool], NDArray[np.bool]]:
    """Which paints are opaque all over, and which are clear all over."""
    alphas = sketch.colors[:, 3].astype(float)
    swings = np.zeros(len(alphas))
    if sketch.channels % 2 == 0:
        for paint, shading in sketch.shadings.items():
            swings[paint] = _alpha_swing(shading)
    return alphas - swings > 254, alphas + swings < 1


def _alpha_swing(shading: Shading) -> float:
    return float(abs(shading.coefficients[:, -1]).sum()) + max(map(_alpha_swing, shading.details), default=0)
