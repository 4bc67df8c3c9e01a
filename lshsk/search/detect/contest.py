"""Give each place to the one mark that explains it best."""

import numpy as np
from numpy.typing import NDArray

from lshsk.search.detect.claims import Claims
from lshsk.search.detect.poses import Reals

OUTLINE_WORTH = 6
"""In log odds, for each factor of e in the outline explained: a valve beats the triangle that is half of it."""
WHOLE_WORTH = 25
"""Of the fit with nothing set aside: between two bubbles, the letters decide."""
LOOSE_WORTH, UNLIKE = 4, 0.4
"""Loose ink that is found counts this many times, unless it misses by so much: arrows make a diode a light."""
MAX_SHARED = 0.5
"""Of the smaller box. Two marks that share more are at one place..."""
MAX_NESTING = 25
"""...unless one has this many times the area: a room does not hide its chairs."""


def winners(claims: Claims, odds: Reals, bounds: Reals) -> NDArray[np.intp]:
    """`bounds` has each claim's left, top, right and bottom."""
    evidence = claims.evidence
    found_loose = evidence["loose_share"] * (1 - evidence["loose_missing"] / UNLIKE).clip(0, 1)
    outline = evidence["complexity"] * evidence["size"] * (1 + LOOSE_WORTH * found_loose)
    merits = odds + OUTLINE_WORTH * np.log(outline + 1) + WHOLE_WORTH * evidence["whole_fit"]
    starts, ends = bounds[:, :2], bounds[:, 2:]
    areas, is_free, kept = (ends - starts).prod(axis=1), np.ones(len(odds), bool), []
    for i in np.argsort(-merits, kind="stable").tolist():
        if is_free[i]:
            kept.append(i)
            shared = (np.minimum(ends, ends[i]) - np.maximum(starts, starts[i])).clip(0).prod(axis=1)
            smaller = np.minimum(areas, areas[i])
            is_free &= (shared < MAX_SHARED * smaller) | (np.maximum(areas, areas[i]) > MAX_NESTING * smaller)
    return np.array(kept, np.intp)
