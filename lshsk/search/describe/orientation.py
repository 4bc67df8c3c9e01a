"""A chord has no direction and no side, so a keypoint can be read in four ways: with u, v, both or neither negated.

An index holds one reading of each keypoint, chosen by the descriptor itself, so mirrored and turned copies agree on it.
"""

import numpy as np
from numpy.typing import NDArray

from lshsk.search.describe.descriptor import SIZE, describe
from lshsk.search.describe.edge_map import EdgeMap
from lshsk.search.records import Records

MIN_SLANTED = 0.22
"""A keypoint with less of its outline off the parallel of the chord's ends sees only bars, which are everywhere."""

_SIGNS = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1)])
_BUCKETS = np.arange(SIZE).reshape(4, 4, 4)
_ORDERS = np.array([_BUCKETS[::v, ::u, np.arange(4) * u * v].ravel() for u, v in _SIGNS])
_V, _U, _DIRECTION = np.indices(_BUCKETS.shape).reshape(3, SIZE)
_MOMENTS = np.array([2 * _U - 3, 2 * _V - 3, 5 * (_DIRECTION > 0)], np.int32)
_WHOLE = 5 * 255**2


def oriented(
    edge_map: EdgeMap, keypoints: Records, slack: float, wholes: int = 0
) -> tuple[NDArray[np.intp], Records, NDArray[np.int16]]:
    """The readings in which the outline's centroid has u, v > -slack: numbers, keypoints and descriptors.

    With no slack there is one for each keypoint that tells anything, as the first `wholes` of them always do.
    """
    descriptors = describe(edge_map.edges, edge_map.step, keypoints)
    moments = np.einsum("nk,mk->nm", np.square(descriptors, dtype=np.int32), _MOMENTS) / _WHOLE + 1e-9
    fitting = (moments[:, :1] * _SIGNS[:, 0] > -slack) & (moments[:, 1:2] * _SIGNS[:, 1] > -slack)
    fitting[wholes:] &= moments[wholes:, 2:] > MIN_SLANTED
    which, reading = np.nonzero(fitting)
    keypoints = keypoints.take(which)
    u, v = _SIGNS[reading].T
    keypoints["a"] *= u
    keypoints["b"] *= u
    keypoints["flip"] = u * v
    return which, keypoints, descriptors.take(which[:, None] * SIZE + _ORDERS[reading])
