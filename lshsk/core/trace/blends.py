# cython kernel
"""Explain one pixel as a blend of the paints around it, and label it with the one that covers most of it."""

from cython import cfunc, declare, nogil
from cython.cimports.libc.math import sqrt
from cython.cimports.lshsk.core.trace.blends import NearbyPtr, Verdict
from cython.cimports.lshsk.core.trace.canvas import CORE, PAINT, Canvas, Color, dot, gap_between, minus, mix_of
from cython.cimports.lshsk.core.types import Flag, Index, Single, Void


@cfunc
@nogil
def look_around(canvas: Canvas, x: Index, y: Index, near: NearbyPtr) -> Void:
    """The first core along each of eight rays; paint 0 if there is none."""
    reach: Index = 4 if canvas.noise == 0 else 10
    near.count = 0
    rays: Index = 0b111101111
    for step in range(1, reach + 1):
        for ray in range(9):
            at_x, at_y = x + step * (ray % 3 - 1), y + step * (ray // 3 - 1)
            if not rays >> ray & 1 or at_x < 0 or at_y < 0 or at_x >= canvas.width or at_y >= canvas.height:
                continue
            label: Index = canvas.label[at_y * canvas.width + at_x]
            if label & CORE:
                paint = label & PAINT
                consider(
                    near, paint, canvas.color_at(at_x, at_y) if canvas.shaded[paint] else canvas.paint[paint], step
                )
                rays ^= 1 << ray
        # Both sides of a clean edge are close by.
        if step >= 2 and near.count >= 2 and canvas.noise == 0:
            break
    if near.count == 0:
        consider(near, 0, canvas.paint[0], reach)


@cfunc
@nogil
def consider(near: NearbyPtr, paint: Index, color: Color, distance: Index) -> Void:
    i: Index = 0
    while i < near.count and near.paint[i] != paint:
        i += 1
    if i == near.count or distance < near.distance[i]:
        near.paint[i], near.color[i], near.distance[i] = paint, color, distance
        near.count = max(near.count, i + 1)


@cfunc
@nogil
def label_pixel(canvas: Canvas, x: Index, y: Index, near: NearbyPtr) -> Single:
    """Label one pixel, and return by how much its color lies beyond what the nearby paints can explain."""
    verdict = explain(canvas, canvas.color_at(x, y), near)
    winner: Index = verdict.major
    if verdict.minor_share > 0.15 and verdict.excess <= 0 and canvas.noise == 0 and near.distance[verdict.minor] > 1:
        ground, ink = near.color[verdict.major], near.color[verdict.minor]
        share = verdict.minor_share
        if is_ridge(canvas, x, y, 1, 0, ground, ink, share) or is_ridge(canvas, x, y, 0, 1, ground, ink, share):
            winner = verdict.minor
    canvas.label[y * canvas.width + x] = near.paint[winner]
    return verdict.excess


@cfunc
@nogil
def explain(canvas: Canvas, color: Color, near: NearbyPtr) -> Verdict:
    """The best blend of two nearby paints, nearer ones first, or of three at a junction."""
    floor: Single = 2.5 + 2.4 * canvas.noise
    if near.count == 1:
        return Verdict(0, 0, 0, gap_between(color, near.color[0]) - floor)
    best = declare(Verdict)
    least: Single = 1e9
    widest: Single = 0
    for i in range(near.count):
        for j in range(i):
            mix = mix_of(color, near.color[i], near.color[j])
            widest = max(widest, mix.contrast)
            cost = mix.miss + (1 + 0.1 * canvas.noise) * (near.distance[i] + near.distance[j])
            if cost < least:
                least = cost
                best = Verdict(i, j, mix.share, mix.miss) if mix.share < 0.5 else Verdict(j, i, 1 - mix.share, mix.miss)
    if near.count > 2 and best.excess > floor:
        best = add_third_paint(color, near, best)
    best.excess -= floor + 0.09 * widest
    return best


@cfunc
@nogil
def add_third_paint(color: Color, near: NearbyPtr, pair: Verdict) -> Verdict:
    """Solve color = major + s (minor - major) + t (third - major) for each third paint, and keep the best."""
    best = pair
    origin = near.color[pair.major]
    offset, along_s = minus(color, origin), minus(near.color[pair.minor], origin)
    ss, sc, cc = dot(along_s, along_s), dot(along_s, offset), dot(offset, offset)
    for third in range(near.count):
        along_t = minus(near.color[third], origin)
        st, tt, tc = dot(along_s, along_t), dot(along_t, along_t), dot(along_t, offset)
        determinant = ss * tt - st * st
        if determinant <= 0.002 * ss * tt:
            continue
        s, t = (sc * tt - tc * st) / determinant, (tc * ss - sc * st) / determinant
        miss = sqrt(max(0.0, cc - s * sc - t * tc))
        if min(s, t, 1 - s - t) > -0.08 and miss < best.excess:
            major = pair.major if 1 - s - t >= max(s, t) else pair.minor if s >= t else third
            best = Verdict(major, major, 0, miss)
    return best


@cfunc
@nogil
def is_ridge(
    canvas: Canvas, x: Index, y: Index, dx: Index, dy: Index, ground: Color, ink: Color, share: Single
) -> Flag:
    """Whether the pixel is the crest of a line of ink too fine to cover half of any pixel."""
    before = mix_of(canvas.color_at(x - dx, y - dy), ground, ink).share
    if before >= share:
        return False
    after = mix_of(canvas.color_at(x + dx, y + dy), ground, ink).share
    if after > share or before + share + after < 0.3 or before + after > 1.2 * share:
        return False
    return (
        mix_of(canvas.color_at(x - 2 * dx, y - 2 * dy), ground, ink).share < 0.3 * share
        and mix_of(canvas.color_at(x + 2 * dx, y + 2 * dy), ground, ink).share < 0.3 * share
    )
