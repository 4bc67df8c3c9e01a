# cython kernel
"""A chord has no direction and no side, so a keypoint can be read in four ways: with u, v, both or neither negated.

An index holds one reading of each keypoint, chosen by the descriptor itself, so mirrored and turned copies agree on it.
"""

import numpy as np
from cython import address, cfunc, declare, nogil
from cython.cimports.lshsk.core.types import Floats2D, Index, Ints2D, Real
from cython.cimports.lshsk.search.types import LevelPtr, Levels2D, Pose, Poses
from numpy.typing import NDArray

from lshsk.search.describe import descriptor
from lshsk.search.describe.edge_map import EdgeMap
from lshsk.search.records import POSE, Records

MIN_SLANTED = declare(Real, 0.22)
"""A keypoint with less of its outline off the parallel of the chord's ends sees only bars, which are everywhere."""

SIZE = declare(Index, descriptor.SIZE)
_BUCKETS = np.arange(SIZE, dtype=np.int32).reshape(4, 4, 4)
_V, _U, _DIRECTION = np.indices(_BUCKETS.shape).reshape(3, SIZE)
ORDERS = declare(Ints2D, np.array([_BUCKETS[::v, ::u, np.arange(4) * u * v].ravel() for v in (1, -1) for u in (1, -1)]))
"""Of the buckets, in each reading."""
MOMENTS = declare(Ints2D, np.array([2 * _U - 3, 2 * _V - 3, 5 * (_DIRECTION > 0)], np.int32))
"""The buckets' weights for the centroid's u and v, and for the share that is slanted."""
WHOLE = declare(Real, 5 * 255**2)


@cfunc
@nogil
def moment(levels: LevelPtr, which: Index) -> Real:
    total: Index = 0
    for k in range(SIZE):
        total += levels[k] * levels[k] * MOMENTS[which, k]
    return total / WHOLE + 1e-9


def oriented(
    edge_map: EdgeMap, keypoints: Records, slack: Real, wholes: Index = 0
) -> tuple[int, Records, NDArray[np.float32]]:
    """The readings in which the outline's centroid has u, v > -slack, as keypoints and descriptors.

    With no slack there is one for each keypoint that tells anything. The first `wholes` always do, and the number of
    their readings comes first.
    """
    plain: Levels2D = descriptor.describe(edge_map.edges, edge_map.step, keypoints)
    given: Poses = keypoints
    readings, descriptors = np.empty(4 * len(keypoints), POSE), np.empty((4 * len(keypoints), SIZE), np.float32)
    poses: Poses = readings
    levels: Floats2D = descriptors
    count: Index = 0
    of_wholes: Index = 0
    for i in range(given.shape[0]):
        own, pose = address(plain[i, 0]), given[i]
        if i >= wholes and moment(own, 2) <= MIN_SLANTED:
            continue
        across, down = moment(own, 0), moment(own, 1)
        for reading in range(4):
            u, v = -1.0 if reading & 1 else 1.0, -1.0 if reading & 2 else 1.0
            if min(across * u, down * v) > -slack:
                poses[count] = Pose(pose.a * u, pose.b * u, pose.x, pose.y, u * v)
                for k in range(SIZE):
                    levels[count, k] = own[ORDERS[reading, k]]
                count, of_wholes = count + 1, of_wholes + (i < wholes)
    return of_wholes, readings[:count], descriptors[:count]
