"""Fewer paints than a picture has, or other ones."""

import numpy as np
from numpy.typing import NDArray

Paints = NDArray[np.float32]
"""(paints, channels), premultiplied."""


def reduce_paints(paints: Paints, areas: NDArray[np.float64], count: int) -> tuple[NDArray[np.intp], Paints]:
    """For each paint the one that it joins, and their colors. Ward's method: the cheapest two merge, again and again.

    A paint counts by the root of its area, so that a small bright detail outlasts the shades of a large ground.
    """
    colors, weights, owners = paints.copy(), np.sqrt(areas) + 1e-9, np.arange(len(paints))
    while len(alive := np.unique(owners)) > count:
        gaps = ((colors[alive, None] - colors[alive]) ** 2).sum(axis=2)
        costs = gaps / (1 / weights[alive, None] + 1 / weights[alive])
        np.fill_diagonal(costs, np.inf)
        one, other = alive[list(divmod(costs.argmin(), len(alive)))]
        owners[owners == other], weights[one] = one, weights[one] + weights[other]
        # The color is nearly that of the largest member, and so one that the picture has.
        members = owners == one
        colors[one] = np.average(paints[members], axis=0, weights=areas[members] ** 2 + 1e-9)
    return owners, colors


def match_paints(paints: Paints, palette: Paints) -> tuple[NDArray[np.intp], Paints]:
    """As `reduce_paints`, with each paint taking the nearest color of the palette."""
    nearest = ((paints[:, None] - palette) ** 2).sum(axis=2).argmin(axis=1)
    return (nearest[:, None] == nearest).argmax(axis=1), palette[nearest]
