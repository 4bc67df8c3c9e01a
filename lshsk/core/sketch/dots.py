"""What a sketch's dots mean: a slight shift of an edge, or a mark too small for curves."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CurveArray, sample
from lshsk.core.picture import Box, as_rgba, bands, premultiply
from lshsk.core.sketch.lattice import pixel_borders
from lshsk.core.sketch.model import Sketch, max_curves
from lshsk.core.sketch.render import paints_on_grid, render

EDGE_STEP = 0.5
EDGE_TRACKS = np.array([-0.3, 0.3])
"""A pixel is on an edge if it holds a point so far to either side of a curve."""
MAX_EDGE_SHIFT = 0.5
"""In pixels. A dot that changes more than moving an edge so far would is a mark."""
MAX_MISFIT = 0.35
"""A change of color is one toward a paint, if at most this share of it goes another way."""
MAX_SEAM_SHARE = 0.3
"""So little of a third paint on an edge is only the seam that a renderer left there."""
MAX_TINT = 16
"""In levels. On a single pixel, so small a change of color does not show."""
MIN_SPECK_SHARE = 0.25
"""Where a pixel must be all or nothing, it is ink from this share up: a period may lie across four."""

Levels = NDArray[np.float32]


class Blends(NamedTuple):
    """Each dot as a `share` of one paint over the curves. The paint is -1 for a color of its own, as on a hard edge."""

    paints: NDArray[np.intp]
    shares: Levels
    pixels: NDArray[np.uint8]
    """With the dot."""


def pixels_at(sketch: Sketch, xs: NDArray[Any], ys: NDArray[Any]) -> NDArray[np.uint8]:
    """Of the sketch at its own size. The places are in reading order."""
    pixels = np.empty((len(xs), sketch.channels), np.uint8)
    for rows, part in _by_band(ys, sketch.size):
        band = render(sketch, region=Box(0, rows.start, sketch.size[0], rows.stop - rows.start)).pixels
        pixels[part] = band[ys[part] - rows.start, xs[part]]
    return pixels


def blends_of(sketch: Sketch, dots: NDArray[Any]) -> Blends:
    before, change, pixels = _effects(sketch, dots)
    paints, shares = np.full(len(dots), -1), np.ones(len(dots), np.float32)
    least = MAX_MISFIT * np.linalg.norm(change, axis=1)
    for paint, levels in enumerate(premultiply(sketch.paints) if len(dots) and not sketch.hard else ()):
        share, misfit = _share_of(change, levels - before, 0, 1)
        # Of paints in a line, the nearest wins: it is the one that needs the largest share.
        is_best = (misfit - share < least) & (share > 0)
        paints[is_best], shares[is_best], least[is_best] = paint, share[is_best], (misfit - share)[is_best]
    return Blends(paints, shares, pixels)


def in_palette(sketch: Sketch, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """As RGBA. A pixel that looks about the same in a paint's color takes that, and keeps its own opacity."""
    own = as_rgba(pixels)
    colors, least = own.copy(), np.full(len(own), 255.0 * MAX_TINT)
    for paint in sketch.colors[sketch.colors[:, 3] > 0, :3].astype(float):
        gaps = abs(own[:, :3] - paint).max(axis=1) * own[:, 3]
        colors[gaps < least, :3], least = paint, np.minimum(gaps, least)
    return colors


