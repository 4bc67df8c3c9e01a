"""A recursive sketch to bytes. `sketch_reader` mirrors it, function for function."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.curves import CurveArray
from lshsk.core.grid import STEPS, shape_steps
from lshsk.core.polynomials import degree_of
from lshsk.core.secondary import merge_subtrees
from lshsk.core.shading import STEPS_PER_LEVEL, quarters
from lshsk.core.sketch import Shading, Sketch
from lshsk.formats.range_coder import RangeCoder
from lshsk.formats.sketch_columns import INSETS_MEMBER, MEMBER, PRECISION_STEPS, SHAPE_MODELS, SHAPE_TERMS, Model

MOST_DOTS_TO_GROUP = 4096


def to_arrays(sketch: Sketch) -> dict[str, NDArray[np.uint8]]:
    coder, labels = RangeCoder(), sketch.labels
    tolerance = 0 if sketch.tolerance is None else sketch.tolerance + 1
    facts = [*sketch.size, sketch.channels - 1, sketch.hard, round(sketch.precision * PRECISION_STEPS), tolerance]
    counts = [len(sketch.paints), len(sketch.shadings), len(sketch.insets), len(labels.values) if labels else 0]
    coder.write(Model.HEADER, facts + counts)
    if labels:
        coder.write(Model.HEADER, [labels.bits, *labels.values])
    coder.write(Model.LEVEL, sketch.paints)
    _write_paths(coder, sketch.paths)
    placements = sketch.placements
    _write_items(coder, np.stack([placements["path"], placements["x"], placements["y"]], axis=1, dtype=np.int64))
    _write_dots(coder, sketch)
    for paint, shading in sorted(sketch.shadings.items()):
        coder.write(Model.HEADER, [paint, *shading.box], True)
        _write_shading(coder, shading)
    coder.write(Model.HEADER, [[*inset.box, len(inset.png)] for inset in sketch.insets])
    arrays = {MEMBER: coder.finish()}
    if sketch.insets:
        arrays[INSETS_MEMBER] = np.frombuffer(b"".join(inset.png for inset in sketch.insets), np.uint8)
    return arrays


def _write_paths(coder: RangeCoder, paths: CurveArray) -> None:
    lengths = np.bincount(paths["path"])
    lasts = lengths.cumsum() - 1
    firsts = lasts - lengths + 1
    ends = (np.stack([paths["x0"], paths["y0"], paths["x1"], paths["y1"]], axis=1) * STEPS).astype(np.int64)
    closed = (ends[firsts, :2] == ends[lasts, 2:]).all(axis=1)
    is_stored = np.ones(len(paths), bool)
    is_stored[lasts[closed]] = False
    coder.write(Model.HEADER, len(lengths))
    coder.write(Model.LENGTH, lengths - 1)
    coder.write(Model.PAINT, [paths["left"][firsts], paths["right"][firsts]])
    coder.write(Model.CLOSED, closed)
    coder.write(Model.FRACTION, ends[firsts, :2])
    coder.write(Model.STEP, (ends[:, 2:] - ends[:, :2])[is_stored], True)
    coder.write(Model.KIND, paths["kind"])
    steps, terms = shape_steps(paths), np.take(SHAPE_TERMS, paths["kind"])
    for term, model in enumerate(SHAPE_MODELS):
        coder.write(model, steps[terms > term, term], True)


def _write_items(coder: RangeCoder, items: NDArray[np.int64]) -> None:
    """(entry, x, y) rows as groups that repeat, each row as a step from the one before."""
    groups = merge_subtrees(items)
    coder.write(Model.HEADER, len(groups) - 1)
    for members, offsets in groups:
        coder.write(Model.HEADER, [len(members), len(offsets) - 1])
        steps = members.copy()
        steps[1:] -= members[:-1]
        coder.write(Model.ENTRY, steps[:, 0] - 1, True)
        _write_steps(coder, np.concatenate([steps[:, 1:], offsets[1:] - offsets[:-1]]))


def _write_steps(coder: RangeCoder, steps: NDArray[np.int64]) -> None:
    coder.write(Model.ACROSS, steps[:, 0], True)
    coder.write(Model.DOWN, steps[:, 1], True)


def _write_dots(coder: RangeCoder, sketch: Sketch) -> None:
    """Dots that repeat with their shape are grouped like paths; otherwise each is a gap from the one before."""
    dots: NDArray[Any] = sketch.dots
    changes = dots["change"][:, : sketch.channels]
    coder.write(Model.HEADER, len(dots))
    if not len(dots):
        return
    is_grouped = len(sketch.placements) > 2 * (sketch.paths["path"].max(initial=0) + 1) and sketch.tolerance is None
    is_grouped = is_grouped and not sketch.hard and len(dots) <= MOST_DOTS_TO_GROUP
    coder.write(Model.HEADER, is_grouped)
    if is_grouped:
        changes, entries = np.unique(changes, axis=0, return_inverse=True)
        coder.write(Model.HEADER, len(changes))
        _write_items(coder, np.stack([entries.ravel(), dots["x"], dots["y"]], axis=1, dtype=np.int64))
    else:
        coder.write(Model.GAP, np.diff(dots["y"].astype(np.int64) * sketch.size[0] + dots["x"], prepend=-1) - 1)
    coder.write(Model.CHANGE, changes, True)


def _write_shading(coder: RangeCoder, shading: Shading | None) -> None:
    """In pre-order: the degree, or 0 for none; whether it has details; its coefficients."""
    coder.write(Model.DEGREE, degree_of(len(shading.coefficients)) if shading else 0)
    if shading:
        coder.write(Model.CLOSED, bool(shading.details))
        coder.write(Model.COEFFICIENT, np.round(shading.coefficients * STEPS_PER_LEVEL), True)
        details = {detail.box: detail for detail in shading.details}
        for box in quarters(shading.box) if details else ():
            _write_shading(coder, details.get(box))
