"""A sketch's shapes by name, each with the parameters that redraw it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lshsk.classification.shapes.conics import UNBOUNDED, facing_back, fit_conic
from lshsk.classification.shapes.fit import Fit, Outline, passed, pixels
from lshsk.classification.shapes.parts import GROUND, point_in, read_part
from lshsk.classification.shapes.single import is_all_there
from lshsk.core.geometry.curves import sample
from lshsk.core.geometry.polygons import Points, contains
from lshsk.core.picture import Box, premultiply
from lshsk.core.sketch.faces import Region
from lshsk.core.sketch.figure import Figure, figure_of
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketch.render import render
from lshsk.files.spec.parsing import path_of

OTHER = "other"
SPECK_AREA = 9.0
SPECK_SHARE = 0.005
"""A mark or a hole is dust if it is under both SPECK_AREA square pixels and this share of the largest part."""
MAX_INSET_CHANGE = 0.08
"""Pixels kept beside the curves are only grain if they differ from them by this share of the contrast, RMS."""


@dataclass(frozen=True)
class Shape:
    label: str
    confidence: float
    parameters: dict[str, Any]
    """In a shape spec's keys. Empty for `other`."""
    box: Box
    fill: str | None
    """None for a bare outline, and for an `other` that has several colors, or holes."""
    stroke: str | None = None
    """The color of its outline, if it has a `stroke_width`."""

    def as_spec(self) -> dict[str, Any]:
        colors = {"fill": self.fill, "stroke": self.stroke}
        return {"type": self.label, **self.parameters, **{key: color for key, color in colors.items() if color}}


@dataclass(frozen=True)
class Naming:
    """An image of several shapes is `other` as a whole, and has each in `shapes`, in reading order."""

    label: str
    confidence: float
    parameters: dict[str, Any]
    shapes: list[Shape]
    spec: dict[str, Any] | None
    """A shape spec that redraws the image, if every shape in it has a name."""


def name_shapes(sketch: Sketch) -> Naming:
    if sketch.insets and _has_photograph(sketch):
        return Naming(OTHER, 1.0, {}, [], None)
    figure = figure_of(sketch)
    if across := _across_the_frame(figure):
        (ground, shapes), can_be_drawn = across, True
    else:
        ground, (shapes, can_be_drawn) = figure.ground, _separate_shapes(figure)
    spec = None
    if shapes and can_be_drawn:
        drawn = [shape.as_spec() for shape in shapes]
        spec = {"size": list(sketch.size), "background": _css(sketch, ground), "shapes": drawn}
    if len(shapes) != 1:
        in_reading_order = sorted(shapes, key=lambda shape: (round(shape.box.y), shape.box.x))
        return Naming(OTHER, 1.0, {}, in_reading_order, spec)
    return Naming(shapes[0].label, shapes[0].confidence, shapes[0].parameters, shapes, spec)


def _has_photograph(sketch: Sketch) -> bool:
    """Whether an inset shows more than the curves beneath it do."""
    bare = replace(sketch, insets=())
    contrast = np.ptp(premultiply(sketch.paints), axis=0).max()
    for box, _ in sketch.insets:
        change = premultiply(render(sketch, region=box).pixels) - premultiply(render(bare, region=box).pixels)
        if np.sqrt((change**2).mean()) > MAX_INSET_CHANGE * contrast:
            return True
    return False


def _across_the_frame(figure: Figure) -> tuple[int, list[Shape]] | None:
    """One conic that runs off the frame, and its ground. Here the conic tells the inside, and the frame cannot."""
    sketch, edges = figure.sketch, figure.edges
    if not len(edges) or len(paints := np.union1d(edges["left"], edges["right"])) != 2:
        return None
    if len(np.unique(figure.frame["right"])) == 1:
        return None
    outline = Outline.along(edges, sketch)
    found = fit_conic(outline, is_closed=False)
    if not found or not passed(found.fit) or not is_all_there(found.inside, outline, sketch.size):
        return None
    samples = sample(edges, outline.lengths.sum() / 16)
    beside = samples["x"] + samples["nx"] / 2 + 1j * (samples["y"] + samples["ny"] / 2)
    inner = np.where(found.inside.distances(beside) > 0, *(edges[side][samples["curve"]] for side in ("right", "left")))
    fill = int(np.bincount(inner).argmax())
    ground = int(paints.sum()) - fill
    if found.fit.label == "halfplane" and _inkiness(sketch, fill) < _inkiness(sketch, ground):
        found, fill, ground = facing_back(found), ground, fill
    parts = replace(figure, ground=ground).parts
    return ground, [_shape(found.fit, np.concatenate([part.outer.polygon for part in parts]), _css(sketch, fill))]


