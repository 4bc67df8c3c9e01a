"""Artwork that only grazes the frame, as a trimmed logo does, keeps its edge there. What the frame cuts has none."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.run_lengths import runs
from lshsk.core.trace.labeling import Labeling

MIN_LACK = 0.02
"""A grazed pixel lacks this share of its paint, and twice what the pixel behind it does."""
MIN_GRAZE = 2
"""In pixels along the frame. Fewer in a row are a cut."""

Lacks = Callable[[NDArray[Any], NDArray[Any]], NDArray[Any]]


def ground_beyond(corners: list[int], are_clear: list[bool]) -> int:
    """The paint that may go on beyond the frame: what is clear in any corner, or else that of three; -1 for none."""
    if any(are_clear):
        return corners[are_clear.index(True)]
    return next((paint for paint in corners if corners.count(paint) >= 3), -1)


def free_grazed_edges(labeling: Labeling, ground: int, lacks: Lacks, zoom: int) -> None:
    """`lacks(rows, columns)` gives the ground's share at those labels, of which a pixel has `zoom` a side."""
    is_ground, min_length = labeling.rim() == ground, zoom * MIN_GRAZE
    if ground < 0 or is_ground.all() or min(labeling.width, labeling.height) < 2 * min_length:
        return
    (rows, columns), behind = (_rim_places(labeling.width, labeling.height, depth) for depth in (0, zoom))
    is_partial = lacks(rows, columns) > MIN_LACK + 2 * lacks(*behind)
    lengths = runs(is_partial)[1]
    kinds, lengths = runs(np.where(is_partial & np.repeat(lengths >= min_length, lengths), 1, 2 * is_ground))
    grazed = lengths * (kinds == 1)
    if not grazed.any():
        return
    # A curve's very tip fills its pixels.
    before, after = np.roll(grazed, 1), np.roll(grazed, -1)
    is_tip = (kinds == 0) & (before > 0) & (after > 0) & (lengths <= before + after)
    is_free = is_ground | np.repeat((grazed > 0) | is_tip, lengths)
    labeling.let_ground_pass(ground, rows[is_free], columns[is_free])


def _rim_places(width: int, height: int, depth: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The rows and columns of `Labeling.rim`, so far in from the frame."""
    xs, ys = np.arange(width), np.arange(height)
    rows = [np.full(width, depth), ys, np.full(width, height - 1 - depth), ys[::-1]]
    columns = [xs, np.full(height, width - 1 - depth), xs[::-1], np.full(height, depth)]
    return np.concatenate(rows), np.concatenate(columns)
