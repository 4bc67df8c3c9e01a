"""A recursive sketch to bytes. `sketch_reader` mirrors it, function for function."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.polynomials import degree_of
from lshsk.core.secondary import merge_subtrees
from lshsk.core.sketch.model import PRECISION_STEPS, Shading, Sketch
from lshsk.core.sketch.quantize import STEPS
from lshsk.core.sketch.shading import STEPS_PER_LEVEL, quarters
from lshsk.files.stored.range_coder import RangeCoder
from lshsk.files.stored.sketch_columns import (
    CURVES_A_BYTE,
    DPI_STEPS,
    FIRST_FORMAT_LABELS,
    FREE_CURVES,
    INSETS_MEMBER,
    MEMBERS,
    PIXELS_A_CURVE,
    Extra,
    Model,
    fitted_odds,
    unfolded,
)
from lshsk.files.stored.sketch_paths import write_paths

MAX_DOTS_TO_GROUP = 4096
UNPADDED_PIXELS = FREE_CURVES // 4
"""A picture this small has fewer edges than any file may hold, which saves counting an icon's."""


def to_arrays(sketch: Sketch) -> dict[str, NDArray[np.uint8]]:
    write_sketch(coder := RangeCoder(None, fitted_odds()), sketch)
    arrays = {MEMBERS[-1]: _padded(coder.finish(), sketch)}
    if sketch.insets:
        arrays[INSETS_MEMBER] = np.frombuffer(b"".join(inset.png for inset in sketch.insets), np.uint8)
    return arrays


def write_sketch(coder: RangeCoder, sketch: Sketch) -> None:
    extras = _extras(sketch)
    labels = None if Extra.LABELS in extras else sketch.labels
    tolerance = 0 if sketch.tolerance is None else sketch.tolerance + 1
    coder.write(Model.SIDE, width := sketch.size[0])
    facts = [
        sketch.size[1] ^ width,
        sketch.channels - 1,
        sketch.hard,
        round(sketch.precision * PRECISION_STEPS),
        tolerance,
    ]
    counts = [len(sketch.paints), len(sketch.shadings), len(sketch.insets), len(labels.values) if labels else 0]
    coder.write(Model.HEADER, facts + counts)
    if labels:
        coder.write(Model.HEADER, [labels.bits, *labels.values])
    coder.write(Model.LEVEL, sketch.paints + 1)  # White wraps round to 0, which is shorter.
    repeats = write_paths(coder, sketch.paths, sketch.placements, sketch.size)
    coder.write(Model.HEADER, len(sketch.widths))
    if sketch.widths:
        coder.write(Model.WIDTH, [sketch.widths.get(path, 0) * STEPS for path in range(sketch.paths["path"][-1] + 1)])
    _write_items(coder, repeats)
    _write_dots(coder, sketch)
    for paint, shading in sorted(sketch.shadings.items()):
        coder.write(Model.HEADER, [paint, *shading.box], True)
        _write_shading(coder, shading)
    coder.write(Model.HEADER, [[*inset.box, len(inset.png)] for inset in sketch.insets])
    coder.write(Model.HEADER, len(extras))
    for extra, numbers in extras.items():
        coder.write(Model.HEADER, [extra, len(numbers)])
        coder.write(Model.CHANGE, numbers, True)


def _extras(sketch: Sketch) -> dict[Extra, list[int]]:
    extras = {}
    if sketch.dpi:
        extras[Extra.DPI] = [max(1, round(sketch.dpi * DPI_STEPS))]
    if (labels := sketch.labels) and (labels.palette or labels.bits > 16 or len(labels.values) > FIRST_FORMAT_LABELS):
        extras[Extra.LABELS] = [labels.bits, *np.diff(labels.values, prepend=0).tolist()]
        if labels.palette:
            extras[Extra.PALETTE] = list(labels.palette)
    if shadow := sketch.shadow:
        extras[Extra.SHADOW] = [*(round(length * STEPS) for length in shadow[:3]), *shadow.color]
    if sketch.centerline:
        extras[Extra.CENTERLINE] = [1]
    return extras


def _padded(code: NDArray[np.uint8], sketch: Sketch) -> NDArray[np.uint8]:
    """Long enough for the curves that it unfolds to."""
    if sketch.size[0] * sketch.size[1] <= UNPADDED_PIXELS:
        return code
    curves, outline = unfolded(sketch.paths, sketch.placements["path"])
    excess = int(max(len(sketch.paths), curves, outline / PIXELS_A_CURVE)) - FREE_CURVES
    missing = excess // CURVES_A_BYTE + 1 - len(code)
    return np.pad(code, (0, missing)) if missing > 0 else code


def _write_items(coder: RangeCoder, items: NDArray[np.int64]) -> None:
    """(entry, x, y) rows as groups that repeat, each row as a step from the one before."""
    groups = merge_subtrees(items)
    coder.write(Model.HEADER, len(groups) - 1)
    for members, offsets in groups:
        coder.write(Model.HEADER, [len(members), len(offsets) - 1])
        if not len(members):
            continue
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
    is_grouped = is_grouped and not sketch.hard and len(dots) <= MAX_DOTS_TO_GROUP
    coder.write(Model.HEADER, is_grouped)
    if is_grouped:
        changes, entries = np.unique(changes, axis=0, return_inverse=True)
        coder.write(Model.HEADER, len(changes))
        _write_items(coder, np.stack([entries.ravel(), dots["x"], dots["y"]], axis=1, dtype=np.int64))
    else:
        gaps = dots["y"].astype(np.int64) * sketch.size[0] + dots["x"]
        gaps[1:] -= gaps[:-1] + 1
        coder.write(Model.GAP, gaps)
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
