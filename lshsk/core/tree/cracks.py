# cython kernel
"""The cracks in a window of labels: each is a pair of neighboring voxels that differ."""

from typing import Any

import numpy as np
from cython import cast, cclass, cfunc, declare, final, nogil
from cython.cimports.lshsk.core.tree.cracks import Pixels, Window
from cython.cimports.lshsk.core.types import Doubles3D, Flag, Floats, Index, Long, Longs, Real
from numpy.typing import NDArray

LABELS = 1 << 16
PAIR_BASE = declare(Long, LABELS)
EDGE_SLACK = declare(Real, 0.1)
"""How far, in pixels, the place that two blended pixels give for an edge may lie from the true one."""


def find_cracks(
    labels: Any, start: tuple[int, ...], max_cracks: Index, max_pairs: Index, only: Long = -1
) -> dict[int, NDArray[np.float64]] | None:
    """For each pair of labels that touch, or for `only` one, its cracks as (cracks, 2, dimensions) points.

    A pair is higher * LABELS + lower, and a crack's end in the higher label comes first. `start` is where the window
    stands. None, and at once, past either limit.
    """
    finder: Finder = Finder(max_cracks, max_pairs, only)
    if not finder.scan(labels if labels.ndim == 3 else labels[None]):
        return None
    ends = np.add(np.asarray(finder.ends)[: finder.count, :, 3 - labels.ndim :], start)
    if finder.pair_count == 1:
        return {finder.pairs[0]: ends}
    owners, by_pair = np.asarray(finder.owners)[: finder.count], {}
    for owner in range(finder.pair_count):
        by_pair[finder.pairs[owner]] = ends[owners == owner]
    return by_pair


def narrow(ends: Doubles3D, pixels: Any, higher: Floats, lower: Floats) -> None:
    """Move each crack's ends to just either side of where its two pixels' blends put the edge between two paints.

    The paints are premultiplied. `pixels` is the whole picture, with a last axis for the channels.
    """
    voxels: Pixels = pixels if pixels.ndim == 4 else pixels[None]
    last, channels = ends.shape[2] - 1, voxels.shape[3]
    shares = declare(Real[2])
    for crack in range(ends.shape[0]):
        for end in range(2):
            z, y = cast(Index, ends[crack, end, 0]) * (last - 1), cast(Index, ends[crack, end, last - 1])
            x = cast(Index, ends[crack, end, last])
            opacity: Real = 1 if channels % 2 else voxels[z, y, x, channels - 1] / 255.0
            along: Real = 0
            length: Real = 0
            for channel in range(channels):
                level: Real = voxels[z, y, x, channel] * (1 if channel == channels - 1 else opacity)
                along += (level - lower[channel]) * (higher[channel] - lower[channel])
                length += (higher[channel] - lower[channel]) ** 2
            shares[end] = min(max(along / length, 0.0), 1.0)
        crossing, slack = shares[0] + shares[1] - 0.5, EDGE_SLACK / max(shares[0] - shares[1], EDGE_SLACK)
        for axis in range(last + 1):
            start, step = ends[crack, 0, axis], ends[crack, 1, axis] - ends[crack, 0, axis]
            ends[crack, 0, axis] = start + (crossing - slack) * step
            ends[crack, 1, axis] = start + (crossing + slack) * step


@final
@cclass
class Finder:
    ends: Doubles3D
    owners: Longs
    pairs: Longs
    only: Long
    count: Index
    pair_count: Index

    def __init__(self, max_cracks: Index, max_pairs: Index, only: Long) -> None:
        self.ends, self.owners = np.empty((max_cracks, 2, 3)), np.empty(max_cracks, np.int64)
        self.pairs, self.only, self.count, self.pair_count = np.empty(max_pairs, np.int64), only, 0, 0

    @cfunc
    @nogil
    def scan(self, window: Window) -> Flag:
        z: Index
        y: Index
        x: Index
        for z in range(window.shape[0]):
            behind: Index = min(z + 1, window.shape[0] - 1)
            for y in range(window.shape[1]):
                below: Index = min(y + 1, window.shape[1] - 1)
                for x in range(window.shape[2]):
                    here, beside = window[z, y, x], window[z, y, min(x + 1, window.shape[2] - 1)]
                    if here != window[behind, y, x] and not self.add(z, y, x, 0, here, window[behind, y, x]):
                        return False
                    if here != window[z, below, x] and not self.add(z, y, x, 1, here, window[z, below, x]):
                        return False
                    if here != beside and not self.add(z, y, x, 2, here, beside):
                        return False
        return True

    @cfunc
    @nogil
    def add(self, z: Index, y: Index, x: Index, axis: Index, here: Long, there: Long) -> Flag:
        pair: Long = max(here, there) * PAIR_BASE + min(here, there)
        if self.only >= 0 and pair != self.only:
            return True
        owner: Index = 0
        while owner < self.pair_count and self.pairs[owner] != pair:
            owner += 1
        if owner == self.pairs.shape[0] or self.count == self.ends.shape[0]:
            return False
        self.pairs[owner], self.owners[self.count], self.pair_count = pair, owner, max(self.pair_count, owner + 1)
        end: Index
        for end in range(2):
            self.ends[self.count, end, 0], self.ends[self.count, end, 1], self.ends[self.count, end, 2] = z, y, x
        self.ends[self.count, 0 if there > here else 1, axis] += 1
        self.count += 1
        return True
