"""Whether a query can match at all, and other ways to see it: with a margin, without a blot, or completed."""

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import join
from lshsk.core.geometry.curves import CURVE, CurveArray, Kind, bounds, points_at, sample
from lshsk.core.sketch.frame import whole_frame
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketch.placing import on_frame
from lshsk.core.stable import boundary_sketch
from lshsk.errors import InputError
from lshsk.search.describe.edge_map import EdgeMap, PaintStats

SHORTEST_OUTLINE = 12
_QUARTERS = np.linspace(-1, 1, 5)


def why_unsearchable(outline: CurveArray) -> str | None:
    if not len(outline):
        return "it has no outline to look for: it is blank, or all soft shading"
    points = points_at(outline, _QUARTERS)
    if np.abs(np.diff(points)).sum() < SHORTEST_OUTLINE:
        return "it holds only a speck, which is too small to have a shape"
    points -= points.mean()
    squares, alignment = np.mean(np.abs(points) ** 2), abs(np.mean(points**2))
    along, across = np.sqrt((squares + alignment) / 2), np.sqrt(max(squares - alignment, 0) / 2)
    if across < max(0.2, 0.005 * along):
        return "it holds only one straight edge, which would fit anywhere along any other"
    return None


def is_cropped_tight(sketch: Sketch, outline: CurveArray) -> bool:
    """Whether the outline reaches all four sides, or would but for strokes that run along them."""
    points, size = bounds(outline).reshape(-1, 2), np.array(sketch.size)
    return bool((np.maximum(points.min(axis=0), size - points.max(axis=0)) < 2 + 0.04 * size.max()).all())


def padded(sketch: Sketch) -> CurveArray | None:
    """The outline with the commonest paint laid around the image, or None if that adds no edge."""
    borders = sketch.borders()
    paper = int(_areas(sketch, borders).argmax())
    rim = whole_frame(borders[on_frame(borders, *sketch.size)], sketch.size)
    rim["left"] = paper
    rim = rim[rim["right"] != paper]
    return join([sketch.outline(), rim]) if len(rim) else None


def uncovered(outline: CurveArray, stats: PaintStats) -> CurveArray | None:
    """The outline without the paint that looks most like a blot or a sticker, if that leaves anything."""
    cover = (stats.compactness * np.sqrt(stats.borders)).argmax()
    rest = outline[(outline["left"] != cover) & (outline["right"] != cover)]
    return None if why_unsearchable(rest) else rest


def whole_ellipse(outline: CurveArray, edge_map: EdgeMap) -> CurveArray | None:
    """If the outline is one patch of an ellipse, all of it: the patch has few chords, but tells where the rest is."""
    edges = edge_map.edges
    if len(outline) > 8 or abs(((edges["nx"] + 1j * edges["ny"]) * edges["length"]).sum()) < 0.1 * edge_map.radius:
        return None  # Too intricate, or closed already.
    try:
        constant, x, y, xx, xy, yy = boundary_sketch(np.column_stack([edges["x"], edges["y"]]) / edge_map.radius)
    except InputError:
        return None
    form = np.array([[xx, xy / 2], [xy / 2, yy]])
    curvatures, axes = np.linalg.eigh(form)
    if curvatures[0] <= 1e-4 * abs(curvatures[1]):
        return None
    center = np.linalg.solve(form, [-x / 2, -y / 2])
    # The fit is negative at the points' centroid, so it is at the center too, and the radii are real.
    major, minor = np.sqrt((center @ form @ center - constant) / curvatures) * edge_map.radius
    ends = [center * edge_map.radius + edge_map.origin + sign * major * axes[:, 0] for sign in (-1, 1)]
    paints = outline["left"][0], outline["right"][0]
    return np.array([(*a, *b, (minor, 0, 1, 0), Kind.CONIC, *paints, 0) for a, b in (ends, ends[::-1])], CURVE)


def _areas(sketch: Sketch, borders: CurveArray) -> NDArray[np.float64]:
    """By Green's theorem, a region's area is the sum of x * nx over its border, with the normal pointing out."""
    pieces = sample(borders, max(sketch.size) / 16)
    flux = np.bincount(pieces["curve"], pieces["x"] * pieces["nx"] * pieces["length"], len(borders))
    on_left, on_right = (np.bincount(borders[side], flux, len(sketch.paints)) for side in ("left", "right"))
    areas = (on_left - on_right).astype(float)
    areas[0] += sketch.size[0] * sketch.size[1]
    return areas