def edge_pixels(curves: CurveArray, size: tuple[int, int]) -> tuple[NDArray[np.int64], CurveArray]:
    """The places in reading order of the pixels that curves pass through, and one such curve for each."""
    samples = sample(curves, EDGE_STEP)
    xs, ys = (
        (samples[at][:, None] + EDGE_TRACKS * samples[f"n{at}"][:, None]).astype(np.int64).clip(0, side - 1)
        for at, side in zip("xy", size, strict=True)
    )
    places, firsts = np.unique(ys * size[0] + xs, return_index=True)
    return places, curves.take(samples["curve"][firsts // len(EDGE_TRACKS)])


def marks_of(sketch: Sketch, off_edges: bool = False) -> NDArray[Any]:
    """The dots that show something which the curves do not; or of those, only the ones that no curve comes near."""
    dots = sketch.dots
    places, curves = edge_pixels(sketch.outline(), sketch.size)
    if not len(places):
        return dots
    edges = _find_around(dots, places, sketch.size[0])
    is_on_edge = edges[:, 1, 1] >= 0
    # On a hard edge a dot only records which way a pixel fell.
    if off_edges or sketch.hard or edges.max(initial=-1) < 0:
        return dots[~is_on_edge]
    change, levels, blends = _effects(sketch, dots)[1], premultiply(sketch.paints), blends_of(sketch, dots)
    ways = (levels[curves["right"][edges]] - levels[curves["left"][edges]]) * (edges >= 0)[..., None]
    misfit = _share_of(change, ways[:, 1, 1], -MAX_EDGE_SHIFT, MAX_EDGE_SHIFT)[1]
    is_shift = misfit <= MAX_MISFIT * np.linalg.norm(change, axis=1)
    is_seam = (blends.paints >= 0) & (blends.shares < MAX_SEAM_SHARE)
    # The tip of a wedge lies just beyond its curves, and where edges crowd, no one of them explains a pixel.
    is_fringe = abs(change).max(axis=1) <= MAX_EDGE_SHIFT * abs(ways).max(axis=(1, 2, 3))
    is_fringe &= (blends.paints >= 0) | _are_spanned(change, ways.reshape(len(dots), -1, sketch.channels))
    is_slight: NDArray[np.bool] = np.where(
        is_on_edge, is_shift | is_seam | is_fringe, is_fringe & ~_are_solid(dots, sketch.size[0])
    )
    return dots[~is_slight]


def _are_spanned(change: Levels, ways: Levels) -> NDArray[np.bool]:
    """For each row, whether a sum of modest multiples of its (ways, channels) comes near the change."""
    sizes = (change * change).sum(axis=1) + 1
    # Ridge regression, in which a multiple of 1 costs as much as the largest misfit. This is its least cost.
    grams = ways.transpose(0, 2, 1) @ ways / (MAX_MISFIT**2 * sizes[:, None, None]) + np.eye(change.shape[1])
    return np.asarray((change * np.linalg.solve(grams, change[..., None])[..., 0]).sum(axis=1) <= MAX_MISFIT**2 * sizes)


def _find_around(dots: NDArray[Any], places: NDArray[np.int64], width: int) -> NDArray[np.intp]:
    """(dots, 3, 3): which of these sorted places each pixel around a dot is; -1 for none."""
    steps = np.arange(-1, 2)
    xs, ys = dots["x"][:, None, None] + steps, dots["y"][:, None, None] + steps[:, None]
    found = places.searchsorted(ys * width + xs).clip(0, len(places) - 1)
    return np.where((places[found] == ys * width + xs) & (xs >= 0) & (xs < width), found, -1)


def _are_solid(dots: NDArray[Any], width: int) -> NDArray[np.bool]:
    """Whether each is one of a square of four."""
    is_dot = _find_around(dots, dots["y"].astype(np.int64) * width + dots["x"], width) >= 0
    pairs = is_dot[:, 1:] & is_dot[:, :-1]
    return np.asarray((pairs[..., 1:] & pairs[..., :-1]).any(axis=(1, 2)))


def speck_borders(sketch: Sketch) -> CurveArray:
    """Loops around the marks that stand clear of the curves and the frame, each in its nearest paint."""
    dots, (width, height) = marks_of(sketch, off_edges=True), sketch.size
    dots = dots[(dots["x"] % max(width - 1, 1) > 0) & (dots["y"] % max(height - 1, 1) > 0)]
    blends, borders = blends_of(sketch, dots), sketch.filled_borders()
    grounds = np.empty(len(dots), np.intp)
    for rows, part in _by_band(dots["y"], sketch.size):
        xs, ys = np.arange(1 / 2, sketch.size[0]), np.arange(rows.start + 1 / 2, rows.stop)
        band = paints_on_grid(borders, len(sketch.paints), xs, ys, 1)
        grounds[part] = band[dots["y"][part] - rows.start, dots["x"][part]]
    inks, levels = blends.paints, premultiply(sketch.paints)
    for stray in np.flatnonzero(inks < 0):
        inks[stray] = np.linalg.norm(levels - premultiply(blends.pixels[stray]), axis=1).argmin()
    is_speck = (blends.shares >= MIN_SPECK_SHARE) & (inks != grounds)
    if not is_speck.any():
        return borders[:0]
    dots, pairs = dots[is_speck], np.stack([grounds, inks], axis=1)[is_speck]
    kinds, numbers = np.unique(pairs, axis=0, return_inverse=True)
    # Only the rows and columns that have a speck, or come after one, are laid out.
    columns, rows_used = (np.union1d(dots[at], dots[at] + 1) for at in "xy")
    sheet = np.zeros((len(rows_used), len(columns)), np.int32)
    sheet[rows_used.searchsorted(dots["y"]), columns.searchsorted(dots["x"])] = 1 + numbers.ravel()
    curves = pixel_borders(sheet, False, max_curves(sketch.size))
    for name, places in ("x0", columns), ("x1", columns), ("y0", rows_used), ("y1", rows_used):
        curves[name] = places[curves[name].astype(np.intp)]
    left, right = curves["left"] - 1, curves["right"] - 1
    curves["left"] = np.where(left < 0, kinds[right, 0], kinds[left, 1])
    curves["right"] = np.where(right < 0, kinds[left, 0], kinds[right, 1])
    curves["path"] += borders["path"].max(initial=-1) + 1
    return curves


def _effects(sketch: Sketch, dots: NDArray[Any]) -> tuple[Levels, Levels, NDArray[np.uint8]]:
    """The premultiplied levels under the dots, what the dots add to them, and the pixels that result."""
    under = pixels_at(replace(sketch, dots=dots[:0], insets=()), dots["x"], dots["y"])
    pixels = (under + dots["change"][:, : sketch.channels]).clip(0, 255).astype(np.uint8)
    return premultiply(under), premultiply(pixels) - premultiply(under), pixels


def _share_of(change: Levels, way: Levels, low: float, high: float) -> tuple[Levels, Levels]:
    """For each row, the multiple of `way` within bounds that is nearest `change`, and how far that misses."""
    share = ((change * way).sum(axis=1) / np.maximum((way * way).sum(axis=1), 1)).clip(low, high)
    return share, np.linalg.norm(change - share[:, None] * way, axis=1)


def _by_band(ys: NDArray[Any], size: tuple[int, int]) -> list[tuple[slice, slice]]:
    """The runs of rows that hold any of these ascending rows, and which they hold."""
    parts = [slice(*ys.searchsorted([rows.start, rows.stop])) for rows in bands(size[1], size[0])]
    return [(slice(int(ys[part][0]), int(ys[part][-1]) + 1), part) for part in parts if part.start < part.stop]
