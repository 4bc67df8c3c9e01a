"""Bytes to a recursive sketch. A Sketch checks itself; the checks here bound the time and memory of reading."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CURVE, CurveArray
from lshsk.core.picture import MAX_LABELS, Box, Labels, check_size
from lshsk.core.polynomials import exponents
from lshsk.core.sketch.model import DOT, PRECISION_STEPS, Inset, Shading, Shadow, Sketch, max_curves
from lshsk.core.sketch.placing import PLACEMENT
from lshsk.core.sketch.quantize import PARAM_COUNTS, STEPS, set_curves
from lshsk.core.sketch.shading import MAX_DEGREE, STEPS_PER_LEVEL, quarters
from lshsk.errors import DamagedError, InputError, LimitError, VersionError
from lshsk.files.stored.range_coder import UNLEARNED, RangeCoder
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
from lshsk.files.stored.sketch_curves import CurveCoder

Size = tuple[int, int]

MAX_EXTRAS = 64
USUAL_PEN = 64
"""In pixels. A wider stroke's curve takes longer to draw, and counts as several."""
PARAM_MODELS = Model.HEIGHT, Model.SKEW, Model.ROUNDNESS, Model.ROUNDNESS
MISFIT = "the sketch is damaged: its numbers do not fit together"


def from_arrays(arrays: Mapping[str, NDArray[Any]]) -> Sketch:
    try:
        return _read(arrays)
    except LimitError:
        raise
    except InputError as error:
        raise DamagedError(MISFIT) from error


def _read(arrays: Mapping[str, NDArray[Any]]) -> Sketch:
    _require(all(array.dtype == np.uint8 and array.ndim == 1 for array in arrays.values()))
    is_first = MEMBERS[1] not in arrays
    coder = RangeCoder(code := arrays[MEMBERS[not is_first]], UNLEARNED if is_first else fitted_odds())
    width = int(coder.read(Model.HEADER if is_first else Model.SIDE, 1)[0])
    height, last_channel, hard, precision, tolerance, *counts = coder.read(Model.HEADER, 9).tolist()
    paint_count, shading_count, inset_count, label_count = counts
    size, channels = (width, height if is_first else height ^ width), last_channel + 1
    _require(min(*size, paint_count) >= 1 and channels <= 4 and shading_count <= paint_count <= MAX_LABELS + 1)
    _require(label_count <= FIRST_FORMAT_LABELS)
    check_size(*size)
    labels = _read_labels(coder, label_count) if label_count else None
    paints = _read_below(coder, Model.LEVEL, paint_count * channels, 256).astype(np.uint8).reshape(-1, channels)
    paints -= not is_first
    most = min(max_curves(size), FREE_CURVES + CURVES_A_BYTE * len(code))
    paths, firsts = _read_paths(coder, size, most, paint_count, is_first)
    widths = _read_widths(coder, paths)
    placements = _read_placements(coder, size, most, paths, firsts)
    _require(not widths or _stroke_curves(paths, placements, widths) <= most)
    dots = _read_dots(coder, size, channels)
    shadings = {}
    for _ in range(shading_count):
        paint, *box = coder.read(Model.HEADER, 5, True).tolist()
        _require(max(map(abs, box)) < 2**31)
        if shading := _read_shading(coder, Box(*box), channels):
            shadings[paint] = shading
    insets = _read_insets(coder, inset_count, size, arrays.get(INSETS_MEMBER, np.zeros(0, np.uint8)))
    extras = {} if is_first else _read_extras(coder)
    facts, asked = (
        (extras.pop("labels", labels), bool(hard), precision / PRECISION_STEPS),
        tolerance - 1 if tolerance else None,
    )
    return Sketch(size, paints, paths, placements, shadings, *facts, dots, insets, asked, widths, **extras)


def _require(condition: object) -> None:
    if not condition:
        raise DamagedError(MISFIT)


def _read_below(coder: RangeCoder, model: Model, count: int, limit: int) -> NDArray[np.int64]:
    numbers: NDArray[np.int64] = coder.read(model, count)
    _require(numbers.max(initial=0) < limit)
    return numbers


def _read_labels(coder: RangeCoder, count: int) -> Labels:
    bits, *values = coder.read(Model.HEADER, count + 1).tolist()
    _require(bits in (8, 16) and max(values) < 2**bits)
    return Labels(tuple(values), bits)


