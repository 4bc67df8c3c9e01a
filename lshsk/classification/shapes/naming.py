"""A sketch's shapes by name, each with the parameters that redraw it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.shapes.conics import Conic, facing_back, fit_conic
from lshsk.classification.shapes.fit import Fit, Outline, pixels
from lshsk.classification.shapes.polygons import fit_polygon
from lshsk.core.geometry.curves import CurveArray, lengths, points_at, sample
from lshsk.core.geometry.polygons import Points, contains, resample
from lshsk.core.picture import Box
from lshsk.core.sketch import placing
from lshsk.core.sketch.faces import Region
from lshsk.core.sketch.figure import Figure, figure_of
from lshsk.core.sketch.frame import corners
from lshsk.core.sketch.model import Sketch

OTHER = "other"
SAMPLES = 400
SPECK_AREA = 9.0
SPECK_SHARE = 0.005
"""A mark or a hole is dust if it is under both SPECK_AREA square pixels and this share of the largest part."""
MIN_AREA = 12.0
"""Fewer pixels than this do not tell one shape from another."""


@dataclass(frozen=True)
class Shape:
    label: str
    confidence: float
    parameters: dict[str, Any]
    """In a shape spec's keys. Empty for `other`."""
    box: Box
    fill: str | None
    """None if it has several colors, or holes."""


@dataclass(frozen=True)
class Naming:
    """An image of several separate shapes is `other` as a whole, and has each in `shapes`, in reading order."""

    label: str
    confidence: float
    parameters: dict[str, Any]
    shapes: list[Shape]
    spec: dict[str, Any] | None
    """A shape spec that redraws the image, if every shape in it has a name."""


def name_shapes(sketch: Sketch) -> Naming:
    if sketch.insets:
        return Naming(OTHER, 1.0, {}, [], None)
    figure = figure_of(sketch)
    ground, shapes = _across_the_frame(figure) or (figure.ground, _separate_shapes(figure))
    spec = None
    if shapes and all(shape.parameters for shape in shapes):
        drawn = [{"type": shape.label, **shape.parameters, "fill": shape.fill} for shape in shapes]
        spec = {"size": list(sketch.size), "background": _css(sketch, ground), "shapes": drawn}
    if len(shapes) != 1:
        return Naming(OTHER, 1.0, {}, shapes, spec)
    return Naming(shapes[0].label, shapes[0].confidence, shapes[0].parameters, shapes, spec)


def _across_the_frame(figure: Figure) -> tuple[int, list[Shape]] | None:
    """One conic that runs off the frame, and its ground. Here the conic tells the inside, and the frame cannot."""
    sketch, edges = figure.sketch, figure.edges
    if not len(edges) or len(paints := np.union1d(edges["left"], edges["right"])) != 2:
        return None
    if len(np.unique(figure.frame["right"])) == 1:
        return None
    outline, _ = _outline(edges, sketch)
    found = fit_conic(outline, is_closed=False)
    if not found or found.fit.confidence < 0.5 or not _is_all_there(found.inside, outline, sketch.size):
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


def _separate_shapes(figure: Figure) -> list[Shape]:
    if not figure.parts:
        return []
    dust = min(SPECK_AREA, SPECK_SHARE * figure.parts[0].outer.area)
    inner = figure.edges[figure.is_ink[figure.edges["left"]] & figure.is_ink[figure.edges["right"]]]
    details = np.sort(points_at(inner, [0]).ravel())
    shapes = []
    for part in figure.parts:
        if part.outer.area < dust:
            break
        if _is_plain(part, dust, details):
            curves = part.outer.curves
            fill = _css(figure.sketch, figure.paint_of(part))
            shapes.append(_shape(_best_fit(curves, figure.sketch), part.outer.polygon, fill))
        else:
            shapes.append(_shape(None, part.outer.polygon, None))
    return sorted(shapes, key=lambda shape: (round(shape.box.y), shape.box.x))


def _is_plain(part: Region, dust: float, details: Points) -> bool:
    """Of one color, with no holes. `details` are points on the edges between inks, from left to right."""
    if part.outer.area < MIN_AREA or any(-hole.area > dust for hole in part.holes):
        return False
    polygon = part.outer.polygon
    first, last = np.searchsorted(details, [polygon.min(), polygon.max()])
    return first == last or not contains(polygon, details[first:last]).any()


def _best_fit(loop: CurveArray, sketch: Sketch) -> Fit | None:
    outline, on_frame = _outline(loop, sketch)
    seen = Outline(outline.points[~on_frame], outline.lengths[~on_frame], outline.precision)
    found = fit_conic(seen, not on_frame.any()) if len(seen.points) > 8 else None
    # A part must lie on the conic's inside, and be the whole of it.
    is_whole = found and found.inside.distances(outline.points.mean(keepdims=True))[0] > 0
    conic = found.fit if found and is_whole and _is_all_there(found.inside, seen, sketch.size) else None
    if conic and conic.confidence >= 0.5:
        # Enough sides fit any curve, so a polygon must do far better than a conic that is in doubt.
        polygon = fit_polygon(outline, on_frame) if conic.error > outline.tolerance / 2 else None
        return polygon if polygon and polygon.confidence >= 0.5 and polygon.error < conic.error / 3 else conic
    return max(filter(None, (conic, fit_polygon(outline, on_frame))), key=lambda fit: fit.confidence, default=None)


def _outline(curves: CurveArray, sketch: Sketch) -> tuple[Outline, NDArray[np.bool]]:
    """Samples along the curves, and which of them lie on the frame."""
    samples = sample(curves, min(1.0, lengths(curves).sum() / SAMPLES + 0.05))
    points = samples["x"].astype(float) + 1j * samples["y"]
    outline = Outline(points, samples["length"].astype(float), sketch.precision)
    return outline, placing.on_frame(curves, *sketch.size)[samples["curve"]]


def _is_all_there(inside: Conic, outline: Outline, size: tuple[int, int]) -> bool:
    """False if the conic also crosses the frame away from the outline, as a hyperbola's other branch may."""
    rim = resample(corners(size), 512, np.ones(4))
    depths = inside.distances(rim)
    clear = abs(depths) > 1
    rim, is_in = rim[clear], depths[clear] > 0
    crossings = np.flatnonzero(is_in != np.roll(is_in, 1))
    return all(abs(outline.points - rim[at]).min() < abs(rim[at] - rim[at - 1]) + 3 for at in crossings)


def _shape(fit: Fit | None, polygon: Points, fill: str | None) -> Shape:
    left, top = polygon.real.min(), polygon.imag.min()
    box = Box(*(round(pixels(value), 1) for value in (left, top, np.ptp(polygon.real), np.ptp(polygon.imag))))
    if fit and fit.confidence >= 0.5:
        return Shape(fit.label, round(float(fit.confidence), 4), fit.parameters, box, fill)
    return Shape(OTHER, round(1 - float(fit.confidence), 4) if fit else 1.0, {}, box, fill)


def _inkiness(sketch: Sketch, paint: int) -> tuple[int, int]:
    """Either side of a straight edge is a half-plane. The shape is the more opaque one, or else the darker."""
    *color, alpha = sketch.colors[paint].tolist()
    return alpha, -sum(color)


def _css(sketch: Sketch, paint: int) -> str:
    return "#" + bytes(sketch.colors[paint]).hex().removesuffix("ff")
