"""The paints to start from: the colors of the plateaus, the inks that the ramps lead to, and the ledges among them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.trace.restore.cells import PIXEL_MARGIN
from lshsk.core.trace.restore.inks import add_inks
from lshsk.core.trace.restore.levels import Levels
from lshsk.core.trace.restore.ramps import cluster, even_squares

MAX_PLATEAUS, MAX_PAINTS = 40, 56
"""A sweep keeps a set of paints in 64 bits."""
MAX_CLUSTERS = 192
MAX_SAMPLES = 2**14
MIN_PLATEAU = 6
"""In pixels."""
RADIUS = 1.25
"""Of a plateau's cluster, in flat slopes. It grows until the clusters are few enough."""
RIPPLE_SHARE, RIPPLE_RADII = 0.2, np.array([1.6, 3.2, 3.2, 1.6], np.float32)
"""A cluster with under this share of another's size, and within so many radii in these channels, is a ripple on it."""
LEDGE_SPREAD, LEDGE_RADIUS, MIN_LEDGE_GAP = 1.5, 2.5, 4
"""In flat slopes: how far a ledge's pixels lie from their mean, like ledges from one another, and all from a paint."""
MAX_LEDGE_FALL = 0.8
"""Of its fall in two pixels, the share in the first. A thin line that straddles two pixels falls all at once."""
MIN_LEDGES, MAX_LEDGE_PAINTS = 2, 8


def first_paints(
    levels: Levels, smoothed: Levels, slopes: NDArray[np.float32], ramps: NDArray[Any], flat: float, is_dithered: bool
) -> Levels:
    """Too many rather than too few, since `pruning` tries each. `flat` is the steepest slope of a plateau."""
    # The margin repeats the rim, and would make a plateau of every blend there.
    is_flat, inside = np.zeros(slopes.shape, bool), (slice(PIXEL_MARGIN, -PIXEL_MARGIN),) * 2
    is_flat[inside] = slopes[inside] < flat**2
    paints = _plateau_colors(smoothed, is_flat, flat)
    if not len(ramps):
        return paints
    paints = add_inks(paints, levels, slopes, ramps, flat, MAX_PAINTS)
    if is_dithered:  # Smoothing that away has made every thin line as wide as a ledge.
        return paints
    return _add_ledges(paints, levels, ramps, flat)


def _plateau_colors(smoothed: Levels, is_flat: NDArray[np.bool_], flat: float) -> Levels:
    """Largest first."""
    places = np.flatnonzero(is_flat)
    stride = 1 + len(places) // MAX_SAMPLES
    colors = smoothed.reshape(-1, 4).take(places[::stride], axis=0)
    radius = RADIUS * flat
    while True:
        means, sizes = cluster(colors, radius, MAX_CLUSTERS)
        order = np.argsort(-sizes, kind="stable")
        order = order[sizes[order] * stride >= MIN_PLATEAU]
        offsets = ((means[order, None] - means[order]) / radius) ** 2
        is_ripple = (offsets @ RIPPLE_RADII**-2 < 1) & (sizes[order, None] < RIPPLE_SHARE * sizes[order])
        is_near = is_ripple | (offsets.sum(axis=2) < 1)
        kept: Levels = means[order[~np.tril(is_near, -1).any(axis=1)]]
        if len(kept) <= MAX_PLATEAUS and len(means) < MAX_CLUSTERS:
            return kept if len(kept) else smoothed[0, :1]
        radius += radius / 2


def _add_ledges(paints: Levels, levels: Levels, ramps: NDArray[Any], flat: float) -> Levels:
    """Shapes too small for a plateau, whose color may pass for a blend. A ledge is a square of four like pixels."""
    width = levels.shape[1]
    colors, places = even_squares(levels, ramps, LEDGE_SPREAD * flat)
    is_new = _squared_gaps(colors, paints).min(axis=1) > (MIN_LEDGE_GAP * flat) ** 2
    if np.count_nonzero(is_new) < MIN_LEDGES:
        return paints
    colors, places = colors[is_new], places[is_new]
    # By distance from the square (1 or 2), side, axis and ledge. Both sides' falls are summed, and so is their slack.
    around = levels.reshape(-1, 4).take(np.add.outer(np.multiply.outer([[-1, 2], [-2, 3]], [1, width]), places), axis=0)
    near, far = np.linalg.norm(around - colors, axis=-1).sum(axis=1)
    colors = colors[(near < MAX_LEDGE_FALL * far + 2 * LEDGE_SPREAD * flat).all(axis=0)]
    means, sizes = cluster(colors, LEDGE_RADIUS * flat, MAX_CLUSTERS)
    commonest = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes >= MIN_LEDGES), MAX_LEDGE_PAINTS)]
    return np.concatenate([paints, means[commonest]])[:MAX_PAINTS]


def _squared_gaps(colors: Levels, paints: Levels) -> NDArray[np.float32]:
    return np.asarray((colors**2).sum(axis=-1, keepdims=True) - 2 * colors @ paints.T + (paints**2).sum(axis=1))
