"""The linear map from a simple sketch back to a polynomial image's coefficients (Lemma B.14)."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from lshsk.core.polynomials import monomials, pixel_centers
from lshsk.core.simple import solve
from lshsk.core.simple.averaging import Averaging
from lshsk.core.simple.fit import piece_totals
from lshsk.core.simple.pieces import partition
from lshsk.core.simple.sketch import Layout, SimpleSketch
from lshsk.errors import InputError

MAX_DEGREE = 8
FINE_SIDE, COARSE_SIDE, MANY_BUCKETS = 512, 128, 2048
"""A larger image takes the map of a smaller grid. Many buckets fit a polynomial almost exactly on any grid."""


@lru_cache(maxsize=4)
def coefficient_map(layout: Layout, size: tuple[int, int], degree: int = 3) -> NDArray[np.float64]:
    """R, (terms, buckets), such that R z = θ whenever z is the sketch of the polynomial image G θ.

    Sketching is a linear map S, and so is rebuilding, Aᵀ. R = (Gᵀ Aᵀ S G)⁻¹ Gᵀ Aᵀ takes the rebuilt image's moments
    and undoes what sketching did to them. That also holds up when z was fitted on a sample of the pixels.
    """
    if not 0 <= degree <= MAX_DEGREE:
        raise InputError(f"the degree must be from 0 to {MAX_DEGREE}, not {degree}")
    width, height = (min(side, COARSE_SIDE if layout.buckets > MANY_BUCKETS else FINE_SIDE) for side in size)
    pieces = partition(layout, (width, height))
    us, vs = pixel_centers(width), pixel_centers(height)[:, None]
    counts, sums = piece_totals(pieces, lambda rows: monomials(us, vs[rows], degree))
    averaging = Averaging(pieces.buckets, layout.buckets)
    moments = averaging.spread(sums).T
    matrix: NDArray[np.float64] = np.linalg.pinv(moments @ solve.ridge(averaging, counts, sums), 1e-12) @ moments
    matrix.setflags(write=False)
    return matrix


def coefficients(sketch: SimpleSketch, degree: int = 3) -> NDArray[np.float64]:
    """(terms, channels) on 1, u, v, u², uv, v², ..., where u and v run from -1 to 1 across the image, and white is 1.

    For an image that is no such polynomial, this is close to the one that fits it best.
    """
    return np.asarray(coefficient_map(sketch.layout, sketch.size, degree) @ sketch.values, float)
