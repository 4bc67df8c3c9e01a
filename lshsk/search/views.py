"""The ways to see a query: as it is, and as it would be if its crop had left a margin."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lshsk.core.curves import CURVE, CurveArray, Kind, points_at, sample
from lshsk.core.sketch import Sketch
from lshsk.core.stable import boundary_sketch
from lshsk.errors import InputError
from lshsk.search.records import join
from lshsk.search.shape import Shape


def why_unsearchable(outline: CurveArray) -> str | None:
    if not len(outline):
        return "it is blank: there is no outline to look for"
    steps = np.diff(points_at(outline, np.linspace(-1, 1, 5)) @ np.array([1, 1j])).ravel()
    length = np.abs(steps).sum()
    if length < 8:
        return "its outline is only a speck"
    if abs((steps**2 / (np.abs(steps) + 1e-9)).sum()) > 0.9995 * length:
        return "its outline is only straight lines in one direction, which would fit anywhere along any edge"
    return None


def is_cropped_tight(sketch: Sketch, outline: CurveArray) -> bool:
    """Whether the outline reaches all four sides, or could but for strokes that run along them."""
    points = points_at(outline, np.linspace(-1, 1, 5)).reshape(-1, 2)
    size = np.array(sketch.size)
    return bool((np.maximum(points.min(axis=0), size - points.max(axis=0)) < 2 + 0.04 * size.max()).all())


def guesses(sketch: Sketch, outline: CurveArray, shape: Shape) -> Iterator[CurveArray]:
    """Other outlines whose tokens may lead to this one's original."""
    if (cover := _cover(sketch, shape)) is not None:
        rest = outline[(outline["left"] != cover) & (outline["right"] != cover)]
        if not why_unsearchable(rest):
            yield rest
    if (ellipse := _whole_ellipse(outline, shape)) is not None:
        yield ellipse


def _cover(sketch: Sketch, shape: Shape) -> int | None:
    """The paint that looks most like a blot or a sticker: the most area for the length of its border."""
    if len(sketch.paints) < 3:
        return None
    areas = _areas(sketch, sketch.borders())
    areas[areas.argmax() if areas[0] <= 0 else 0] = 0
    borders = np.bincount(shape.edges["paints"].ravel(), shape.edges["length"].repeat(2), len(areas))
    return int((np.maximum(areas, 0) ** 1.25 / (borders + shape.radius) ** 2).argmax())


def _whole_ellipse(outline: CurveArray, shape: Shape) -> CurveArray | None:
    """Claim 6.3: one patch of an ellipse has no chord to take a frame from, but it tells where the rest lies."""
    if len(outline) > 8:
        return None
    points = np.column_stack([shape.edges["x"], shape.edges["y"]]) / shape.radius
    try:
        constant, x, y, xx, xy, yy = boundary_sketch(points)
    except InputError:
        return None
    form = np.array([[xx, xy / 2], [xy / 2, yy]])
    curvatures, axes = np.linalg.eigh(form)
    if curvatures[0] <= 1e-4 * curvatures[1] or curvatures[1] <= 0:
        return None
    center = np.linalg.solve(form, [-x / 2, -y / 2])
    depth = center @ form @ center - constant
    if depth <= 0:
        return None
    major, minor = np.sqrt(depth / curvatures) * shape.radius
    center = center * shape.radius + shape.origin
    ends = center - major * axes[:, 0], center + major * axes[:, 0]
    paints = outline["left"][0], outline["right"][0]
    return np.array([(*a, *b, (minor, 0, 1, 0), Kind.CONIC, *paints, 0) for a, b in (ends, ends[::-1])], CURVE)


def padded(sketch: Sketch) -> CurveArray | None:
    """The outline with the commonest paint laid around the image, or None if that adds no edge."""
    borders, outline = sketch.borders(), sketch.outline()
    paper = int(_areas(sketch, borders).argmax())
    rim = [(*ends, 0, 0, paper, paint, 0) for ends, paint in _rim(sketch.size, borders) if paint != paper]
    return join(outline, np.array(rim, CURVE)) if rim else None


def _areas(sketch: Sketch, borders: CurveArray) -> NDArray[np.float64]:
    """By Green's theorem, a region's area is the sum of x * nx over its border, with the normal pointing out."""
    pieces = sample(borders, max(sketch.size) / 16)
    flux = np.bincount(pieces["curve"], pieces["x"] * pieces["nx"] * pieces["length"], len(borders))
    areas = np.bincount(borders["left"], flux, len(sketch.paints)) - np.bincount(borders["right"], flux, len(sketch.paints))
    areas[0] += sketch.size[0] * sketch.size[1]
    return areas


def _rim(size: tuple[int, int], borders: CurveArray) -> Iterator[tuple[tuple[float, ...], int]]:
    """The frame, clockwise, in stretches of one paint: (x0, y0, x1, y1) and that paint."""
    width, height = size
    corners = [(0, 0), (width, 0), (width, height), (0, height), (0, 0)]
    for start, end in pairwise(corners):
        axis = int(start[0] == end[0])
        along, across, level = "xy"[axis], "yx"[axis], start[1 - axis]
        lines = borders[(borders[f"{across}0"] == level) & (borders[f"{across}1"] == level) & (borders["kind"] == 0)]
        low, high = np.sort([lines[f"{along}0"], lines[f"{along}1"]], axis=0)
        stops = sorted({start[axis], end[axis], *low.tolist(), *high.tolist()}, reverse=start[axis] > end[axis])
        for a, b in pairwise(stops):
            over = lines[(low < (a + b) / 2) & ((a + b) / 2 < high)]
            paint = int(max(over["left"][0], over["right"][0])) if len(over) else 0
            yield ((level, a, level, b) if axis else (a, level, b, level)), paint
