# cython kernel
"""Turn a chain's cracks into points: points on the true edge, read to a fraction of a pixel from the blended colors."""

from typing import Any

import numpy as np
from cython import address, cast, cfunc, declare, inline, nogil
from cython.cimports.libc.math import sqrtf
from cython.cimports.lshsk.core.trace.canvas import Canvas
from cython.cimports.lshsk.core.trace.chains import (
    ChainPtr,
    Chains,
    Crack,
    CrackPtr,
    Cracks,
    EdgePoint,
    EdgePointPtr,
    EdgePoints,
    pixel_beside,
)
from cython.cimports.lshsk.core.trace.colors import Color, Mix, blend, gap_between, mix_of, squared_gap
from cython.cimports.lshsk.core.trace.labeling import CORE
from cython.cimports.lshsk.core.trace.partings import first_sides_part
from cython.cimports.lshsk.core.trace.seams import SeamPtr, find_seam, without_seam
from cython.cimports.lshsk.core.types import Flag, Index, Real, Single, Void
from numpy.typing import NDArray

EDGE_POINT = np.dtype([(name, "f8") for name in ("x", "y", "weight", "measured")] + [("axis", "i4"), ("corner", "i4")])

# Shares of a pixel: below the first it is not blended, and two that differ by less than the second are the same.
MIN_SHARE = declare(Real, 0.03)
SAME_SHARE = declare(Real, 0.04)
# What rounding may do to a share.
SHARE_FLOOR = declare(Real, 0.01)
# The least that is left of a pixel once the edges along its row are taken out, and the least that an edge climbs.
MIN_SPAN = declare(Real, 0.3)
MIN_CLIMB = declare(Real, 0.1)
# Shares of an edge's contrast: a pixel further from its blends has a third paint, which counts up to the second.
MAX_MISS = declare(Real, 0.28)
MAX_FOREIGN = declare(Real, 0.2)
# A ruled run has so many cracks, and so many times as many as the next. At the top of a circle that ratio is under 5.
MIN_RULED = declare(Index, 16)
RULED_RATIO = declare(Index, 6)


def measure(canvas: Canvas | None, chains: Chains, cracks: Cracks) -> NDArray[Any]:
    """EDGE_POINT records; with no canvas, the cracks' middles. The chains' `start` and `stop` are set."""
    table = np.empty(cracks.shape[0], EDGE_POINT)
    points: EdgePoints = table
    count: Index = 0
    with nogil:
        for i in range(chains.shape[0]):
            chain = address(chains[i])
            own = address(cracks[chain.first_crack])
            chain.start = count
            unread: Index = 0
            if canvas is not None:
                seam = find_seam(canvas, chain, own)
            for k in range(chain.cracks):
                place(address(points[count]), own[k], 0)
                if canvas is not None:
                    if not faces_edge(chain, own, k):
                        continue
                    unread = (
                        0 if measure_crack(canvas, chain, address(seam), own[k], address(points[count])) else unread + 1
                    )
                    # A crack that cannot be read is passed over, but a long stretch of them still shows the way.
                    if unread % 3:
                        continue
                if is_unblended(points[count]) and (count == chain.start or is_unblended(points[count - 1])):
                    points[count].corner = is_square_corner(chain, own, k)
                count += 1
            chain.stop = count
            if canvas is None:
                mark_ruled_runs(chain, own, address(points[chain.start]))
    return table[:count]


@cfunc
@inline
@nogil
def crack_at(chain: ChainPtr, cracks: CrackPtr, index: Index) -> Crack:
    if 0 <= index < chain.cracks:
        return cracks[index]
    return cracks[(index + 4 * chain.cracks) % chain.cracks if chain.closed else 0 if index < 0 else chain.cracks - 1]


@cfunc
@inline
@nogil
def is_unblended(point: EdgePoint) -> Flag:
    return point.measured == cast(Index, point.measured)


@cfunc
@nogil
def faces_edge(chain: ChainPtr, cracks: CrackPtr, index: Index) -> Flag:
    """Whether the crack runs within 45° of the edge. Only then do its two pixels hold all the blending."""
    along: Index = 0
    across: Index = 0
    crack = cracks[index]
    is_inside: Flag = 2 <= index < chain.cracks - 2
    for k in range(-2, 3):
        other = cracks[index + k] if is_inside else crack_at(chain, cracks, index + k)
        weight: Index = 1 if k == 2 or k == -2 else 2
        along += weight * (other.dx * crack.dx + other.dy * crack.dy)
        across += weight * (other.dx * crack.dy - other.dy * crack.dx)
    return chain.cracks <= 12 or along >= max(across, -across)


