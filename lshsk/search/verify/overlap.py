# cython kernel
"""Where an image lies over the query, and how large that place is. All lengths are in the query's pixels.

Either may hold more besides, so everything that verification does is local to their overlap and scaled by it.

    window, center, radius   the box that both outlines' boxes share
    unit                     what tolerances are shares of: the radius, or less where outlines lie as close as in text
    pixel                    of the coarser image
    scale                    of the image's pixel
    length                   of the *part*, which is the shorter outline. The other is the *whole*.
"""

from cython import cfunc, declare, nogil
from cython.cimports.libc.math import fabs, hypot, sqrt
from cython.cimports.lshsk.core.geometry.curves import Point
from cython.cimports.lshsk.core.geometry.projective import Transform, bounds_under, determinant, intersection
from cython.cimports.lshsk.core.types import Flag, Index, Real
from cython.cimports.lshsk.search.describe.sampling import Sampler, Summary
from cython.cimports.lshsk.search.verify.overlap import Overlap

GAPS_A_UNIT = declare(Real, 16)
"""An intricate icon's radius is about this many times the distance between its outlines."""


@cfunc
@nogil
def gap_of(own: Summary) -> Real:
    """The usual distance between outlines."""
    return (own.bounds.right - own.bounds.left) * (own.bounds.bottom - own.bounds.top) / own.length


@cfunc
@nogil
def overlap_of(query: Sampler, images: Sampler, image: Index, transform: Transform) -> Overlap:
    """`transform` is affine. The radius is 0 if they do not overlap."""
    ours, theirs, scale = query.summaries[0], images.summaries[image], sqrt(fabs(determinant(transform)))
    window = intersection(ours.bounds, bounds_under(transform, theirs.bounds))
    width, height = window.right - window.left, window.bottom - window.top
    diagonal = scale * hypot(theirs.bounds.right - theirs.bounds.left, theirs.bounds.bottom - theirs.bounds.top)
    radius = min(hypot(width, height), diagonal) / 2 if width > 0 and height > 0 else 0
    query_is_part: Flag = ours.length < scale * theirs.length
    return Overlap(
        window,
        Point(window.left + width / 2, window.top + height / 2),
        radius,
        min(radius, GAPS_A_UNIT * (gap_of(ours) if query_is_part else scale * gap_of(theirs))),
        max(1.0, scale),
        scale,
        min(ours.length, scale * theirs.length),
        query_is_part,
    )
