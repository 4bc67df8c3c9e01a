"""The order in which regions are painted, and the loops that each needs in that order."""

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import Lists
from lshsk.core.sketch.faces import Faces
from lshsk.core.sketch.linking import Numbers
from lshsk.core.sketch.model import Shading, Sketch
from lshsk.files.writers.traps import trapped_sides

Flags = NDArray[np.bool]


def opacities(sketch: Sketch) -> tuple[Flags, Flags]:
    """Which paints are opaque all over, and which are clear all over."""
    alphas = sketch.colors[:, 3].astype(float)
    swings = np.zeros(len(alphas))
    if sketch.channels % 2 == 0:
        for paint, shading in sketch.shadings.items():
            swings[paint] = _alpha_swing(shading)
    return alphas - swings > 254, alphas + swings < 1


def stacked(faces: Faces, is_opaque: Flags, is_shown: Flags, trap_depth: float) -> tuple[Numbers, Lists]:
    """The paints and curves of the regions to paint, in order: translucent ones first, and larger before smaller.

    A region goes on under opaque ones that fill a hole in it, and a little way under those beside it.
    """
    regions = np.flatnonzero(is_shown[faces.paints])
    regions = regions[is_opaque[faces.paints[regions]].argsort(kind="stable")]
    # The last rank is that of the outside.
    ranks = np.full(len(faces.paints) + 1, -1)
    ranks[regions] = np.where(is_opaque[faces.paints[regions]], np.arange(len(regions)), -1)
    loops = faces.loops_of(regions, _see_through(faces, ranks[:-1] < 0)[faces.webs])
    sides = faces.loops.take(loops.values).values
    hidden = sides[ranks[faces.side_neighbors[sides]] > ranks[faces.side_regions[sides]]]
    return faces.paints[regions], faces.outlines(
        loops, trapped_sides(faces, hidden, trap_depth) if trap_depth else None
    )


def side_by_side(faces: Faces, is_shown: Flags) -> tuple[Numbers, Lists]:
    """The same for regions that keep all their holes and overlap nowhere, paint by paint."""
    regions = np.flatnonzero(is_shown[faces.paints])
    regions = regions[faces.paints[regions].argsort(kind="stable")]
    return faces.paints[regions], faces.outlines(faces.loops_of(regions))


def _see_through(faces: Faces, is_open: Flags) -> Flags:
    """For each web, whether a region that hides nothing lies anywhere within it."""
    webs, found = faces.webs, np.zeros(len(faces.webs), bool)
    is_hole = (faces.loop_areas < 0) & (faces.loop_regions >= 0)
    # A web lies in a hole of one region, whose own outer loop is in the next web out.
    around = np.arange(len(webs))
    around[webs[is_hole]] = webs[faces.outers[faces.loop_regions[is_hole]]]
    fresh = webs[faces.outers[is_open]]
    while len(fresh := fresh[~found[fresh]]):
        found[fresh] = True
        fresh = around[fresh]
    return found


def _alpha_swing(shading: Shading) -> float:
    return float(abs(shading.coefficients[:, -1]).sum()) + max(map(_alpha_swing, shading.details), default=0)
