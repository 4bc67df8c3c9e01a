"""What lies between a block's voxels, where there is no polynomial to ask.

A label's boundary is the smoothest that leaves every voxel on its own side. The voxels vote through a Gaussian, and
those that would be outvoted are given more weight until they are not: a kernel machine with the hinge loss.
"""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import premultiply, straighten
from lshsk.core.tree.boxes import Axes, Extent, around

Weights = NDArray[np.float32]
REACH = 6
BLUR = 2.2
"""The Gaussian's sigma, and how many voxels of it are kept."""
LEAD = 0.028
"""The margin by which a voxel's own label should win there."""
ROUNDS = 22
MOMENTUM = 0.85
CUBIC = -0.5
"""Keys's constant, for Catmull-Rom interpolation between a picture's pixels."""


def smooth_labels(window: NDArray[Any], axes: Axes) -> NDArray[Any]:
    """The labels of the window at a grid of points, which lie REACH or more inside it unless the image ends."""
    labels = window[..., 0]
    seen = Extent(tuple(max(int(along[0]), 0) for along in axes), tuple(int(along[-1]) + 2 for along in axes))
    first, *others = np.unique(labels[seen.slices]).tolist()
    winner = np.full([len(along) for along in axes], first, labels.dtype)
    if len(others) == 1 and np.isin(labels, [first, *others]).all():
        winner[_lead(labels != first, axes) > 0] = others[0]
    elif others:
        best = np.full(winner.shape, -np.inf, np.float32)
        for label in first, *others:
            box = around(mask := labels == label).grown(REACH).meet(Extent.of(labels.shape))
            near = tuple(slice(*np.searchsorted(along + 1 / 2, span)) for along, *span in zip(axes, *box, strict=True))
            lead = _lead(
                mask[box.slices], [along[span] - at for along, span, at in zip(axes, near, box.start, strict=True)]
            )
            np.copyto(winner[near], label, where=lead > best[near])
            np.maximum(best[near], lead, out=best[near])
    return winner[..., None]


def smooth_levels(window: NDArray[Any], axes: Axes) -> NDArray[Any]:
    weights = _weights(axes, window.shape[:-1], _cubic)
    return straighten(np.moveaxis(_resample(premultiply(window), weights), 0, -1).clip(0, 255))


def _lead(mask: NDArray[np.bool_], axes: Axes) -> Weights:
    """Above 0 inside the mask."""
    side, blur = mask * np.float32(2) - 1, [_own_blur(count) for count in mask.shape]
    rim = _rim(mask)
    # Each step is shared among the voxels that take one, so that together they never overshoot.
    step = rim / np.maximum(_resample(rim, blur), np.finfo(np.float32).eps)
    extra = ahead = np.zeros_like(side)
    for _ in range(ROUNDS):
        better = np.maximum(ahead + step * (LEAD - side * _resample(side * (1 + ahead), blur)), 0)
        extra, ahead = better, better + MOMENTUM * (better - extra)
    votes = side * (1 + extra)
    lead = _resample(votes, _weights(axes, mask.shape, _gaussian))
    # A speck or a thread is too fine for the Gaussian, and is put back by linear interpolation.
    if (lost := (own := side * _resample(votes, blur)) <= 0).any():
        lead += _resample(side * lost * (LEAD - 2 * own), _weights(axes, mask.shape, _hat))
    return lead


def _rim(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The voxels on either side of the boundary."""
    rim = np.zeros_like(mask)
    for axis in range(mask.ndim):
        turned, marks = mask.swapaxes(0, axis), rim.swapaxes(0, axis)
        differs = turned[1:] != turned[:-1]
        marks[1:] |= differs
        marks[:-1] |= differs
    return rim


def _resample(array: NDArray[Any], weights: Sequence[Weights]) -> Weights:
    """Each leading axis through its matrix. Any further axis comes out first."""
    flat = reduce(lambda done, one: done.reshape(one.shape[1], -1).T @ one.T, weights, np.asarray(array, np.float32))
    return flat.reshape(*array.shape[len(weights) :], *map(len, weights))


def _weights(axes: Axes, shape: Sequence[int], kernel: Callable[[Any], Any]) -> list[Weights]:
    """For each axis, (points, voxels), with rows that add up to 1."""
    rows = (kernel(np.abs(along[:, None] - np.arange(count))) for along, count in zip(axes, shape, strict=True))
    return [(weights / weights.sum(axis=1, keepdims=True)).astype(np.float32) for weights in rows]


@cache
def _own_blur(count: int) -> Weights:
    return _weights([np.arange(count, dtype=float)], [count], _gaussian)[0]


def _gaussian(gap: Any) -> Any:
    """Lowered so that it ends at zero, without a step."""
    return np.maximum(np.exp(-np.square(gap / BLUR) / 2) - np.exp(-np.square((REACH + 1) / BLUR) / 2), 0)


def _hat(gap: Any) -> Any:
    return np.maximum(1 - gap, 0)


def _cubic(gap: Any) -> Any:
    near, far = ((CUBIC + 2) * gap - CUBIC - 3) * gap**2 + 1, CUBIC * (gap - 1) * (gap - 2) ** 2
    return np.where(gap <= 1, near, far * (gap < 2))