@cfunc
@nogil
def run_length(chain: ChainPtr, cracks: CrackPtr, index: Index, step: Index, most: Index) -> Index:
    """How many cracks, up to `most`, go the same way from `index` on."""
    first = crack_at(chain, cracks, index)
    length: Index = 1
    while length < most:
        other = crack_at(chain, cracks, index + step * length)
        if other.dx != first.dx or other.dy != first.dy:
            break
        length += 1
    return length


@cfunc
@nogil
def is_square_corner(chain: ChainPtr, cracks: CrackPtr, index: Index) -> Flag:
    """Whether a true corner comes before this crack: in the staircase of a smooth curve, no two long runs meet."""
    before, after = crack_at(chain, cracks, index - 1), cracks[index]
    if before.dx == after.dx and before.dy == after.dy:
        return False
    behind, ahead = run_length(chain, cracks, index - 1, -1, 2), run_length(chain, cracks, index, 1, 2)
    if min(behind, ahead) >= 2 or (chain.closed and chain.cracks <= 6):
        return True
    # The end of a line one pixel wide: a single crack between two long runs that go opposite ways.
    tip: Index = index - 1 if behind == 1 else index
    one, other = crack_at(chain, cracks, tip - 1), crack_at(chain, cracks, tip + 1)
    if one.dx != -other.dx or one.dy != -other.dy:
        return False
    return min(run_length(chain, cracks, tip - 1, -1, 2), run_length(chain, cracks, tip + 1, 1, 2)) >= 2


@cfunc
@nogil
def mark_ruled_runs(chain: ChainPtr, cracks: CrackPtr, points: EdgePointPtr) -> Void:
    """Set apart the sides of a box with rounded corners, which a curve within half a pixel would tilt or bow."""
    start: Index = run_length(chain, cracks, 0, 1, chain.cracks) if chain.closed else 0
    last: Index = start + chain.cracks
    while start < last:
        length: Index = run_length(chain, cracks, start, 1, last - start)
        stop: Index = start + length
        is_ruled: Flag = length >= MIN_RULED and ends_short(chain, cracks, start, -1, length)
        if is_ruled and ends_short(chain, cracks, stop - 1, 1, length):
            points[start % chain.cracks].corner = chain.closed or start > 0
            points[stop % chain.cracks].corner = chain.closed or stop < last
        start = stop


@cfunc
@nogil
def ends_short(chain: ChainPtr, cracks: CrackPtr, end: Index, step: Index, length: Index) -> Flag:
    """Whether a run of this length is no step of a staircase that goes on beyond its end."""
    if not chain.closed and not 0 <= end + 2 * step < chain.cracks:
        return True
    own, beyond = crack_at(chain, cracks, end), crack_at(chain, cracks, end + 2 * step)
    if own.dx != beyond.dx or own.dy != beyond.dy:
        return True
    return RULED_RATIO * run_length(chain, cracks, end + 2 * step, step, length) < length


@cfunc
@nogil
def place(point: EdgePointPtr, crack: Crack, shift: Real) -> Void:
    """Put the point `shift` pixels to the right of the crack's middle."""
    point.x = crack.x + 0.5 * crack.dx - shift * crack.dy
    point.y = crack.y + 0.5 * crack.dy + shift * crack.dx
    point.axis = crack.dy == 0
    point.measured = point.y if point.axis else point.x
    point.weight, point.corner = 1, False


@cfunc
@inline
@nogil
def local_color(canvas: Canvas, paint: Index, ray: Crack) -> Color:
    """The paint's color where the ray starts. A shaded paint's is read from its core, further along."""
    if not canvas.shaded[paint]:
        return canvas.paint[paint]
    core = core_along(canvas, paint, ray)
    return canvas.color_at(core.x, core.y)


@cfunc
@nogil
def core_along(canvas: Canvas, paint: Index, ray: Crack) -> Crack:
    x, y = ray.x, ray.y
    for _ in range(8):
        if canvas.paint_at(x + ray.dx, y + ray.dy) != paint or canvas.label[y * canvas.width + x] & CORE:
            break
        x, y = x + ray.dx, y + ray.dy
    return Crack(x, y, ray.dx, ray.dy)