def _separate_shapes(figure: Figure) -> tuple[list[Shape], bool]:
    """In the order of painting, and whether a spec of them gives the image."""
    if not figure.parts:
        return [], False
    sketch, shapes, can_be_drawn = figure.sketch, [], True
    dust = min(SPECK_AREA, SPECK_SHARE * figure.parts[0].outer.area)

    def css(paint: int | None) -> str | None:
        return None if paint is None else _css(sketch, figure.ground if paint == GROUND else paint - 1)

    for part, regions in zip(figure.parts, _regions_by_part(figure), strict=True):
        if part.outer.area < dust:
            break
        layers, doubt, is_blended = read_part(regions, sketch, dust)
        shapes += [_shape(fit, _extent(fit, part, len(layers)), css(fill), css(stroke)) for fit, fill, stroke in layers]
        if not layers:
            is_plain = len(regions) == 1 and all(-hole.area <= dust for hole in part.holes)
            fill = css(regions[0].paint) if is_plain else None
            shapes.append(Shape(OTHER, round(1 - doubt, 4), {}, _box(part.outer.polygon), fill))
        # Paint cannot make a hole that shows a clear ground.
        has_window = any(layer.fill == GROUND for layer in layers) and sketch.colors[figure.ground, 3] < 255
        can_be_drawn &= bool(layers) and not is_blended and not has_window
    return shapes, can_be_drawn


def _regions_by_part(figure: Figure) -> list[list[Region]]:
    """A region belongs to the smallest part around it."""
    points = np.array([point_in(region) for region in figure.regions], complex)
    order = np.argsort(points.real)
    xs, owners = points.real[order], np.zeros(len(points), int)
    for number, part in enumerate(figure.parts):
        polygon = part.outer.polygon
        near = order[slice(*np.searchsorted(xs, [polygon.real.min(), polygon.real.max()]))]
        owners[near[contains(polygon, points[near])]] = number
    groups: list[list[Region]] = [[] for _ in figure.parts]
    for owner, region in zip(owners, figure.regions, strict=True):
        groups[owner].append(region)
    return groups


def _extent(fit: Fit, part: Region, shapes: int) -> Points:
    """What shows of a part's only shape. One of several is taken whole, with its stroke."""
    if shapes == 1 or fit.label in UNBOUNDED:
        return part.outer.polygon
    path = path_of({"type": fit.label, **fit.parameters})
    margin: complex = fit.parameters.get("stroke_width", 0) / 2 * (1 + 1j)
    return np.concatenate([path - margin, path + margin])


def _shape(fit: Fit, polygon: Points, fill: str | None, stroke: str | None = None) -> Shape:
    return Shape(fit.label, round(float(fit.confidence), 4), fit.parameters, _box(polygon), fill, stroke)


def _box(polygon: Points) -> Box:
    left, top = polygon.real.min(), polygon.imag.min()
    return Box(*(round(pixels(value), 1) for value in (left, top, np.ptp(polygon.real), np.ptp(polygon.imag))))


def _inkiness(sketch: Sketch, paint: int) -> tuple[int, int]:
    """Either side of a straight edge is a half-plane. The shape is the more opaque one, or else the darker."""
    *color, alpha = sketch.colors[paint].tolist()
    return alpha, -sum(color)


def _css(sketch: Sketch, paint: int) -> str:
    return "#" + bytes(sketch.colors[paint]).hex().removesuffix("ff")
