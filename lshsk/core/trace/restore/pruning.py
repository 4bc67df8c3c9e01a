"""Paints and regions must earn their place: what explains little more than the noise does is dropped."""

import math
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from lshsk.core.trace.regions import Regions
from lshsk.core.trace.restore.cells import PIXEL_MARGIN, labels_of, renumber, take_labels
from lshsk.core.trace.restore.grid import BLOCK_SIDE, Grid
from lshsk.core.trace.restore.shares import sweep
from lshsk.core.trace.restore.tallies import count_borders, count_paints, squared_errors, sum_residuals

EDGE_WEIGHT = 0.007
"""Of a pixel along an edge, in a paint's color. Its shares can make up for a wrong one."""
SAME_PAINT, SAME_PAINT_SIGMAS = 4, 2
"""Two paints are one within so many levels, and so many times the noise for one that is all edge."""
RINGING = 0.07
"""Sharpening carries a shape that is all edge this much further from its ground."""
MIN_GROUND_SHARE = 0.4
"""Of such a shape's border. A darker paint that lies against others is a true shade."""
CORE_SHARE, CORE_PIXELS = 0.1, 8
"""A paint with this much deep inside it needs no trial."""
TRIAL_SIDE, TRIAL_SWEEPS = 16, 2
MIN_GAIN = 1.8
"""A paint on trial must divide the squared error of its own pixels by this."""
TRIAL_FLOOR, TRIAL_PRICE = 45, 1500
"""In squared levels, for each pixel and for the paint: gains that do not count in a trial."""
SMALL_PAINT = 200
"""In pixels. A larger paint, such as a letter's hatching, gains in many windows, and needs that much less in one."""
PURE_WORTH = 2
"""A pixel's worth of pure paint spares so many pixels that floor. A false paint mostly tints the cells of others."""
BORDER_PRICE = 30
"""A region must explain this many times the noise's variance for each pixel of its border."""
MAX_PRICED_NOISE = 5.5
"""In levels, for a paint that is not small. Fine hatching passes for coarser noise, and would be too dear to keep."""
NOISE_WIDTH, MAX_WIDTH_GAIN = 2, 4
"""Noise along an edge dies away. With more cells than this for each of its outline, a region counts for more."""
BORDER_OVERHEAD = 4
"""In pixels of border: the price of being a region at all."""
STRONG_CONTRAST = 120
"""In levels. Past it, a speck such as a decimal point may have fewer cells."""
MODEL_ERROR = 0.015
"""Beside an edge, this share of its contrast is noise too."""


class Tally:
    """A grid's residuals, paint by paint."""

    def __init__(self, grid: Grid, stray: float) -> None:
        edges, insides = sum_residuals(grid, stray)
        self.areas, self.core_areas = edges[:, 0] + insides[:, 0], insides[:, 0]
        weighted = insides + EDGE_WEIGHT * edges
        self.color_errors = weighted[:, 1:5] / np.maximum(weighted[:, 6:], EDGE_WEIGHT)
        self.misfit = math.sqrt(edges[:, 5].sum() / (edges[:, 0].sum() + 1))
        self.noise = min(self.misfit, grid.max_noise)
        self.grain = math.sqrt(insides[:, 5].sum() / (insides[:, 0].sum() + 1))
        self.noises = np.minimum(np.sqrt(edges[:, 5] / (edges[:, 0] + 1)), grid.max_noise)
        self.grains = np.sqrt(insides[:, 5] / (insides[:, 0] + 1))

    @property
    def motley(self) -> float:
        """How many paints of equal area the picture is worth, times the share of it that lies along edges."""
        whole = self.areas.sum()
        return float(whole * (whole - self.core_areas.sum()) / ((self.areas**2).sum() + 1))


