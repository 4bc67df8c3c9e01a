"""Fit the model of a damaged picture: its cells, its paints and its blur, by turns."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.trace.probe import Damage
from lshsk.core.trace.restore import blur
from lshsk.core.trace.restore.cells import PIXEL_MARGIN, guess_cells, raise_ridges
from lshsk.core.trace.restore.grid import BLOCK_SIDE, Grid
from lshsk.core.trace.restore.levels import Levels, in_gamut, read_levels, smooth, squared_slopes
from lshsk.core.trace.restore.palette import first_paints
from lshsk.core.trace.restore.pruning import Tally, drop_paints, drop_specks
from lshsk.core.trace.restore.ramps import find_ramps
from lshsk.core.trace.restore.shares import sweep
from lshsk.core.trace.restore.tallies import blur_equations

SWEEPS = (1, 2, 2)
"""In each round. Between rounds, the paints and the blur are fitted again."""
FLAT, FLAT_PER_GRAIN = 3.5, 0.1
"""In levels a pixel: the steepest slope of a plateau, once smoothed."""
RAMP = 1.5
"""A ramp is this many times as steep."""
MAX_GRAIN = 14
"""Coarser grain, such as dither, is blurred away first."""
MAX_NOISE, NOISE_PER_GRAIN = 5.5, 1.1
"""In levels: the most that is taken for noise, unless the probe found coarser grain."""
STRAY = 2
"""In levels, beyond the grain: a pixel so far from its paint counts half in its color. It may be of a lost mark."""
SMOOTHING_VARIANCE = 0.5
ANTI_ALIASING = 0.42
"""The part of the probe's blur that a sharp edge has too."""
EDGE_NOISE, GRAIN_NOISE = 0.6, 2
"""How much of the residuals along the edges, and of those inside the paints, is left in the edges' places."""
MAX_INNER_GRAIN = 14
"""In levels. Paints that vary more are not flat, however well their edges fit."""
MAX_MISFIT, MISFIT_PER_GRAIN, MAX_INNER_MISFIT = 8, 0.75, 4.5
"""In levels, along the edges and inside the paints. Damage alone leaves less in one or the other."""
MAX_MOTLEY = 3.5
"""Enough paints in small patches fit anything, even a photograph in few colors: it has 5, and logos under 2."""
BLUR_PIXELS, MAX_BLUR_STRIDE = 400, 23
"""The blur is fitted on so many pixels of the edges, or on one in so many if that is more."""


class Model(NamedTuple):
    paints: Levels
    taps: Levels
    noises: NDArray[np.float64]
    """For each paint, in levels: what makes its edges' places uncertain."""
    grains: NDArray[np.float64]
    """The root mean square of the residuals inside each paint."""
    fits: bool
    """If not, the picture was never flat paints: it is painted, or has detail finer than its pixels."""

    @property
    def blur(self) -> float:
        return blur.spread_of(self.taps)

    @property
    def certainties(self) -> Levels:
        """How well each channel places an edge, beside the sharpest. A smeared one is less steep, and coarser too."""
        peaks = self.taps[blur.TAPS // 2].clip(1 / blur.TAPS)
        return np.asarray((peaks / peaks.max()) ** 2)


def learn(pixels: NDArray[np.uint8], damage: Damage) -> tuple[NDArray[Any], Model]:
    """The cells, with their margin, and the rest of the model."""
    grid, ramps = _start(pixels, damage)
    stray = STRAY + damage.grain
    sweep(grid, SWEEPS[0])
    _refit(grid, ramps, Tally(grid, stray))
    sweep(grid, SWEEPS[1])
    _refit(grid, ramps, tally := Tally(grid, stray))
    drop_paints(grid, tally)
    drop_specks(grid)
    sweep(grid, SWEEPS[2])
    tally = Tally(grid, stray)
    grid.set_paints(in_gamut(grid.paints + tally.color_errors))
    raise_ridges(grid.cells)
    drop_specks(grid)
    # Small print passes for grain inside its paper, but true grain shows along the edges too.
    noises = np.hypot(EDGE_NOISE * tally.noises, GRAIN_NOISE * min(tally.grain, damage.grain, tally.misfit))
    fits = tally.misfit < MAX_MISFIT + MISFIT_PER_GRAIN * damage.grain or tally.grain < MAX_INNER_MISFIT
    fits &= tally.grain < MAX_INNER_GRAIN and tally.motley < MAX_MOTLEY
    return grid.cells, Model(grid.paints, grid.taps, noises, tally.grains, fits)


def apply(pixels: NDArray[np.uint8], damage: Damage, model: Model) -> NDArray[Any]:
    """The cells, under a model that was learned on other pixels of the same picture."""
    grid, ramps = _start(pixels, damage, model)
    sweep(grid, SWEEPS[1])
    if len(steep := _sample(ramps)):
        _choose_variants(grid, steep, blur_equations(grid, steep), grid.taps)
    sweep(grid, SWEEPS[2])
    raise_ridges(grid.cells)
    drop_specks(grid)
    return np.asarray(grid.cells)


def _refit(grid: Grid, ramps: NDArray[Any], tally: Tally) -> None:
    """The blur and the paints' colors, for these cells."""
    if len(steep := _sample(ramps)):
        equations = blur_equations(grid, steep)
        taps = blur.refit(grid.taps, equations)
        _choose_variants(grid, steep, equations, taps)
        grid.set_blur(taps)
    grid.set_paints(in_gamut(grid.paints + tally.color_errors))


def _sample(ramps: NDArray[Any]) -> NDArray[np.int64]:
    return ramps["at"][:: min(1 + len(ramps) // BLUR_PIXELS, MAX_BLUR_STRIDE)].astype(np.int64)


def _choose_variants(grid: Grid, steep: NDArray[np.int64], equations: NDArray[np.float64], taps: Levels) -> None:
    blocks = tuple(place // BLOCK_SIDE for place in np.divmod(steep, grid.levels.shape[1]))
    grid.blurs[:] = blur.choose_variants(grid.blurs, blocks, equations, grid.taps, taps)


def _start(pixels: NDArray[np.uint8], damage: Damage, model: Model | None = None) -> tuple[Grid, NDArray[Any]]:
    levels, variance = read_levels(pixels, PIXEL_MARGIN), max(damage.blur**2 - ANTI_ALIASING**2, 0)
    max_noise = max(MAX_NOISE, NOISE_PER_GRAIN * damage.grain)
    if is_dithered := damage.grain > MAX_GRAIN:
        max_noise = MAX_NOISE
        levels, variance = smooth(levels), variance + SMOOTHING_VARIANCE
    smoothed, flat = smooth(levels), FLAT + FLAT_PER_GRAIN * damage.grain
    slopes = squared_slopes(smoothed)
    ramps = find_ramps(levels, slopes, (RAMP * flat) ** 2)
    if model:
        paints, taps = model.paints, model.taps
    else:
        paints = in_gamut(first_paints(levels, smoothed, slopes, ramps, flat, is_dithered))
        taps = blur.gaussian(variance**0.5)
    return Grid(levels, guess_cells(levels, smoothed, ramps, paints), paints, taps, max_noise), ramps