@cfunc
@inline
@nogil
def color_within(canvas: Canvas, x: Index, y: Index, beyond: Color) -> Color:
    return canvas.color_at(x, y) if 0 <= x < canvas.width and 0 <= y < canvas.height else beyond


@cfunc
@nogil
def steady_share(canvas: Canvas, ray: Crack, own: Color, other: Color) -> Real:
    """The other paint's share of the next two pixels along the ray, if it is the same in both; else 0."""
    x, y = ray.x + ray.dx, ray.y + ray.dy
    if not (0 <= x < canvas.width and 0 <= y < canvas.height) or canvas.label[y * canvas.width + x] & CORE:
        return 0
    near = mix_of(canvas.color_at(x, y), own, other).share
    if not MIN_SHARE < near < 0.5 - SHARE_FLOOR:
        return 0
    far = mix_of(color_within(canvas, x + ray.dx, y + ray.dy, own), own, other).share
    return near if abs(far - near) < SAME_SHARE else 0


@cfunc
@inline
@nogil
def is_crest(canvas: Canvas, ray: Crack, paint: Index) -> Flag:
    """Whether the paint ends after the ray's first pixel."""
    beyond: Index = canvas.paint_at(ray.x + ray.dx, ray.y + ray.dy)
    return beyond != paint and beyond >= 0


@cfunc
@nogil
def crest_mix(canvas: Canvas, ray: Crack, own: Color, other: Color, spilled: Single) -> Mix:
    """A pixel between two edges lacks its paint on both sides. The share is that of the side where the ray starts."""
    x, y = ray.x + ray.dx, ray.y + ray.dy
    far = local_color(canvas, canvas.paint_at(x, y), Crack(x, y, ray.dx, ray.dy))
    part = first_sides_part(spilled, mix_of(canvas.color_at(x, y), far, own).share)
    mix = mix_of(color_within(canvas, ray.x, ray.y, own), own, blend(far, other, part))
    return Mix(mix.share * part, mix.miss, sqrtf(squared_gap(own, other)))


@cfunc
@nogil
def measure_crack(canvas: Canvas, chain: ChainPtr, seam: SeamPtr, crack: Crack, point: EdgePointPtr) -> Flag:
    """Place the edge by how far each paint spills into the other's pixel. False if a third paint is in the way."""
    into_right, into_left = pixel_beside(crack, 1), pixel_beside(crack, -1)
    right, left = local_color(canvas, chain.right, into_right), local_color(canvas, chain.left, into_left)
    on_right = color_within(canvas, into_right.x, into_right.y, right)
    on_left = color_within(canvas, into_left.x, into_left.y, left)
    if seam.shows:
        on_right, on_left = without_seam(seam, on_right), without_seam(seam, on_left)
    in_right, in_left = mix_of(on_right, right, left), mix_of(on_left, left, right)
    is_right_crest, is_left_crest = is_crest(canvas, into_right, chain.right), is_crest(canvas, into_left, chain.left)
    spilled_right, spilled_left = in_right.share, in_left.share
    if is_right_crest:
        in_right = crest_mix(canvas, into_right, right, left, spilled_left)
    if is_left_crest:
        in_left = crest_mix(canvas, into_left, left, right, spilled_right)
    miss = max(in_right.miss, in_left.miss)
    if miss > 2 + MAX_MISS * in_right.contrast:
        return False
    forward: Real = in_right.share
    backward: Real = in_left.share
    if forward + backward > 0 and not seam.shows:
        # At a square corner the other edge runs along this very row, and its share is no part of this edge's.
        ahead = steady_share(canvas, into_right, right, left) if forward > MIN_SHARE and not is_right_crest else 0
        behind = steady_share(canvas, into_left, left, right) if backward > MIN_SHARE and not is_left_crest else 0
        span = max(1 - ahead - behind, MIN_SPAN)
        forward, backward = (forward - ahead) / span, (backward - behind) / span
    steepness = 1 if is_right_crest or is_left_crest or seam.shows else 1 - forward - backward
    # Across a blurred edge the two pixels hold only part of the blending: interpolate instead.
    shift = (forward - backward) / min(1.0, max(2 * steepness, MIN_CLIMB))
    place(point, crack, min(max(shift, -1.0), 1.0))
    chain.contrast += gap_between(left, right)
    chain.foreign += min(miss, MAX_FOREIGN * in_right.contrast)
    chain.blended += in_right.share + in_left.share > 2 * SHARE_FLOOR
    return True
