"""From a picture's regions to placed curves."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CurveArray
from lshsk.core.picture import Picture
from lshsk.core.secondary import merge_near_copies
from lshsk.core.sketch.frame import along_frame, close_frame
from lshsk.core.sketch.model import PRECISION_STEPS, max_curves
from lshsk.core.trace.canvas import Canvas
from lshsk.core.trace.chains import count_cracks, follow_cracks
from lshsk.core.trace.edge_points import measure
from lshsk.core.trace.joints import TOLERANCE, join_chains
from lshsk.core.trace.merging import Draft
from lshsk.core.trace.options import TraceOptions
from lshsk.core.trace.segmentation import Regions, find_regions
from lshsk.core.trace.strokes import find_strokes
from lshsk.core.trace.vertices import VERTEX

HINGE_ROUNDS = 8
NEAR_COPY_TOLERANCE = 0.06
PIXEL_VARIANCE = 1 / 12


class Tracing(NamedTuple):
    regions: Regions
    curves: CurveArray
    """In their places, with `path` numbering the chains."""
    widths: dict[int, float]
    """For each `path` that is a stroke."""
    kept: NDArray[np.intp]
    """For each paint of the curves, its number among the regions'."""
    junctions: int
    hard: bool
    precision: float
    blur: float
    """Beyond that of plain anti-aliasing, as a Gaussian's sigma in pixels."""


def trace_picture(picture: Picture, options: TraceOptions) -> Tracing | None:
    """None if there is more texture or outline than a flat graphic has."""
    regions, size, degree = find_regions(picture), picture.size, options.max_degree
    if not regions or (crack_count := count_cracks(regions.canvas)) > _max_cracks(size[0] * size[1]):
        return None
    canvas = regions.canvas
    chains, points, hard = _find_points(canvas, crack_count, regions.hard)
    blur = 0.0 if hard else _blur(chains)
    tolerances = _tolerances(chains, hard, canvas.noise, blur)
    junctions, ends = _find_junctions(chains, size)
    spans, vertices = join_chains(chains, points, tolerances, junctions, ends, degree)
    curves = _finish(Draft(spans, vertices, points, tolerances, degree), hard, blur)
    curves["left"], curves["right"] = chains["left"][curves["path"]], chains["right"][curves["path"]]
    curves, kept = close_frame(curves, size, *_frame_changes(canvas, junctions, vertices))
    if len(curves) > max_curves(size) // 2:
        return None
    widths: dict[int, float] = {}
    if not hard:
        curves = merge_near_copies(curves, max(NEAR_COPY_TOLERANCE, _precision(chains, tolerances, hard)))
    if not canvas.noise:
        curves, widths = find_strokes(curves, chains, hard, degree)
    return Tracing(regions, curves, widths, kept, len(junctions), hard, _precision(chains, tolerances, hard), blur)


def _max_cracks(area: int) -> int:
    """A halftone has more, for its size; and past the second bound, memory would outgrow the pixels'."""
    return min(2**12 + area // 3, 2**22 + area // 24)


def _finish(draft: Draft, hard: bool, blur: float) -> CurveArray:
    if hard:
        # A staircase places the first vertices badly, which holds merging back until they are polished.
        for _ in range(2):
            draft.polish(1)
            draft.merge()
    else:
        draft.undo_shrinking(blur**2 + PIXEL_VARIANCE)
    draft.merge()
    draft.polish(HINGE_ROUNDS if hard else 1)
    return draft.curves()


def _precision(chains: NDArray[Any], tolerances: NDArray[Any], hard: bool) -> float:
    jitter = 0.12 if hard else tolerances["jitter"] @ chains["contrast"] / max(chains["contrast"].sum(), 1e-9)
    return max(1, round(2 * float(jitter) * PRECISION_STEPS)) / PRECISION_STEPS


def _find_points(canvas: Canvas, crack_count: int, hard: bool) -> tuple[NDArray[Any], NDArray[Any], bool]:
    chains, cracks = follow_cracks(canvas, crack_count)
    if not hard:
        soft = chains.copy()
        points = measure(canvas, soft, cracks, False)
        if canvas.noise or canvas.shaded_paints() or soft["blended"].sum() > 0.01 * len(points):
            return soft, points, False
    return chains, measure(canvas, chains, cracks, True), True


def _blur(chains: NDArray[Any]) -> float:
    """A Gaussian edge climbs 0.4 / sigma of its contrast in a pixel; anti-aliasing alone acts like a sigma of 0.6."""
    steepness = (chains["steepness"].sum() + 1) / (chains["contrast"].sum() + 1)
    return float(max(0.0, (0.4 / max(steepness, 0.1)) ** 2 - 0.4) ** 0.5)


def _tolerances(chains: NDArray[Any], hard: bool, noise: float, blur: float) -> NDArray[Any]:
    """An edge's place is as uncertain as the noise over the edge's slope."""
    tolerances = np.zeros(len(chains), TOLERANCE)
    if hard:
        tolerances[:] = (0.36, 0.2, 0.5, 0.25, True)
        return tolerances
    contrast = (chains["contrast"] + 1) / (chains["stop"] - chains["start"] + 0.01)
    wiggle = 1.2 * noise * (1 + blur) if noise else chains["foreign"] / (chains["cracks"] + 8)
    jitter = np.hypot(0.015 + 0.04 * blur, (0.5 + wiggle) / contrast)
    tolerances["jitter"] = jitter = np.minimum(jitter, 0.45)
    tolerances["rms"] = rms = np.hypot(0.04, 1.3 * jitter)
    tolerances["worst"] = 3 * rms
    tolerances["rounding"] = 0.22 + 0.55 * blur + jitter
    return tolerances


def _find_junctions(chains: NDArray[Any], size: tuple[int, int]) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The distinct ends of the open chains as vertices, and for each chain the numbers of its two."""
    ends = np.zeros((len(chains), 2), np.int32)
    is_open = chains["closed"] == 0
    if not is_open.any():
        return np.zeros(0, VERTEX), ends
    stride = np.int64(size[0] + 1)
    keys = np.stack([chains["y0"] * stride + chains["x0"], chains["y1"] * stride + chains["x1"]], axis=1)[is_open]
    ordered = np.sort(keys, axis=None)
    distinct = np.append(ordered[0], ordered[1:][ordered[1:] != ordered[:-1]])
    ends[is_open] = np.searchsorted(distinct, keys)
    junctions = np.zeros(len(distinct), VERTEX)
    junctions["y"], junctions["x"] = y, x = np.divmod(distinct, stride)
    junctions["locked_x"], junctions["locked_y"] = x % size[0] == 0, y % size[1] == 0
    return junctions, ends


def _frame_changes(
    canvas: Canvas, junctions: NDArray[Any], vertices: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Where the junctions on the frame have moved to, in clockwise order, and the paints between them."""
    rim, size = canvas.rim(), (canvas.width, canvas.height)
    on_frame = np.flatnonzero(junctions["locked_x"] | junctions["locked_y"])
    if not len(on_frame):
        return np.zeros(0), rim[:1]
    places = np.sort(along_frame((vertices["x"] + 1j * vertices["y"])[on_frame], size))
    return places, rim[np.append(0, places.round().astype(int))]
