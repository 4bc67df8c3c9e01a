"""The local property (Proposition 1.1): the sketch of a part, taken from the sketch of the whole."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import join
from lshsk.core.geometry.bezier import split
from lshsk.core.geometry.curves import CurveArray, bounds, ends, lengths, points_at, shifted, starts
from lshsk.core.geometry.paths import path_starts
from lshsk.core.picture import Box, premultiply, straighten
from lshsk.core.secondary import merge_paths
from lshsk.core.sketch.frame import Size, clockwise_distance, close_frame, frame_lines
from lshsk.core.sketch.guarantee import Bound, check
from lshsk.core.sketch.model import Sketch, reach_of
from lshsk.core.sketch.quantize import snap_curves
from lshsk.core.sketch.render import paints_on_grid, render
from lshsk.core.sketch.shading import box_around, fit_shading, shade

HAIR = 1e-3
"""The box is shrunk by this, so that a curve which runs exactly along it lies outside."""
ROUNDING = Bound(3, 0.03, 1, strict=False)
"""What snapping the new ends and fitting the shadings again may change."""
SHADING_SAMPLES = 2**16
ASIDE = 0.38
"""How far along a stretch of the frame its paint is read. A symmetric shape may graze its very middle."""


def cut(sketch: Sketch, box: Box) -> Sketch:
    """`box` is in whole pixels. The curves are clipped, not traced again; a bound that was asked for still holds."""
    size = int(box.width), int(box.height)
    curves = shifted(sketch.filled_borders(), -complex(box.x, box.y))
    clipped = _clip(curves, size)
    changes, paints = _meet_frame(clipped, size, partial(paints_on_grid, curves, len(sketch.paints)))
    clipped = _in_paths(clipped)
    strokes, pens = _clip_strokes(sketch, box, clipped["path"].max(initial=0) + 1)
    clipped, kept = close_frame(join([clipped, strokes]), size, changes, paints)
    paths, placements, widths = merge_paths(clipped, pens)
    bare = replace(
        sketch, shadings={}, dots=sketch.dots[:0], insets=(), widths={}, shadow=None if kept[0] else sketch.shadow
    )
    part = replace(bare, size=size, paints=sketch.paints[kept], paths=paths, placements=placements, widths=widths)
    part = _shaded_again(part, sketch, kept, box) if sketch.shadings else part
    is_exact = sketch.tolerance is not None or sketch.hard
    return check(part, render(sketch, region=box), Bound(0) if is_exact else ROUNDING).sketch


def _clip_strokes(sketch: Sketch, box: Box, first_path: int) -> tuple[CurveArray, dict[int, float]]:
    """What lies inside of the strokes that are drawn over the regions, and the width of each of its paths."""
    if not (sketch.centerline and sketch.widths):
        return sketch.paths[:0], {}
    curves, widths = sketch.strokes()
    grounds = curves["left"][path_starts(curves)[:-1]]
    # Clipping numbers the paths anew, so each curve carries its old number on its left.
    curves["left"] = curves["path"]
    size = int(box.width), int(box.height)
    clipped = _in_paths(_clip(shifted(curves, -complex(box.x, box.y)), size))
    clipped["path"] += first_path
    pens = dict(zip(clipped["path"].tolist(), widths[clipped["left"]].clip(0, reach_of(size)).tolist(), strict=True))
    clipped["left"] = grounds[clipped["left"]]
    return clipped, pens


def _clip(curves: CurveArray, size: Size) -> CurveArray:
    """What lies inside, in the same order."""
    boxes, far = bounds(curves), np.subtract(size, HAIR)
    is_inside = ((boxes[:, :2] > HAIR) & (boxes[:, 2:] < far)).all(axis=1)
    may_cross = ~is_inside & ((boxes[:, 2:] > HAIR) & (boxes[:, :2] < far)).all(axis=1)
    stretches = [(i, *ts) for i in np.flatnonzero(may_cross) for ts in _stretches_inside(curves[i : i + 1], size)]
    owners, firsts, lasts = np.reshape(stretches, (-1, 3)).T
    parts = split(curves[owners.astype(int)], firsts, lasts)
    snap_curves(parts)
    clipped: CurveArray = np.concatenate([curves[is_inside], parts])
    return clipped[np.append(np.flatnonzero(is_inside), owners).argsort(kind="stable")]


def _in_paths(clipped: CurveArray) -> CurveArray:
    """Those that have a length, numbered anew wherever a path is broken."""
    clipped = clipped.compress(starts(clipped) != ends(clipped))
    is_break = (starts(clipped)[1:] != ends(clipped)[:-1]) | (np.diff(clipped["path"]) != 0)
    clipped["path"] = np.append(0, is_break.cumsum())[: len(clipped)]
    return clipped


def _meet_frame(clipped: CurveArray, size: Size, paints_at: Callable[..., Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Where the curves meet the frame, and the paints between those places, as `close_frame` takes them.

    Two that have crossed by a hair meet it in the wrong order, with no one paint between. They are given one end.
    """
    tips = np.append(starts(clipped), ends(clipped))
    met = np.flatnonzero((tips.real % size[0] == 0) | (tips.imag % size[1] == 0))
    places = clockwise_distance(tips, size)
    ring, stops = frame_lines(size, places[met])
    longest = lengths(ring).argmax()
    probe = starts(ring)[longest] * (1 - ASIDE) + ends(ring)[longest] * ASIDE
    xs, ys = np.clip([[probe.real], [probe.imag]], HAIR, np.subtract(size, HAIR)[:, None])
    paint = int(paints_at(xs, ys, 1)[0, 0])
    # Going clockwise, a curve that enters has its left paint after it; one that leaves, its right.
    afters, befores = (np.append(clipped[a], clipped[b]).tolist() for a, b in [("left", "right"), ("right", "left")])
    windings, waiting, changes = Counter([paint]), [], {}
    for tip in met[np.lexsort((places[met], places[met] <= stops[longest]))]:
        windings[befores[tip]] -= 1
        windings[afters[tip]] += 1
        waiting.append(tip)
        if not -windings:
            tips[waiting], waiting, windings = tips[tip], [], +windings
            changes[places[tip]] = next(iter(windings))
    clipped["x0"], clipped["x1"] = tips.real.reshape(2, -1)
    clipped["y0"], clipped["y1"] = tips.imag.reshape(2, -1)
    paints = [changes[place] for place in sorted(changes)]
    return np.array(sorted(changes)), np.array([*(paints[-1:] or [paint]), *paints])


