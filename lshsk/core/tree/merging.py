"""Remark E.3: a surface that one bucket has learned is refitted on all the others that it runs through."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lshsk.core.polynomials import exponents
from lshsk.core.tree.boxes import Extent, Point, orthants, plus
from lshsk.core.tree.fields import Mask
from lshsk.core.tree.nodes import MIN_WIDTH, Cut
from lshsk.core.tree.surfaces import Cracks, bounds, cover, fit_surface, heights, parted

MAX_MERGED_DEGREE = 2
"""A higher one extrapolates too badly to be followed beyond its bucket (Claim D.1)."""
REACH = 1.5
"""How far from a surface, in voxels, a crack may lie and still be tried as one of its own."""
STEEP_QUANTILE = 0.9
"""Of the slopes along its cracks: the one that turns the polynomial's height into that distance."""
STRAYS = 0.4
"""The share of the near cracks that may belong to its neighbors."""
MIN_GAIN = 1.1
"""A surface is followed for as long as each refit explains this many times the cracks."""
MIN_SAG = 0.25
"""A quadric that lies within this many voxels of two planes is taken for the planes."""
PATIENCE = 48
"""Organic shapes have nothing to merge. The search ends after this many surfaces in a row that lead nowhere."""
MIN_FACE = 16
MIN_PURITY = 0.9
"""A surface leads somewhere if it explains this many cracks a term, and this share of those that it comes near."""
MAX_KNOWN = 16
"""In a bucket, to choose a leaf's surfaces from."""
SEED_WIDTH = MIN_WIDTH // 2
"""The survey looks into narrower buckets than the tree has, so as to find one that shows a small face alone."""
SEED_CRACKS = 3
"""For each term of a plane."""


class Faces:
    """The merged surfaces of a mask, and the buckets of each width that they run through."""

    def __init__(self, field: Mask, origin: Point, width: int, degree: int) -> None:
        self.field, self.origin, self.top_width = field, origin, width
        self.degrees = range(1, min(degree, MAX_MERGED_DEGREE) + 1)
        self.by_bucket: dict[tuple[int, Point], list[Cut]] = defaultdict(list)
        self.patience = PATIENCE
        self._survey()

    def within(self, width: int, bucket: Point) -> list[Cut]:
        """Empty where they are too many for a leaf to be likely."""
        if width < MIN_WIDTH:
            width, bucket = 2 * width, tuple(at // 2 for at in bucket)
        known = self.by_bucket.get((width, bucket), [])
        return known if len(known) <= MAX_KNOWN else []

    def _survey(self) -> None:
        """From the widest buckets down, learn surfaces from the cracks that those found so far leave over."""
        width, buckets = self.top_width, [(0,) * len(self.origin)]
        while buckets and width >= SEED_WIDTH and self.patience:
            waiting = [bucket for bucket in buckets if self.patience and not self._explain(width, bucket)]
            width, buckets = width // 2, [child for bucket in waiting for child in halves(bucket)]

    def _explain(self, width: int, bucket: Point) -> bool:
        tile = Extent.bucket(self.origin, width, bucket).meet(self.field.extent)
        if not tile.voxels:
            return True
        if (found := self.field.cracks(self.field.window(tile))) is None:
            return False
        known, is_explained = self.within(width, bucket), True
        least = SEED_CRACKS * (len(self.origin) + 1)
        for pair, cracks in found.items():
            rest = cracks[cover(cracks, known, len(known))[1]] if known and len(cracks) >= least else cracks
            if len(rest) >= least:
                seed = fit_surface(rest, self.degrees, 0)
                is_explained &= seed is not None and self._follow(seed, pair, rest)
        if width == SEED_WIDTH and not is_explained:
            self.patience = max(self.patience - 1, 0)
        return is_explained

    def _follow(self, cut: Cut, pair: int, own: Cracks) -> bool:
        """Refit the surface on ever more of the cracks near it. False if it turns out to be two."""
        if _is_two_planes(cut, own):
            return False
        while True:
            low, high = bounds(own)
            window = Extent(tuple(map(int, low)), tuple(map(int, high + 1))).grown(int((high - low).max() + 1) // 2)
            cracks = (self.field.cracks(window.meet(self.field.extent), pair) or {}).get(pair, own)
            first, second = heights(cut, cracks)
            slopes = np.subtract(*heights(cut, own)) / np.abs(own[:, 0] - own[:, 1]).sum(axis=1)
            slope = np.sort(slopes)[round(STEEP_QUANTILE * (len(slopes) - 1))]
            near = cracks[(first > second) & (np.abs(first + second) < 2 * REACH * slope)]
            wider = fit_surface(near, [cut.surface.degree], int(STRAYS * len(near))) if len(near) else None
            explained = near[parted(wider, near)] if wider else own[:0]
            purity, gain = len(explained) / max(len(near), 1), len(explained) / len(own)
            if wider and gain > 1:
                cut, own = wider, explained
                if _is_two_planes(cut, own):
                    return False
            if gain < MIN_GAIN:
                self._record(cut, own)
                leads_on = purity >= MIN_PURITY and len(own) >= MIN_FACE * len(cut.surface.coefficients)
                self.patience = PATIENCE if leads_on else max(self.patience - 1, 0)
                return True

    def _record(self, cut: Cut, cracks: Cracks) -> None:
        """In each bucket whose window it runs through."""
        shape = (self.top_width // MIN_WIDTH,) * len(self.origin)
        middles = cracks.mean(axis=1) - self.origin + 1 / 2
        reached = (((middles + 2 * np.array(step) + 1) // MIN_WIDTH).astype(int) for step in orthants(len(shape)))
        keys = np.unique([np.ravel_multi_index(tuple(cells.T), shape, "clip") for cells in reached])
        buckets = set(zip(*(axis.tolist() for axis in np.unravel_index(keys, shape)), strict=True))
        for level in range(shape[0].bit_length()):
            for bucket in buckets:
                self.by_bucket[MIN_WIDTH << level, bucket].append(cut)
            buckets = {tuple(at // 2 for at in bucket) for bucket in buckets}


def halves(bucket: Point) -> Iterator[Point]:
    """The buckets of half the width that it holds, in reading order."""
    return (plus([2 * at + 1 for at in bucket], orthant) for orthant in orthants(len(bucket)))


def _is_two_planes(cut: Cut, cracks: Cracks) -> bool:
    """The matrix of such a quadric has rank 2. Its third eigenvalue measures how far it bends from them."""
    surface = cut.surface
    if surface.degree != 2:
        return False
    # A surface in its lowest terms may have a far smaller scale than its cracks, and then its constant drowns the rest.
    low, high = bounds(cracks[:, :1])
    scale = max(surface.scale, int((high - low).max() / 2).bit_length())
    matrix = np.zeros((surface.dimensions + 1,) * 2)
    for powers, value in zip(exponents(2, surface.dimensions), surface.coefficients, strict=True):
        row, column = (axis for axis, power in enumerate((*powers, 2 - sum(powers))) for _ in range(power))
        matrix[row, column] = value << (scale - surface.scale) * sum(powers)
    first, _, third, *_ = np.sort(np.abs(np.linalg.eigvalsh(matrix + matrix.T)))[::-1]
    return bool(third * 2**scale < MIN_SAG * first)
