"""From a picture's segmentation to placed curves."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import copy_of
from lshsk.core.geometry.curves import CurveArray
from lshsk.core.picture import Picture
from lshsk.core.secondary import merge_near_copies
from lshsk.core.sketch.frame import Size, clockwise_distance, close_frame
from lshsk.core.sketch.model import PRECISION_STEPS, max_curves
from lshsk.core.trace.chains import count_cracks, find_junctions, follow_cracks
from lshsk.core.trace.edge_points import measure
from lshsk.core.trace.joints import TOLERANCE, join_chains
from lshsk.core.trace.labeling import Labeling
from lshsk.core.trace.merging import Draft
from lshsk.core.trace.options import TraceOptions
from lshsk.core.trace.segmentation import Segmentation, segment, segment_crowded
from lshsk.core.trace.strokes import find_strokes


class Doubt(NamedTuple):
    """How far edge points lie from the true edge, in pixels. The tolerances of the fit follow from it."""

    jitter: float
    """At full contrast."""
    slack: float
    """What a curve may be off by, on average, even where the points are exact."""
    rounding: float
    """How far blur has rounded a corner."""
    variance: float
    """Of that blur."""


CLEAN = Doubt(0.011, 0.03, 0.22, 1 / 12)
RESTORED = Doubt(0.015, 0.028, 0.2, 0.1)
ROUNDING_PER_BLUR = 0.4
"""Of a restored corner, which the solver can sharpen only so far."""
ROUGHER_JITTERS, SPAN_POWER = (0.045, 0.09), 0.7
"""A looser fit is taken if its spans fall faster than its tolerance to this power. On true curves the power is 1/3."""
HARD_TOLERANCE = (0.36, 0.2, 0.5, 0.25, True)
"""A TOLERANCE record for points that only say between which two pixels the edge passes."""
SMALL_LOOP, SMALL_HARD_TOLERANCE = 60, (0.26, 0.1, 0.3, 0.2, True)
"""A loop of fewer cracks has features no larger than that slack, and would lose its shape."""
HARD_JITTER = 0.12
ROUNDING_NOISE = 0.5
"""In levels."""
MAX_JITTER = 0.45
RMS_JITTERS, WORST_RMS = 1.3, 3
MIN_BLENDED_SHARE = 0.01
"""A picture with fewer blended pixels along its edges has no anti-aliasing."""
HINGE_ROUNDS = 8
NEAR_COPY_TOLERANCE = 0.06
MAX_SLIDE = 0.47
"""Of the way to the next junction along the frame."""


class Tracing(NamedTuple):
    segmentation: Segmentation
    curves: CurveArray
    """In their places, with `path` numbering the chains."""
    widths: dict[int, float]
    """For each `path` that is a stroke."""
    kept: NDArray[np.intp]
    """For each paint of the curves, its number in the segmentation."""
    hard: bool
    precision: float


class Joined(NamedTuple):
    spans: NDArray[Any]
    vertices: NDArray[Any]
    points: NDArray[Any]
    tolerances: NDArray[Any]


def trace_picture(picture: Picture, options: TraceOptions, is_crowded: bool = False) -> Tracing | None:
    """None if there is more texture or outline than a flat graphic has."""
    found = segment_crowded(picture) if is_crowded else segment(picture, options)
    size, degree = picture.size, options.max_degree
    if not found or (crack_count := count_cracks(found.labeling)) > _max_cracks(found, options):
        return None
    chains, points, hard = _find_points(found, crack_count)
    lattice, ends = find_junctions(chains, found.labeling)
    # The fit is made in the pixels that were solved, which hold two cells each way.
    zoom = 2 if found.restored else 1
    junctions = _scaled(copy_of(lattice), 1 / zoom, 1 / zoom) if found.restored else lattice

    def join(doubt: Doubt, points: NDArray[Any]) -> Joined:
        tolerances = _tolerances(found, chains, doubt, hard)
        return Joined(*join_chains(chains, points, tolerances, junctions, ends, degree), points, tolerances)

    if found.restored:
        tries = (
            join(doubt, _scaled(copy_of(points), 1 / zoom, 1 / zoom)) for doubt in _doubts(found.restored.model.blur)
        )
        joined = min(
            tries, key=lambda each: len(each.spans) * (each.tolerances["rms"] @ chains["contrast"]) ** SPAN_POWER
        )
    else:
        joined = join(CLEAN, points)
    spans, vertices, points, tolerances = joined
    draft = Draft(spans, vertices, points, tolerances, degree)
    _refine(draft, RESTORED if found.restored else CLEAN, hard)
    on_frame = (lattice["locked_x"] | lattice["locked_y"]).nonzero()[0]
    across, down = size[0] / found.labeling.width, size[1] / found.labeling.height
    for table in points, vertices:
        _scaled(table, zoom * across, zoom * down)
    if len(on_frame):
        _hold_on_frame(vertices, lattice, on_frame, (found.labeling.width, found.labeling.height), size)
    curves = draft.curves()
    curves["left"], curves["right"] = chains["left"][curves["path"]], chains["right"][curves["path"]]
    curves, kept = close_frame(curves, size, *_frame_changes(found.labeling, lattice, vertices, on_frame, size))
    if len(curves) > max_curves(size) // 2:
        return None
    precision = _precision(chains, tolerances, hard, zoom * across)
    if not hard:
        curves = merge_near_copies(curves, max(NEAR_COPY_TOLERANCE, precision))
    curves, widths = (curves, {}) if found.restored else find_strokes(curves, chains, hard, degree)
    return Tracing(found, curves, widths, kept, hard, precision)


def _max_cracks(found: Segmentation, options: TraceOptions) -> int:
    """Past the first bound, memory would outgrow the pixels'. Past the second, pixels are the better form."""
    area: int = found.labeling.width * found.labeling.height
    return min(2**22 + area // 24, 2 * area if options.limits_colors else 2**12 + area // 3)


def _scaled(table: NDArray[Any], across: float, down: float) -> NDArray[Any]:
    """In place."""
    if across != 1 or down != 1:
        table["x"] *= across
        table["y"] *= down
    return table


def _find_points(found: Segmentation, crack_count: int) -> tuple[NDArray[Any], NDArray[Any], bool]:
    chains, cracks = follow_cracks(found.labeling, crack_count)
    if restored := found.restored:
        from lshsk.core.trace.restore.points import measure_cells

        model, ground = restored.model, found.labeling.ground
        return chains, measure_cells(restored.cells, model.paints, model.certainties, ground, chains, cracks), False
    if found.canvas:
        soft = copy_of(chains)
        points = measure(found.canvas, soft, cracks)
        if found.shaded or soft["blended"].sum() > MIN_BLENDED_SHARE * len(points):
            return soft, points, False
    return chains, measure(None, chains, cracks), True


def _doubts(blur: float) -> list[Doubt]:
    """A picture that was enlarged has the steps of its first pixels in its edges, though no noise shows them."""
    least = RESTORED._replace(rounding=max(RESTORED.rounding, ROUNDING_PER_BLUR * blur))
    return [least, *(least._replace(jitter=jitter) for jitter in ROUGHER_JITTERS)]


def _tolerances(found: Segmentation, chains: NDArray[Any], doubt: Doubt, hard: bool) -> NDArray[Any]:
    """An edge's place is as uncertain as the noise over the edge's contrast."""
    tolerances = np.zeros(len(chains), TOLERANCE)
    if hard:
        tolerances[:] = HARD_TOLERANCE
        tolerances[(chains["closed"] > 0) & (chains["cracks"] < SMALL_LOOP)] = SMALL_HARD_TOLERANCE
        return tolerances
    contrast = (chains["contrast"] + 1) / np.maximum(chains["stop"] - chains["start"], 1)
    noise = chains["foreign"] / (chains["cracks"] + 8)
    if found.restored:
        # A gradient has no noise of its own, and takes the worst.
        noises = np.append(found.restored.model.noises, found.restored.model.noises.max())
        noise = np.minimum(noises.take(chains["left"], mode="clip"), noises.take(chains["right"], mode="clip"))
    tolerances["jitter"] = jitter = np.minimum(np.hypot(doubt.jitter, (ROUNDING_NOISE + noise) / contrast), MAX_JITTER)
    tolerances["rms"] = rms = np.hypot(doubt.slack, RMS_JITTERS * jitter)
    tolerances["worst"] = WORST_RMS * rms
    tolerances["rounding"] = doubt.rounding + jitter
    return tolerances


def _refine(draft: Draft, doubt: Doubt, hard: bool) -> None:
    if hard:
        # A staircase places the first vertices badly, which holds merging back until they are polished.
        for _ in range(2):
            draft.polish(1)
            draft.merge()
    else:
        draft.undo_shrinking(doubt.variance)
    draft.merge()
    draft.polish(HINGE_ROUNDS if hard else 1)


def _precision(chains: NDArray[Any], tolerances: NDArray[Any], hard: bool, pixel: float) -> float:
    jitter = HARD_JITTER if hard else tolerances["jitter"] @ chains["contrast"] / max(chains["contrast"].sum(), 1e-9)
    return min(max(1, round(2 * float(jitter) * pixel * PRECISION_STEPS)) / PRECISION_STEPS, 1)


def _hold_on_frame(
    vertices: NDArray[Any], lattice: NDArray[Any], on_frame: NDArray[np.intp], frame: Size, size: Size
) -> None:
    """Junctions on the frame keep their order along it, and their side of it."""
    junctions = lattice[on_frame]
    homes = clockwise_distance(junctions["x"] + 1j * junctions["y"], frame)
    stops = np.array(sorted({*homes.tolist(), *np.cumsum([0, *frame, *frame]).tolist()}))
    number = np.searchsorted(stops, homes)
    room = MAX_SLIDE * np.minimum(abs(homes - stops[number - 1]), stops[number + 1] - homes)
    for axis, cells, pixels in zip("xy", frame, size, strict=True):
        home, slide = junctions[axis], room * (1 - junctions[f"locked_{axis}"])
        vertices[axis][on_frame] = vertices[axis][on_frame].clip(
            (home - slide) * pixels / cells, (home + slide) * pixels / cells
        )


def _frame_changes(
    labeling: Labeling, lattice: NDArray[Any], vertices: NDArray[Any], on_frame: NDArray[np.intp], size: Size
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Where the junctions on the frame have moved to, in clockwise order, and the paints between them."""
    rim = labeling.rim()
    if not len(on_frame):
        return np.zeros(0), rim[:1]
    homes, places = (
        np.sort(clockwise_distance((table["x"] + 1j * table["y"])[on_frame], frame))
        for table, frame in ((lattice, (labeling.width, labeling.height)), (vertices, size))
    )
    return places, rim[np.append(0, homes.astype(int))]