def _read_extras(coder: RangeCoder) -> dict[str, Any]:
    """As fields of the Sketch."""
    stored = {}
    for _ in range(_read_below(coder, Model.HEADER, 1, MAX_EXTRAS)[0]):
        extra, length = _read_below(coder, Model.HEADER, 2, MAX_LABELS + 2).tolist()
        stored[extra] = coder.read(Model.CHANGE, length, True).tolist()
    fields: dict[str, Any] = {}
    if numbers := stored.pop(Extra.DPI, None):
        fields["dpi"] = numbers[0] / DPI_STEPS
    if numbers := stored.pop(Extra.LABELS, None):
        palette = bytes(level & 255 for level in stored.pop(Extra.PALETTE, ()))
        fields["labels"] = Labels(tuple(accumulate(numbers[1:])), numbers[0], palette)
    if stored.pop(Extra.CENTERLINE, None):
        fields["centerline"] = True
    if numbers := stored.pop(Extra.SHADOW, None):
        _require(len(numbers) > 3)
        dx, dy, sigma, *color = numbers
        fields["shadow"] = Shadow(dx / STEPS, dy / STEPS, sigma / STEPS, tuple(color))
    if stored:
        raise VersionError("the sketch was written by a newer lshsk: upgrade to open it")
    return fields


