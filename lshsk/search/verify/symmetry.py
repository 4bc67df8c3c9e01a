# cython kernel
"""A symmetric shape fits a place in several poses. The one to report is the plainest."""

import numpy as np
from cython import address, cfunc, declare, nogil
from cython.cimports.libc.math import M_PI, atan2, cos, fabs, sin
from cython.cimports.lshsk.core.types import Bytes, Flag, Index, Real
from cython.cimports.lshsk.search.poses import compose, invert, scale_of
from cython.cimports.lshsk.search.types import Candidates, Pose
from cython.cimports.lshsk.search.verify.template import Template, facing_of
from numpy.typing import NDArray

DEGREE = declare(Real, M_PI / 180)
WITNESSES = declare(Index, 48)


def simplify(candidates: Candidates, template: Template) -> NDArray[np.bool_]:
    """Where the query's symmetry allows, take away a pose's mirror, then as much of its turn as can go.

    Returns which candidates changed. They are only good to a degree, and the symmetry may be only near.
    """
    changed = np.zeros(candidates.shape[0], bool)
    out: Bytes = changed.view(np.uint8)
    with nogil:
        for i in range(candidates.shape[0]):
            pose = candidates[i].pose
            candidates[i].pose = plainest(pose, template)
            out[i] = candidates[i].pose.b != pose.b or candidates[i].pose.flip != pose.flip
    return changed


@cfunc
@nogil
def plainest(pose: Pose, template: Template) -> Pose:
    back, scale, turn = invert(pose), scale_of(pose), fabs(atan2(pose.flip * pose.b, pose.flip * pose.a))
    for mirrors in range(1 if pose.flip > 0 else 2):
        flip: Real = 1 - 2 * mirrors
        for step in range(361):
            angle = (step + 1) // 2 * (DEGREE if step % 2 else -DEGREE)
            if flip == pose.flip and fabs(angle) > turn - (3 if step else 0.1) * DEGREE:
                break
            other = Pose(flip * scale * cos(angle), flip * scale * sin(angle), pose.x, pose.y, flip)
            if is_symmetry(compose(back, other), template):
                return other
    return pose


@cfunc
@nogil
def is_symmetry(motion: Pose, template: Template) -> Flag:
    """Whether the motion, about the query's centroid, lays its outline on itself."""
    slack = 0.6 * DEGREE * template.radius + template.tolerance(0, 0)
    count = template.edges.items.shape[0]
    misses: Index = 0
    for i in range(WITNESSES):
        edge = address(template.edges.items[i * 29 % WITNESSES * count // WITNESSES])
        moved = compose(motion, Pose(edge.nx, edge.ny, edge.x, edge.y, 1))
        nearest = template.lookup(moved.x, moved.y, facing_of(moved.a, moved.b))
        own = address(template.edges.items[max(nearest, 0)])
        if nearest < 0 or fabs((moved.x - own.x) * own.nx + (moved.y - own.y) * own.ny) > slack:
            misses += 1
            if misses > 2:
                return False
    return True
