"""Groups of drawings that are alike without being the same: one symbol as several people draw it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.discovery.clusters import OUTLIER
from lshsk.classification.features.dictionary import Matrix
from lshsk.classification.features.directions import SHAPE
from lshsk.classification.features.likeness import distances

MAX_DRAWINGS = 1_000
MIN_MEMBERS = 3
LIMIT_RANGE = 0.1, 0.26
LIMIT_RATIO = 4
"""Groups join up to this many times the median gap to the nearest drawing, so that a set of copies stays in pieces."""


@dataclass(frozen=True, eq=False)
class Kin:
    drawings: Matrix
    """Upright direction maps."""
    owners: NDArray[np.intp]
    """Each one's group."""
    limit: float
    """The most that a member's mean distance to its group may be."""

    def nearest(self, maps: Matrix) -> tuple[int, float]:
        """The group of a drawing or OUTLIER, and its mean distance as a share of the limit."""
        if not len(self.owners) or not maps.any():
            return OUTLIER, np.inf
        groups, owners = np.unique(self.owners, return_inverse=True)
        gaps = np.bincount(owners, _in_any_pose(maps, self.drawings)) / np.bincount(owners) / self.limit
        return int(groups[gaps.argmin()]) if gaps.min() <= 1 else OUTLIER, float(gaps.min())


def find_kin(maps: Sequence[Matrix], regions: NDArray[np.intp]) -> tuple[NDArray[np.intp], Matrix, Kin]:
    """Each drawing's group or OUTLIER, by average linkage, and its gap to the nearest other as a share of the limit.

    The members of one of `regions` stay together.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    drawings = np.array([tilted[0] for tilted in maps], np.float16).astype(np.float32).reshape(-1, *SHAPE)
    if len(maps) < 2:
        return regions, np.zeros(len(maps), np.float32), Kin(drawings[:0], regions[:0], LIMIT_RANGE[0])
    between = np.array([_in_any_pose(tilted, drawings) for tilted in maps])
    between = np.minimum(between, between.T)
    np.fill_diagonal(between, np.inf)
    gaps = between.min(axis=1)
    limit = float(np.clip(LIMIT_RATIO * np.median(gaps), *LIMIT_RANGE))
    between[(regions[:, None] == regions) & (regions != OUTLIER)] = 0
    groups = fcluster(linkage(between[np.triu_indices(len(maps), 1)], "average"), limit, "distance").astype(np.intp) - 1
    is_kept = (np.bincount(groups)[groups] >= MIN_MEMBERS) | (regions != OUTLIER)
    return np.where(is_kept, groups, OUTLIER), gaps / limit, Kin(drawings[is_kept], groups[is_kept], limit)


def _in_any_pose(maps: Matrix, drawings: Matrix) -> Matrix:
    return distances(maps, drawings, np.ones(len(drawings), np.float32))
