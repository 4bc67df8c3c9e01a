# cython kernel
"""Give every pixel outside the cores the paint that covers most of it.

A pixel is explained as a blend of the cores around it. Where that fails there is a feature too thin to have a
core: its strongest pixel names its paint.
"""

import numpy as np
from cython import address, cfunc, declare, nogil
from cython.cimports.lshsk.core.tracing.canvas import CORE, PAINT, UNSET, Canvas, Color, gap_between, mix_of
from cython.cimports.lshsk.core.tracing.labeling import MOST_NEARBY, Nearby, NearbyPtr, Verdict
from cython.cimports.lshsk.core.types import Flag, Floats, Index, LongPtr, Longs, Single, Void

# While labeling, the flag that marks a pixel which no blend explains yet.
PUZZLING = declare(Index, 0x4000)


def label_edges(canvas: Canvas) -> bool:
    """Label all remaining pixels. False if too many are puzzling for a flat graphic."""
    capacity: Index = min(canvas.width * canvas.height, 2**16 + canvas.width * canvas.height // 10)
    places: Longs = np.empty(capacity, np.int64)
    excesses: Floats = np.empty(capacity, np.float32)
    near = declare(Nearby)
    count: Index = 0
    x: Index
    y: Index
    with nogil:
        if canvas.paint_count == 0:
            canvas.add_paint(canvas.color_at(0, 0), False)
        for y in range(canvas.height - 1 if canvas.noise == 0 and canvas.paint_count > 2 else 0):
            for x in range(canvas.width - 1):
                if canvas.label[y * canvas.width + x] == UNSET:
                    label_narrow_core(canvas, x, y)
        for y in range(canvas.height):
            row = canvas.label + y * canvas.width
            for x in range(canvas.width):
                if row[x] == UNSET and count < capacity:
                    look_around(canvas, x, y, address(near))
                    excess = label_pixel(canvas, x, y, address(near))
                    if excess > 0:
                        row[x] |= PUZZLING
                        places[count], excesses[count] = y * canvas.width + x, -excess
                        count += 1
    if count == capacity and capacity < canvas.width * canvas.height:
        return False
    if count:
        worst_first: Longs = np.asarray(places)[np.argsort(excesses[:count], kind="stable")]
        with nogil:
            for x in range(count):
                if canvas.label[worst_first[x]] & PUZZLING:
                    label_feature(canvas, worst_first[x], address(places[0]))
    for _ in range(2 if canvas.noise else 0):
        outvote_specks(canvas)
    return True


@cfunc
@nogil
def outvote_specks(canvas: Canvas) -> Void:
    """A pixel that few of its neighbors agree with takes the paint that most of them have."""
    x: Index
    y: Index
    i: Index
    j: Index
    for y in range(1, canvas.height - 1):
        for x in range(1, canvas.width - 1):
            label = canvas.label + y * canvas.width + x
            if not ((label[0] ^ label[1]) | (label[0] ^ label[canvas.width])) & PAINT:
                continue
            most: Index = 0
            for i in range(9):
                paint: Index = label[((i + 4) % 9 // 3 - 1) * canvas.width + (i + 4) % 3 - 1] & PAINT
                votes: Index = 0
                for j in range(9):
                    votes += label[(j // 3 - 1) * canvas.width + j % 3 - 1] & PAINT == paint
                if i == 0 and votes >= 4:
                    break
                if votes > most:
                    most, winner = votes, paint
            if most:
                label[0] = winner


@cfunc
@nogil
def label_narrow_core(canvas: Canvas, x: Index, y: Index) -> Void:
    """A 2x2 block of exactly a known paint is a core too."""
    pixel, row = canvas.data + (y * canvas.width + x) * canvas.channels, canvas.width * canvas.channels
    i: Index
    for i in range(canvas.channels):
        if (
            pixel[i] != pixel[i + canvas.channels]
            or pixel[i] != pixel[i + row]
            or pixel[i] != pixel[i + row + canvas.channels]
        ):
            return
    paint = canvas.nearest_paint(canvas.color_at(x, y), 1)
    for i in range(4 if paint >= 0 else 0):
        canvas.label[(y + i // 2) * canvas.width + x + i % 2] = paint | CORE


@cfunc
@nogil
def look_around(canvas: Canvas, x: Index, y: Index, near: NearbyPtr) -> Void:
    """The first core along each of eight rays; paint 0 if there is none."""
    reach: Index = 4 if canvas.noise == 0 else 10
    near.count = 0
    dx: Index
    dy: Index
    step: Index
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            for step in range(1, (reach if dx or dy else 0) + 1):
                at_x, at_y = x + step * dx, y + step * dy
                if at_x < 0 or at_y < 0 or at_x >= canvas.width or at_y >= canvas.height:
                    break
                label: Index = canvas.label[at_y * canvas.width + at_x]
                if label & CORE:
                    paint = label & PAINT
                    color = canvas.color_at(at_x, at_y) if canvas.shaded[paint] else canvas.paint[paint]
                    consider(near, paint, color, step)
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
    i: Index
    j: Index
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
    third: Index
    i: Index
    for third in range(near.count):
        ss: Single = 0
        st: Single = 0
        tt: Single = 0
        sc: Single = 0
        tc: Single = 0
        cc: Single = 0
        for i in range(4):
            along_s = near.color[pair.minor].level[i] - origin.level[i]
            along_t = near.color[third].level[i] - origin.level[i]
            offset = color.level[i] - origin.level[i]
            ss, st, tt = ss + along_s * along_s, st + along_s * along_t, tt + along_t * along_t
            sc, tc, cc = sc + along_s * offset, tc + along_t * offset, cc + offset * offset
        determinant = ss * tt - st * st
        if determinant <= 0.002 * ss * tt:
            continue
        s, t = (sc * tt - tc * st) / determinant, (tc * ss - sc * st) / determinant
        miss = max(0.0, cc - s * sc - t * tc) ** 0.5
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


@cfunc
@nogil
def label_feature(canvas: Canvas, seed: Index, stack: LongPtr) -> Void:
    """Name the paint of the seed's feature, then spread over all the puzzling pixels that it explains."""
    near = declare(Nearby)
    look_around(canvas, seed % canvas.width, seed // canvas.width, address(near))
    if is_blend_of_neighbors(canvas, seed % canvas.width, seed // canvas.width, near):
        return
    ground: Index = canvas.label[seed] & PAINT
    ink = choose_ink(canvas, seed % canvas.width, seed // canvas.width, address(near))
    stack[0] = seed
    pending: Index = 1
    try_ink(canvas, seed % canvas.width, seed // canvas.width, ground, ink)
    canvas.label[seed] &= PAINT
    x: Index
    y: Index
    while pending:
        pending -= 1
        at_x, at_y = stack[pending] % canvas.width, stack[pending] // canvas.width
        for y in range(max(at_y - 1, 0), min(at_y + 2, canvas.height)):
            for x in range(max(at_x - 1, 0), min(at_x + 2, canvas.width)):
                if canvas.label[y * canvas.width + x] & PUZZLING and try_ink(canvas, x, y, ground, ink):
                    stack[pending] = y * canvas.width + x
                    pending += 1


@cfunc
@nogil
def is_blend_of_neighbors(canvas: Canvas, x: Index, y: Index, near: Nearby) -> Flag:
    """Try the paints of the pixels already labeled around it: the fading tip of a wedge needs no paint of its own."""
    known = near.count
    i: Index
    for i in range(25):
        paint = canvas.paint_at(x - 2 + i % 5, y - 2 + i // 5)
        if paint >= 0 and near.count < MOST_NEARBY and not canvas.shaded[paint]:
            consider(address(near), paint, canvas.paint[paint], 3)
    if near.count == known or is_plateau(canvas, x, y, near.color[0]):
        return False
    verdict = explain(canvas, canvas.color_at(x, y), address(near))
    if verdict.excess <= 0:
        label_pixel(canvas, x, y, address(near))
    return verdict.excess <= 0


@cfunc
@nogil
def is_lone(canvas: Canvas, x: Index, y: Index, ground: Color) -> Flag:
    """Whether the pixel stands alone on its ground. It is then best drawn as a square of its own color."""
    i: Index = 0
    while i < 9 and (i == 4 or gap_between(canvas.color_at(x - 1 + i % 3, y - 1 + i // 3), ground) < 2):
        i += 1
    return i == 9


@cfunc
@nogil
def try_ink(canvas: Canvas, x: Index, y: Index, ground: Index, ink: Index) -> Flag:
    near = declare(Nearby)
    look_around(canvas, x, y, address(near))
    consider(address(near), ink, canvas.paint[ink], 2)
    if not canvas.shaded[ground]:
        consider(address(near), ground, canvas.paint[ground], 4)
    if label_pixel(canvas, x, y, address(near)) <= 0:
        return True
    canvas.label[y * canvas.width + x] |= PUZZLING
    return False


@cfunc
@nogil
def is_plateau(canvas: Canvas, x: Index, y: Index, ground: Color) -> Flag:
    """Whether the feature is wide enough here, both ways, for the pixel to show its full color."""
    color = canvas.color_at(x, y)
    across = (
        mix_of(canvas.color_at(x - 1, y), ground, color).share + mix_of(canvas.color_at(x + 1, y), ground, color).share
    )
    down = (
        mix_of(canvas.color_at(x, y - 1), ground, color).share + mix_of(canvas.color_at(x, y + 1), ground, color).share
    )
    return min(across, down) > (1.1 if canvas.noise == 0 else 1.85)


@cfunc
@nogil
def choose_ink(canvas: Canvas, x: Index, y: Index, near: NearbyPtr) -> Index:
    """The known paint that makes up most of the pixel when blended with its surroundings; failing that, a new one."""
    ink: Index = -1
    color = canvas.color_at(x, y)
    most: Single = 0.3 if canvas.noise == 0 else 0.15
    paint: Index
    i: Index
    if is_plateau(canvas, x, y, near.color[0]) or is_lone(canvas, x, y, near.color[0]):
        if canvas.noise == 0:
            ink = canvas.nearest_paint(color, 2.5)
            if ink >= 0 or gap_between(color, near.color[0]) > 12:
                return ink if ink >= 0 else canvas.add_paint(color, False)
        most = 0.75
    for paint in range(canvas.paint_count):
        share = share_of(canvas, paint, color, near)
        if share > most:
            ink, most = paint, share
    return ink if ink >= 0 else canvas.add_paint(color, False)


@cfunc
@nogil
def share_of(canvas: Canvas, ink: Index, color: Color, near: NearbyPtr) -> Single:
    """How much of the color the ink makes up when blended with a nearby paint; 0 if no such blend gives it."""
    most: Single = 0
    i: Index
    for i in range(near.count):
        mix = mix_of(color, near.color[i], canvas.paint[ink])
        if mix.miss < 2 + 3 * canvas.noise + 0.04 * mix.share * mix.contrast:
            most = max(most, mix.share)
    return most
