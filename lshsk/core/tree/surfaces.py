"""Fitting one surface to cracks, and choosing among surfaces that are known."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from lshsk.core.polynomials import exponents
from lshsk.core.tree.cracks import LABELS
from lshsk.core.tree.hinge import separate
from lshsk.core.tree.nodes import Cut, Surface

Cracks = NDArray[np.float64]
"""(cracks, 2, dimensions): a point on each side of a boundary, the one in the higher label first."""
MIN_SLOPE = 0.25
"""Of a polynomial along its surface, over the mean."""
CRACKS_A_TERM = 4
"""With fewer, a polynomial above a plane would follow the staircase of the voxels and not the shape."""


def fit_surface(cracks: Cracks, degrees: Iterable[int], max_errors: int) -> Cut | None:
    """The surface of lowest degree that parts the cracks, with its origin in their middle."""
    dimensions, (low, high) = cracks.shape[2], bounds(cracks)
    middle = np.floor((low + high) / 2)
    scale = int((high - middle).max()).bit_length()
    ends = (cracks - middle) / 2**scale
    for degree in degrees:
        if degree > 1 and len(cracks) < CRACKS_A_TERM * len(exponents(degree, dimensions)):
            break
        if found := separate(ends, degree, max_errors):
            return Cut(tuple(map(int, middle)), _lowest_terms(found[0], degree, dimensions, scale))
    return None


def bounds(cracks: Cracks) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    axes = np.ascontiguousarray(cracks.reshape(-1, cracks.shape[2]).T)  # Numpy is slow to reduce down short rows.
    return axes.min(axis=1), axes.max(axis=1)


def _lowest_terms(coefficients: list[int], degree: int, dimensions: int, scale: int) -> Surface:
    """The same surface in its smallest numbers, so that an upright edge is one entry whatever its length."""
    orders = [sum(powers) for powers in exponents(degree, dimensions)]
    while scale and not any(value % 2**order for value, order in zip(coefficients, orders, strict=True)):
        coefficients, scale = [value >> order for value, order in zip(coefficients, orders, strict=True)], scale - 1
    divisor = math.gcd(*coefficients) or 1
    return Surface(dimensions, scale, tuple(value // divisor for value in coefficients))


def _is_pinched(cut: Cut, cracks: Cracks) -> bool:
    """Where a polynomial imitates a corner, its slope fades, and a second sheet of the surface lies close by."""
    if cut.surface.degree == 1:
        return False
    slopes = cut.polynomial().at((cracks[:, 0] + cracks[:, 1]) / 2, True)
    return bool(slopes.min() < MIN_SLOPE * slopes.mean())


def heights(cut: Cut, cracks: Cracks) -> NDArray[np.float64]:
    """(2, cracks): the polynomial at both ends."""
    return cut.polynomial().at(cracks).T


def parted(cut: Cut, cracks: Cracks) -> NDArray[np.bool_]:
    is_above = heights(cut, cracks) > 0
    return np.asarray(is_above[0] != is_above[1])


def cover(cracks: Cracks, known: Sequence[Cut], max_cuts: int) -> tuple[list[Cut], NDArray[np.bool_]]:
    """A few of the known surfaces that part the most cracks between them, and which cracks they leave."""
    chosen: list[Cut] = []
    left, count = np.ones(len(cracks), bool), np.count_nonzero
    waiting = [(cut, mask, total) for cut in known if (total := count(mask := parted(cut, cracks)))]
    while waiting and len(chosen) < max_cuts:
        gains = [count(mask & left) for _, mask, _ in waiting]
        # One that mostly repeats those chosen would leave slivers between them.
        gains = [gain * (2 * gain > total) for gain, (*_, total) in zip(gains, waiting, strict=True)]
        if not max(gains):
            break
        cut, mask, _ = waiting.pop(gains.index(max(gains)))
        chosen.append(cut)
        left[mask] = False
    return chosen, left


def fit_boundaries(by_pair: Mapping[int, Cracks], degree: int, max_errors: int) -> list[Cut] | None:
    """A surface for each pair of labels, but a single one where a label's boundary runs on past a junction."""
    fitted: list[tuple[Cut, tuple[int, int], Cracks]] = []
    for pair, cracks in sorted(by_pair.items(), key=lambda item: -len(item[1])):
        higher, lower = labels = divmod(pair, LABELS)
        for place, (cut, others, before) in enumerate(fitted):
            if higher in others or lower in others:
                is_alike = higher == others[0] or lower == others[1]
                both = np.concatenate([before, cracks if is_alike else cracks[:, ::-1]])
                if joined := fit_surface(both, [cut.surface.degree], max_errors):
                    fitted[place] = joined, others, both
                    break
        else:
            if not (own := fit_surface(cracks, range(1, degree + 1), max_errors)) or _is_pinched(own, cracks):
                return None
            fitted.append((own, labels, cracks))
    return [cut for cut, _, _ in fitted]
