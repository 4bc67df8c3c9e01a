# cython kernel
"""Explain one pixel as a blend of the paints around it, and label it with the one that covers most of it."""

from cython import cfunc, declare, inline, nogil
from cython.cimports.libc.math import sqrt
from cython.cimports.lshsk.core.trace.blends import NearbyPtr, Verdict
from cython.cimports.lshsk.core.trace.canvas import Canvas
from cython.cimports.lshsk.core.trace.colors import Color, gap_between, inner, mix_of, subtract
from cython.cimports.lshsk.core.trace.labeling import CORE, PAINT
from cython.cimports.lshsk.core.types import Flag, Index, Single, Void, Word

# In pixels: how far away the cores of a blend's paints may lie.
REACH = declare(Index, 4)
# A blend may miss a pixel by so many levels, and by this share of the contrast, since a third paint may have a little.
ROUNDING = declare(Single, 2.5)
MAX_MISS = declare(Single, 0.09)
# Three paints that span less than this squared sine lie on one line. A share may be this far below 0.
MIN_SPAN = declare(Single, 0.002)
MIN_SHARE = declare(Single, -0.08)
# A fine line: the ink in its crest and across it, the most in its flanks for each of the crest's, and that beyond them.
MIN_CREST = declare(Single, 0.15)
MIN_RIDGE = declare(Single, 0.3)
MAX_FLANKS = declare(Single, 1.2)
MAX_BEYOND = declare(Single, 0.3)


@cfunc
@nogil
def look_around(canvas: Canvas, x: Index, y: Index, near: NearbyPtr) -> Void:
    """The first core along each of eight rays; paint 0 if there is none."""
    near.count = 0
    is_inside: Flag = REACH <= x < canvas.width - REACH and REACH <= y < canvas.height - REACH
    rays: Index = 0b11111111
    last: Index = -1
    for step in range(1, REACH + 1):
        for ray in range(8):
            at_x, at_y = x + step * ((ray + ray // 4) % 3 - 1), y + step * ((ray + ray // 4) // 3 - 1)
            if not rays >> ray & 1:
                continue
            if not is_inside and (at_x < 0 or at_y < 0 or at_x >= canvas.width or at_y >= canvas.height):
                if step == 1 and canvas.corner_paint >= 0:
                    consider(near, canvas.corner_paint, canvas.paint[canvas.corner_paint], 2)
                continue
            label: Index = canvas.label[at_y * canvas.width + at_x]
            rays ^= 1 << ray if label & CORE else 0
            if label & CORE and label != last:
                paint, last = label & PAINT, label
                color = canvas.color_at(at_x, at_y) if canvas.shaded[paint] else canvas.paint[paint]
                consider(near, paint, color, step)
        # Both sides of a clean edge are close by.
        if step >= 2 and near.count >= 2:
            break
    if near.count == 0:
        consider(near, 0, canvas.paint[0], REACH)


@cfunc
@nogil
def is_between_two(canvas: Canvas, x: Index, y: Index, near: NearbyPtr) -> Flag:
    """`look_around` without its branches, for the usual pixel, which has cores of just two flat paints close by."""
    if not (2 <= x < canvas.width - 2 and 2 <= y < canvas.height - 2) or canvas.paint_count > 64:
        return False
    own = canvas.label + y * canvas.width + x
    beside: Word = 0
    around: Word = 0
    for ray in range(9):
        step = (ray // 3 - 1) * canvas.width + ray % 3 - 1
        beside, around = beside | core_bit(own[step]), around | core_bit(own[2 * step])
    around |= beside
    higher: Word = around & (around - 1)
    if not higher or higher & (higher - 1):
        return False
    paint: Index = 0
    for i in range(2):
        while not around >> paint & 1:
            paint += 1
        near.paint[i], near.color[i], near.distance[i] = paint, canvas.paint[paint], 2 - (beside >> paint & 1)
        paint += 1
    near.count = 2
    return not (canvas.shaded[near.paint[0]] or canvas.shaded[near.paint[1]])


@cfunc
@inline
@nogil
def core_bit(label: Word) -> Word:
    """For a set of the first 64 paints."""
    return (label & CORE) // CORE << (label & 63)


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
    verdict = explain(canvas.color_at(x, y), near)
    winner: Index = verdict.major
    if near.distance[verdict.minor] > 1 and verdict.minor_share > MIN_CREST and verdict.excess <= 0:
        ground, ink = near.color[verdict.major], near.color[verdict.minor]
        # Worked out just as its neighbors' will be, so that equal pixels tie.
        share = mix_of(canvas.color_at(x, y), ground, ink).share
        if is_ridge(canvas, x, y, 1, 0, ground, ink, share) or is_ridge(canvas, x, y, 0, 1, ground, ink, share):
            winner = verdict.minor
    canvas.label[y * canvas.width + x] = near.paint[winner]
    return verdict.excess


@cfunc
@inline
@nogil
def explain(color: Color, near: NearbyPtr) -> Verdict:
    """The best blend of two nearby paints, nearer ones first, or of three at a junction."""
    if near.count == 1:
        return Verdict(0, 0, 0, gap_between(color, near.color[0]) - ROUNDING)
    if near.count == 2:
        mix = mix_of(color, near.color[1], near.color[0])
        major: Index = mix.share < 0.5
        return Verdict(major, 1 - major, min(mix.share, 1 - mix.share), mix.miss - (ROUNDING + MAX_MISS * mix.contrast))
    best = declare(Verdict)
    least: Single = 1e9
    widest: Single = 0
    for i in range(near.count):
        for j in range(i):
            mix = mix_of(color, near.color[i], near.color[j])
            widest = max(widest, mix.contrast)
            cost = mix.miss + near.distance[i] + near.distance[j]
            if cost < least:
                least = cost
                best = Verdict(i, j, mix.share, mix.miss) if mix.share < 0.5 else Verdict(j, i, 1 - mix.share, mix.miss)
    if best.excess > ROUNDING:
        best = add_third_paint(color, near, best)
    best.excess -= ROUNDING + MAX_MISS * widest
    return best


@cfunc
@nogil
def add_third_paint(color: Color, near: NearbyPtr, pair: Verdict) -> Verdict:
    """Solve color = major + s (minor - major) + t (third - major) for each third paint, and keep the best."""
    best = pair
    origin = near.color[pair.major]
    offset, along_s = subtract(color, origin), subtract(near.color[pair.minor], origin)
    ss, sc, cc = inner(along_s, along_s), inner(along_s, offset), inner(offset, offset)
    for third in range(near.count):
        along_t = subtract(near.color[third], origin)
        st, tt, tc = inner(along_s, along_t), inner(along_t, along_t), inner(along_t, offset)
        determinant = ss * tt - st * st
        if determinant <= MIN_SPAN * ss * tt:
            continue
        s, t = (sc * tt - tc * st) / determinant, (tc * ss - sc * st) / determinant
        miss = sqrt(max(0.0, cc - s * sc - t * tc))
        if min(s, t, 1 - s - t) > MIN_SHARE and miss < best.excess:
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
    if after > share or before + share + after < MIN_RIDGE or before + after > MAX_FLANKS * share:
        return False
    return (
        mix_of(canvas.color_at(x - 2 * dx, y - 2 * dy), ground, ink).share < MAX_BEYOND * share
        and mix_of(canvas.color_at(x + 2 * dx, y + 2 * dy), ground, ink).share < MAX_BEYOND * share
    )
