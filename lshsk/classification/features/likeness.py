"""How far a drawing is from each of some others, in the pose that suits each best and bent a little to fit."""

import numpy as np

from lshsk.classification.features.dictionary import Matrix
from lshsk.classification.features.directions import SHAPE, TILTS, in_all_poses
from lshsk.classification.features.elastic import elastic_distances

IS_SQUARE = np.repeat(abs(TILTS) < np.radians(20), 8)
"""The poses that are within a tilt of a quarter turn or a flip."""
IS_UPRIGHT = IS_SQUARE & (np.arange(len(IS_SQUARE)) % 8 == 0)
TILT_TOLL, SLANT_TOLL = 1.04, 1.15
"""Distances are multiplied by these for a slight tilt, and for a turn that is far from any quarter turn."""
POSE_TOLLS = np.where(IS_SQUARE, np.repeat(np.where(TILTS, TILT_TOLL, 1), 8), SLANT_TOLL).astype(np.float32)
MIN_TOLLED = 0.02
"""A toll is also paid on this much, so that an exact copy in another pose pays something."""
NEAREST = 24
TRIES = 2
"""The NEAREST examples are compared elastically, each in this many poses."""


def distances(maps: Matrix, examples: Matrix, tolls: Matrix) -> Matrix:
    """From one drawing's tilted maps to each example's upright map, times that example's toll if it must be turned."""
    if tolls.shape != (len(examples),):  # Else one example would be broadcast, and the kernel would read past it.
        raise ValueError("each example needs its toll")
    posed = in_all_poses(maps).reshape(-1, *SHAPE)
    factors = POSE_TOLLS * np.where(IS_UPRIGHT, 1, tolls[:, None])
    rigid = _tolled(_squared_distances(examples, posed), factors)
    found = rigid.min(axis=1)
    nearest = np.argsort(found)[:NEAREST]
    rows, poses = nearest.repeat(TRIES), np.argsort(rigid[nearest], axis=1)[:, :TRIES].ravel()
    gaps = elastic_distances(posed, examples, np.stack([poses, rows], axis=1, dtype=np.int32))
    bent = _tolled(gaps, factors[rows, poses]).reshape(-1, TRIES).min(axis=1)
    # The rest are taken to gain as much from bending as the nearest did.
    found *= bent.sum() / (found[nearest].sum() + 1e-9)
    found[nearest] = bent
    return np.asarray(found)


def rigid_distances(maps: Matrix, examples: Matrix) -> Matrix:
    """(examples, poses), with no bending and no toll."""
    return _squared_distances(examples, in_all_poses(maps).reshape(-1, *SHAPE))


def _tolled(gaps: Matrix, factors: Matrix) -> Matrix:
    return np.asarray((gaps + MIN_TOLLED) * factors - MIN_TOLLED)


def _squared_distances(ones: Matrix, others: Matrix) -> Matrix:
    rows, columns = (maps.reshape(len(maps), -1) for maps in (ones, others))
    return np.asarray((np.vecdot(rows, rows)[:, None] + np.vecdot(columns, columns) - 2 * (rows @ columns.T)).clip(0))
