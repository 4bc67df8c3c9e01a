"""Which marks, in which poses, are worth aligning at each place."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lshsk.search.detect.cells import correlate
from lshsk.search.detect.marks import Mark
from lshsk.search.detect.patterns import MAX_VARIED_MARKS, SPAN, Patterns, patterns_of, probes_of
from lshsk.search.detect.places import CHUNK, MIN_LIKENESS, SLANT_COST, Places, free_blobs, peaks
from lshsk.search.detect.poses import Reals
from lshsk.search.detect.pyramid import Pyramid

RIVAL_SHARE = 0.5
"""A rival at a place must get this far from MIN_LIKENESS toward the best likeness there."""
MAX_RIVALS = 16
RESIZE_COST = 0.06
"""Of likeness, for each factor of e by which a mark that was cut from a drawing changes its size."""
SIZE_SLACK = 1.15
"""A window's size is this far at most from that of what it holds."""
CROWDING_COST = 0.025
"""Of fit, for each factor of e in the better guesses of the same mark: a plain mark fits all the wires."""


class Guesses(NamedTuple):
    fits: Reals
    marks: NDArray[np.intp]
    poses: Reals

    def take(self, chosen: NDArray[np.intp] | NDArray[np.bool_]) -> Self:
        return type(self)(self.fits[chosen], self.marks[chosen], self.poses[chosen])

    def best(self, count: int, safe: float) -> Self:
        """So many, shared among the marks, and any more that fit as well as `safe`."""
        ranked = self.take(np.lexsort((-self.fits, self.marks)))
        ranks = np.arange(len(self.fits)) - np.searchsorted(ranked.marks, ranked.marks)
        is_kept = ranked.fits >= safe
        is_kept[np.argsort(CROWDING_COST * np.log1p(ranks) - ranked.fits, kind="stable")[:count]] = True
        return ranked.take(is_kept)


NO_GUESSES = Guesses(np.empty(0), np.empty(0, np.intp), np.empty((0, 2, 3)))


class Guesser:
    def __init__(self, marks: Sequence[Mark], upright: bool) -> None:
        self.patterns = patterns_of(marks, upright)
        self.probes = probes_of(self.patterns)
        self.needs_blobs = len(marks) > MAX_VARIED_MARKS or not all(mark.is_cut for mark in marks)

    def guesses(self, sheet: Pyramid, sizes: Reals, usual: Reals) -> Guesses:
        """`sizes` has each mark's least and greatest length on the sheet, and `usual` its likeliest, or NaN."""
        sizes = sizes * [1 / SIZE_SLACK, SIZE_SLACK]
        blobs = [free_blobs(sheet, sizes.min(), sizes.max())] if self.needs_blobs else []
        found = [
            self._likeliest(places.take(slice(start, start + CHUNK)), sizes, usual)
            for places in (*peaks(sheet, self.probes, sizes), *blobs)
            for start in range(0, len(places.cells), CHUNK)
        ]
        return Guesses(*map(np.concatenate, zip(NO_GUESSES, *found, strict=True)))

    def _likeliest(self, places: Places, sizes: Reals, usual: Reals) -> Guesses:
        fitting = (sizes[:, 0] <= SPAN * places.cells.max()) & (SPAN * places.cells.min() <= sizes[:, 1])
        patterns = (
            self.patterns if fitting.all() else Patterns._make(c[fitting[self.patterns.marks]] for c in self.patterns)
        )
        if not fitting.any():
            return NO_GUESSES
        likeness = correlate(places.windows, patterns.values, patterns.masks)
        if patterns.slanted.any():
            likeness -= np.float32(SLANT_COST) * patterns.slanted
        floors = _rivals_floor(likeness.max(axis=1) - RESIZE_COST)
        place, pattern = np.divmod(np.flatnonzero(likeness >= floors[:, None]), likeness.shape[1])
        mark, size = patterns.marks[pattern], SPAN * places.cells[place]
        fits = likeness[place, pattern] - RESIZE_COST * np.nan_to_num(abs(np.log(size / usual[mark])))
        fits[(size < sizes[mark, 0]) | (size > sizes[mark, 1])] = 0
        order, best = np.lexsort((-fits, place)), np.searchsorted(place, place)
        order = order[(np.arange(len(order)) - best < MAX_RIVALS) & (fits[order] >= _rivals_floor(fits[order[best]]))]
        place = place[order]
        poses = patterns.poses[pattern[order]] * places.cells[place, None, None]
        poses[:, 0, 2] += places.middles[place].real
        poses[:, 1, 2] += places.middles[place].imag
        return Guesses(fits[order], mark[order], poses)


def _rivals_floor(best: NDArray[np.floating]) -> NDArray[np.floating]:
    return MIN_LIKENESS + RIVAL_SHARE * np.maximum(best - MIN_LIKENESS, 0)
