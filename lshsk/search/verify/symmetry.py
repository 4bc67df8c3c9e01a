# cython kernel
"""A symmetric shape fits a place in several poses. The one to report is the plainest."""

from cython import address, cfunc, declare, nogil
from cython.cimports.libc.math import M_PI, cos, fabs, hypot, sin
from cython.cimports.lshsk.core.geometry.curves import Point
from cython.cimports.lshsk.core.geometry.projective import Transform, affine, determinant, inverse, product, turn_of
from cython.cimports.lshsk.core.types import Flag, Index, Real
from cython.cimports.lshsk.search.verify.align import SHEAR, STRETCH, Aligner

STEPS = declare(Index, 60)
"""In a whole turn."""
SLACK = declare(Real, 0.08)
"""In radii: enough for half a step, and for a center that is taken from a few points."""
MAX_MISSES = declare(Real, 0.08)


@cfunc
@nogil
def plainest(aligner: Aligner, transform: Transform) -> Transform:
    """Where the match's symmetry allows, take away the mirror, then as much of the turn as can go.

    The aligner has been loaded with `transform`. The result is rough, and the symmetry may be only near.
    """
    base, stretch, shear = aligner.base, aligner.start.terms[STRETCH], aligner.start.terms[SHEAR]
    deformation = affine(1 + stretch, shear, 0, shear, 1 - stretch, 0)
    center = keep_matched(aligner, deformation)
    flip: Real = 1 if determinant(base) > 0 else -1
    turn = turn_of(base)
    a, b = base.m[0][0] / hypot(base.m[0][0], base.m[1][0]), base.m[1][0] / hypot(base.m[0][0], base.m[1][0])
    upright = inverse(affine(a, -flip * b, center.x, b, flip * a, center.y))
    for mirrors in range(1 if flip > 0 else 2):
        sign: Real = 1 - 2 * mirrors
        for step in range(STEPS):
            angle = (step + 1) // 2 * (1 if step % 2 else -1) * 2 * M_PI / STEPS
            if sign == flip and fabs(angle) > turn - (4 if step else SLACK) * M_PI / STEPS:
                break
            turned = affine(sign * cos(angle), -sin(angle), center.x, sign * sin(angle), cos(angle), center.y)
            motion = product(turned, upright)
            if is_symmetry(aligner, product(deformation, motion)):
                return product(transform, product(inverse(base), product(motion, base)))
    return transform


@cfunc
@nogil
def keep_matched(aligner: Aligner, motion: Transform) -> Point:
    """Drop the points that have no partner, and return the centroid of the rest."""
    count, aligner.count = aligner.count, 0
    x: Real = 0
    y: Real = 0
    total: Real = 1e-12
    for i in range(count):
        edge = aligner.images.items[i]
        if (
            aligner.partner(
                address(motion), address(edge), address(aligner.start), SLACK * aligner.overlap.unit / 2
            ).edge
            >= 0
        ):
            aligner.images.items[aligner.count] = edge
            aligner.count += 1
            x, y, total = x + edge.weight * edge.x, y + edge.weight * edge.y, total + edge.weight
    return Point(x / total, y / total)


@cfunc
@nogil
def is_symmetry(aligner: Aligner, motion: Transform) -> Flag:
    misses: Index = 0
    for i in range(aligner.count):
        edge = address(aligner.images.items[i * 7919 % aligner.count])  # Far apart, so that misses come early.
        misses += aligner.partner(address(motion), edge, address(aligner.start), SLACK * aligner.overlap.unit).edge < 0
        if misses > 1 + MAX_MISSES * i:
            return False
    return True