def _read_paths(
    coder: RangeCoder, size: Size, most: int, paint_count: int, is_first: bool
) -> tuple[CurveArray, NDArray[np.int64]]:
    """With the (path, x, y) of their first places. Format 1 has there only where each starts within its pixel."""
    count = int(_read_below(coder, Model.HEADER, 1, most)[0])
    left, right = _read_below(coder, Model.PAINT, 2 * count, paint_count).reshape(2, count)
    starts, is_placed = np.zeros((count, 2), np.int64), np.zeros(count, bool)
    if is_first:
        starts = _read_below(coder, Model.FRACTION, 2 * count, STEPS).reshape(2, count).T
    else:
        is_placed = coder.read(Model.PLACED, count) > 0
    pointers = coder.read(Model.FORM, count)
    is_new = pointers == 0
    forms = is_new.cumsum() - is_new - pointers
    _require(forms.min(initial=0) >= 0)
    form_lengths = _read_below(coder, Model.LENGTH, int(is_new.sum()), most) + 1
    lengths, closed = form_lengths[forms], coder.read(Model.CLOSED, len(form_lengths)) > 0
    _require(lengths.sum() <= most)
    rows = np.zeros((form_lengths.sum(), 7), np.int64)
    if is_first:
        _read_first_forms(coder, form_lengths, closed, rows)
    else:
        CurveCoder(coder, *size).code(starts.ravel(), lengths * is_new, closed[forms].astype(np.int64), rows.ravel())
    x, y = starts.T % STEPS / STEPS
    owner = np.repeat(np.arange(count), lengths)
    paths = np.zeros(len(owner), CURVE)
    paths["x0"], paths["y0"], paths["left"], paths["right"], paths["path"] = (
        x[owner],
        y[owner],
        left[owner],
        right[owner],
        owner,
    )
    set_curves(paths, rows[np.arange(len(owner)) + (form_lengths.cumsum()[forms] - lengths.cumsum())[owner]].ravel())
    return paths, np.column_stack([np.arange(count), starts // STEPS])[is_placed]


def _read_first_forms(
    coder: RangeCoder, lengths: NDArray[np.int64], closed: NDArray[np.bool], rows: NDArray[np.int64]
) -> None:
    stops = lengths.cumsum()
    stored = coder.read(Model.STEP, 2 * (lengths.sum() - closed.sum()), True).reshape(-1, 2)
    is_stored = np.ones(len(rows), bool)
    is_stored[stops[closed] - 1] = False
    rows[is_stored, :2] = stored
    rows[~is_stored, :2] = -np.add.reduceat(rows[:, :2], stops - lengths)[closed]
    rows[:, 2] = _read_below(coder, Model.KIND, len(rows), len(PARAM_COUNTS))
    terms = PARAM_COUNTS[rows[:, 2]]
    for term, model in enumerate(PARAM_MODELS):
        rows[terms > term, 3 + term] = coder.read(model, np.count_nonzero(terms > term), True)


def _read_widths(coder: RangeCoder, paths: CurveArray) -> dict[int, float]:
    if not coder.read(Model.HEADER, 1)[0]:
        return {}
    steps = coder.read(Model.WIDTH, paths["path"].max(initial=-1) + 1).tolist()
    return {path: width / STEPS for path, width in enumerate(steps) if width}


def _stroke_curves(paths: CurveArray, placements: NDArray[Any], widths: dict[int, float]) -> float:
    costs = np.bincount(paths["path"]) * 1.0
    costs *= [(widths.get(path, 0) / USUAL_PEN) ** 2 for path in range(len(costs))]
    return float(costs[placements["path"]].sum())


def _read_placements(
    coder: RangeCoder, size: Size, most: int, paths: CurveArray, firsts: NDArray[np.int64]
) -> NDArray[Any]:
    items = _read_items(coder, paths["path"].max(initial=-1) + 1, most, firsts)
    _require(np.abs(items).max(initial=0) < 2**31)
    # A few bytes of pointers could otherwise ask for more outline than any image of this size has.
    curves, outline = unfolded(paths, items[:, 0])
    _require(curves <= most and outline <= PIXELS_A_CURVE * most + 16 * sum(size))
    placements = np.zeros(len(items), PLACEMENT)
    placements["path"], placements["x"], placements["y"] = items.T
    return placements


def _read_items(coder: RangeCoder, entries: int, most: int, *known: NDArray[np.int64]) -> NDArray[np.int64]:
    """(entry, x, y) rows in reading order, with those that are known already."""
    groups = list(known)
    for _ in range(_read_below(coder, Model.HEADER, 1, entries + 1)[0] + 1):
        count, copies = coder.read(Model.HEADER, 2).tolist()
        most -= max(count, 1) * (copies + 1)
        _require(most >= 0)
        pointers = (coder.read(Model.ENTRY, count, True) + 1).cumsum()
        _require(((pointers >= 0) & (pointers < entries)).all())
        steps = np.stack([coder.read(model, count + copies, True) for model in (Model.ACROSS, Model.DOWN)], axis=1)
        members = np.column_stack([pointers, steps[:count].cumsum(axis=0)])
        offsets = np.zeros((copies + 1, 3), np.int64)
        offsets[1:, 1:] = steps[count:].cumsum(axis=0)
        groups.append((members + offsets[:, None]).reshape(-1, 3))
    items = np.concatenate(groups)
    return items[np.lexsort(items.T)]


def _read_dots(coder: RangeCoder, size: Size, channels: int) -> NDArray[Any]:
    count = int(_read_below(coder, Model.HEADER, 1, size[0] * size[1] + 1)[0])
    if not count:
        return np.zeros(0, DOT)
    if coder.read(Model.HEADER, 1)[0]:
        distinct = int(_read_below(coder, Model.HEADER, 1, count + 1)[0])
        entries, xs, ys = _read_items(coder, distinct, min(count + 1, 2**16)).T
    else:
        ys, xs = np.divmod((_read_below(coder, Model.GAP, count, size[0] * size[1]) + 1).cumsum() - 1, size[0])
        distinct, entries = count, np.arange(count)
    changes = coder.read(Model.CHANGE, distinct * channels, True).reshape(-1, channels)
    _require(((xs >= 0) & (xs < size[0]) & (ys >= 0) & (ys < size[1])).all() and np.abs(changes).max(initial=0) < 256)
    dots = np.zeros(len(xs), DOT)
    dots["x"], dots["y"], dots["change"][:, :channels] = xs, ys, changes[entries]
    return dots


def _read_shading(coder: RangeCoder, box: Box, channels: int) -> Shading | None:
    degree = int(_read_below(coder, Model.DEGREE, 1, MAX_DEGREE + 1)[0])
    if not degree:
        return None
    has_details = coder.read(Model.CLOSED, 1)[0]
    _require(box.width and box.height and (not has_details or max(box.width, box.height) > 4))
    coefficients = coder.read(Model.COEFFICIENT, len(exponents(degree)) * channels, True) / STEPS_PER_LEVEL
    details = [_read_shading(coder, part, channels) for part in quarters(box)] if has_details else []
    return Shading(box, coefficients.reshape(-1, channels), tuple(detail for detail in details if detail))


def _read_insets(coder: RangeCoder, count: int, size: Size, data: NDArray[np.uint8]) -> tuple[Inset, ...]:
    insets, start = [], 0
    for *box, length in coder.read(Model.HEADER, 5 * count).reshape(-1, 5).tolist():
        insets.append(Inset(Box(*box), data[start : start + length].tobytes()))
        start += length
    _require(
        start == len(data) and sum(inset.box.width * inset.box.height for inset in insets) <= 4 * size[0] * size[1]
    )
    return tuple(insets)