def _stretches_inside(curve: CurveArray, size: Size) -> NDArray[np.float64]:
    """(stretches, 2): from which t to which t the curve is inside, found by bisection."""

    def is_inside(ts: NDArray[np.float64]) -> NDArray[np.bool]:
        at = points_at(curve, ts)[0]
        return np.asarray(np.min([at.real, at.imag, size[0] - at.real, size[1] - at.imag], axis=0) > HAIR)

    ts = np.linspace(-1, 1, 16 + int(8 * lengths(curve)[0]))
    is_in = is_inside(ts)
    flips = np.flatnonzero(is_in[1:] != is_in[:-1])
    low, high = ts[flips], ts[flips + 1]
    for _ in range(36 if len(flips) else 0):
        middle = (low + high) / 2
        as_low = is_inside(middle) == is_in[flips]
        low, high = np.where(as_low, middle, low), np.where(as_low, high, middle)
    return np.concatenate([ts[:1][is_in[:1]], (low + high) / 2, ts[-1:][is_in[-1:]]]).reshape(-1, 2)


def _shaded_again(part: Sketch, whole: Sketch, kept: NDArray[np.intp], box: Box) -> Sketch:
    """A polynomial tells of all that it was fitted to. So each is fitted anew, to just what shows of it in the box."""
    step = math.ceil(math.sqrt(box.width * box.height / SHADING_SAMPLES))
    xs, ys = (np.arange(0.5, side, step) for side in part.size)
    borders = part.filled_borders()
    owners, paints, shadings = paints_on_grid(borders, len(kept), xs, ys, step), part.paints.copy(), {}
    for paint in np.flatnonzero(np.isin(kept, list(whole.shadings))).tolist():
        rows, columns = np.nonzero(owners == paint)
        if len(rows):
            top, left = rows.min(), columns.min()
            window = xs[left : columns.max() + 1] + box.x, ys[top : rows.max() + 1] + box.y
            levels = shade(whole.shadings[kept[paint]], *window)[rows - top, columns - left]
        else:  # A sliver between the samples.
            around = part.borders()
            at = starts(around[(around["left"] == paint) | (around["right"] == paint)])[:1] + complex(box.x, box.y)
            levels = shade(whole.shadings[kept[paint]], at.real, at.imag)[0]
        levels += premultiply(paints[paint])
        paints[paint] = straighten(levels.mean(axis=0))
        if len(rows):
            samples = np.column_stack([xs[columns], ys[rows], levels - premultiply(paints[paint])]).astype(np.float32)
            if shading := fit_shading(samples, box_around(paint, borders, part.size), 0):
                shadings[paint] = shading
    return replace(part, paints=paints, shadings=shadings)