def drop_paints(grid: Grid, tally: Tally) -> None:
    """Each paint that the others can stand in for, the smallest first."""
    edge_shares = 1 - tally.core_areas / np.maximum(tally.areas, 1)
    gaps = _gaps_past_ringing(grid, int(tally.areas.argmax()), edge_shares)
    same = SAME_PAINT + SAME_PAINT_SIGMAS * tally.noise * edge_shares
    has_core = tally.core_areas > CORE_SHARE * tally.areas + CORE_PIXELS
    by_area = np.argsort(tally.areas, kind="stable")
    is_kept, counts = tally.areas > 0, cache(partial(count_paints, grid, TRIAL_SIDE // 2))
    is_kept[by_area[-1]] = True
    for paint in by_area[:-1].tolist():
        if is_kept[paint] and is_kept.sum() > 2:
            is_kept[paint] = False
            if gaps[paint, is_kept].min() <= same[paint]:
                continue
            is_kept[paint] = has_core[paint] or _is_needed(grid, paint, is_kept, counts()[paint], tally.areas[paint])
    if not is_kept.all():
        _keep(grid, is_kept)


def _gaps_past_ringing(grid: Grid, ground: int, edge_shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """From each paint to each other, as ringing would show that in its place."""
    ways, (borders, on_ground) = grid.paints - grid.paints[ground], count_borders(grid, ground).T
    ringing = RINGING * edge_shares * (on_ground > MIN_GROUND_SHARE * borders)
    gains = (ways @ ways.T / ((ways**2).sum(axis=1) + 1)).clip(1, 1 + ringing[:, None])
    return np.asarray(np.linalg.norm(ways[:, None] - gains[..., None] * ways, axis=2))


def _keep(grid: Grid, is_kept: NDArray[np.bool_]) -> None:
    renumber(grid.cells, np.where(is_kept, np.cumsum(is_kept) - 1, -1), grid.paints, grid.paints[is_kept])
    grid.set_paints(grid.paints[is_kept])


def _is_needed(grid: Grid, paint: int, others: NDArray[np.bool_], counts: NDArray[np.int32], area: float) -> bool:
    """Solve the window that has most of the paint again without it, and see how much worse its pixels come out."""
    sums = counts[1:, 1:] + counts[1:, :-1] + counts[:-1, 1:] + counts[:-1, :-1]
    top, left = (place * TRIAL_SIDE // 2 for place in divmod(int(sums.argmax()), sums.shape[1]))
    bottom, right = (start + TRIAL_SIDE + 2 * PIXEL_MARGIN for start in (top, left))
    cells = grid.cells[2 * top : 2 * bottom, 2 * left : 2 * right].copy()
    trial = Grid(grid.levels[top:bottom, left:right].copy(), cells, grid.paints, grid.taps, grid.max_noise)
    trial.residuals[:] = grid.residuals[top:bottom, left:right]
    rows, columns = (
        np.arange(count) + start // BLOCK_SIDE for count, start in zip(trial.blurs.shape, (top, left), strict=True)
    )
    trial.blurs[:] = grid.blurs[np.ix_(rows, columns)]
    own = (cells["major"][::2, ::2] == paint) | (cells["minor"][::2, ::2] == paint)
    pure = np.count_nonzero((cells["major"] == paint) & (cells["share"] == 0)) / 4
    before = squared_errors(trial)[own].sum()
    margin = (MIN_GAIN - 1) * before + TRIAL_FLOOR * max(own.sum() - PURE_WORTH * pure, 0)
    _keep(trial, others)
    sweep(trial, TRIAL_SWEEPS)
    return bool(squared_errors(trial)[own].sum() > before + margin * min(1, SMALL_PAINT / area) + TRIAL_PRICE)


def drop_specks(grid: Grid) -> None:
    """A region that explains less of the picture than its border costs joins the neighbor nearest in color.

    So does one with no more cells than the noise has levels: its cells may hold far less of its paint than all.
    """
    regions = Regions(labels_of(grid.cells))
    small, large, lengths = regions.borders
    gaps = grid.gaps[regions.paints[small], regions.paints[large]]
    contrasts = np.zeros(len(regions.areas))
    np.maximum.at(contrasts, small, gaps.astype(float))
    rows, columns = ((regions.contacts[axis] // 2 + PIXEL_MARGIN) // BLOCK_SIDE for axis in "yx")
    noises = np.bincount(regions.border_of, grid.noises[rows, columns] * regions.contacts["length"]) / lengths
    is_common = np.bincount(regions.paints, regions.areas)[regions.paints[small]] / 4 > SMALL_PAINT
    priced = np.where(is_common, np.minimum(noises, MAX_PRICED_NOISE), noises)
    variances = 1 + priced**2 + MODEL_ERROR**2 * contrasts[small]
    outlines = np.bincount(np.append(small, large), np.tile(lengths, 2))
    gains = (
        regions.areas[small] / 4 * gaps * (regions.areas[small] / outlines[small] / NOISE_WIDTH).clip(1, MAX_WIDTH_GAIN)
    )
    is_weak = gains < BORDER_PRICE * variances * (lengths / 2 + BORDER_OVERHEAD)
    is_weak |= regions.areas[small] * np.maximum(gaps / STRONG_CONTRAST**2, 1) <= noises
    if is_weak.any():
        regions.absorb(is_weak, gaps)
        take_labels(grid.cells, regions.labels)
