"""The local property (Proposition 1.1): the sketch of a part, taken from the sketch of the whole."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CurveArray, points_at
from lshsk.core.picture import Box
from lshsk.core.secondary import merge_paths
from lshsk.core.sketch.frame import along_frame, close_frame
from lshsk.core.sketch.guarantee import Bound, check
from lshsk.core.sketch.model import Shading, Sketch
from lshsk.core.sketch.quantize import snap_curves
from lshsk.core.sketch.raster import changes_along_rows
from lshsk.core.sketch.render import render
from lshsk.core.trace.fitting import refit_through

# The box is shrunk by a hair, so that a curve which runs exactly along it lies outside.
HAIR = 1e-3


def cut(sketch: Sketch, box: Box) -> Sketch:
    """`box` is in whole pixels. The curves are clipped, not traced again; a bound that was asked for still holds."""
    size = int(box.width), int(box.height)
    curves = sketch.borders()
    for end in "01":
        curves[f"x{end}"] -= box.x
        curves[f"y{end}"] -= box.y
    clipped, crossings = _clip(curves, size)
    changes, paints = crossings[:, 0], crossings[:, 1].astype(int)
    paints = np.append(paints[-1], paints) if len(paints) else _paint_at_corner(curves, len(sketch.paints))
    clipped, kept = close_frame(clipped, size, changes, paints)
    paths, placements = merge_paths(clipped)
    part = Sketch(size, sketch.paints[kept], paths, placements, {}, sketch.labels, sketch.hard, sketch.precision)
    shadings = {new: sketch.shadings[old] for new, old in enumerate(kept.tolist()) if old in sketch.shadings}
    part = replace(part, shadings={paint: _moved(shading, box) for paint, shading in shadings.items()})
    is_exact = sketch.tolerance is not None or sketch.hard
    bound = Bound(0) if is_exact else Bound(2, 0.03, 1, False)
    return replace(check(part, render(sketch, region=box), bound).sketch, tolerance=sketch.tolerance)


def _moved(shading: Shading, box: Box) -> Shading:
    moved = shading.box._replace(x=shading.box.x - int(box.x), y=shading.box.y - int(box.y))
    return Shading(moved, shading.coefficients, tuple(_moved(detail, box) for detail in shading.details))


def _depth(points: NDArray[np.float64], size: tuple[int, int]) -> NDArray[np.float64]:
    """How far inside the box the points lie."""
    depth: NDArray[np.float64] = np.minimum(points, np.subtract(size, points)).min(axis=-1) - HAIR
    return depth


def _clip(curves: CurveArray, size: tuple[int, int]) -> tuple[CurveArray, NDArray[np.float64]]:
    """What lies inside; and clockwise, each place where it meets the frame with the paint that follows there."""
    depths = _depth(points_at(curves, np.linspace(-1, 1, 9)), size)
    # Between two samples a curve strays no further than the distance between them.
    strays = (
        np.hypot(curves["x1"] - curves["x0"], curves["y1"] - curves["y0"]) + 4 * np.abs(curves["params"]).sum(1)
    ) / 4
    is_inside = depths.min(axis=1) > strays
    parts, ranks, crossings = [curves[is_inside]], [np.flatnonzero(is_inside) + 0.0], []
    for index in np.flatnonzero(~is_inside & (depths.max(axis=1) > -strays)):
        curve = curves[index : index + 1]
        for start, stop in _stretches_inside(curve, size, int(16 * strays[index]) + 16):
            part = refit_through(curve, points_at(curve, np.linspace(start, stop, 17))[0])
            snap_curves(part)
            parts.append(part)
            ranks.append(np.array([index + (start + 1) / 2]))
            # Going clockwise, a curve that enters has its left paint after it; one that leaves, its right.
            for t, end, side in ((start, "0", "left"), (stop, "1", "right")):
                if abs(t) != 1:
                    exact = points_at(curve, np.array([t]))[0, 0]
                    on_frame = np.where(
                        np.abs(exact - HAIR) < 1e-5, 0, np.where(np.abs(exact + HAIR - size) < 1e-5, size, exact)
                    )
                    place = along_frame(part[f"x{end}"], part[f"y{end}"], size)[0]
                    crossings.append((along_frame(on_frame[0], on_frame[1], size), place, curve[side][0]))
    clipped = np.concatenate(parts)[np.argsort(np.concatenate(ranks), kind="stable")]
    follows = (clipped["x0"][1:] == clipped["x1"][:-1]) & (clipped["y0"][1:] == clipped["y1"][:-1])
    clipped["path"][1:] = np.cumsum(~follows | (np.diff(clipped["path"]) != 0))
    clipped["path"][:1] = 0
    return clipped, np.array(sorted(crossings), float).reshape(-1, 3)[:, 1:]


def _stretches_inside(curve: CurveArray, size: tuple[int, int], samples: int) -> NDArray[np.float64]:
    """(stretches, 2): from which t to which t the curve is inside, found by bisection."""
    ts = np.linspace(-1, 1, samples)
    is_in = _depth(points_at(curve, ts)[0], size) > 0
    flips = np.flatnonzero(is_in[1:] != is_in[:-1])
    low, high = ts[flips], ts[flips + 1]
    for _ in range(36 if len(flips) else 0):
        middle = (low + high) / 2
        as_low = (_depth(points_at(curve, middle)[0], size) > 0) == is_in[flips]
        low, high = np.where(as_low, middle, low), np.where(as_low, high, middle)
    return np.concatenate([ts[:1][is_in[:1]], (low + high) / 2, ts[-1:][is_in[-1:]]]).reshape(-1, 2)


def _paint_at_corner(curves: CurveArray, paint_count: int) -> NDArray[Any]:
    """Drawn with each paint's number for its color."""
    numbers = np.arange(paint_count, dtype=np.float32)[:, None]
    view = {"x": HAIR - 0.5, "y": HAIR - 0.5, "scale_x": 1, "scale_y": 1}
    return np.asarray(changes_along_rows(curves, numbers, view, 1, 1, True)[0, 0].round().clip(0, paint_count - 1), int)
