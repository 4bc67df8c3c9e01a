# cython kernel
"""Features too thin to have a core. The strongest pixel of each names its paint, which then spreads along it."""

import numpy as np
from cython import NULL, address, cfunc, declare, nogil
from cython.cimports.lshsk.core.trace.blends import (
    MAX_NEARBY,
    Nearby,
    NearbyPtr,
    consider,
    explain,
    label_pixel,
    look_around,
)
from cython.cimports.lshsk.core.trace.canvas import Canvas
from cython.cimports.lshsk.core.trace.colors import Color, gap_between, mix_of
from cython.cimports.lshsk.core.trace.labeling import PAINT, UNEXPLAINED
from cython.cimports.lshsk.core.types import BytePtr, Bytes, Flag, Index, LongPtr, Longs, Single, Void

# In levels: a color this near to a paint is that paint, and one this far from its ground can be a paint of its own.
ROUNDING = declare(Single, 2.5)
MIN_CONTRAST = declare(Single, 12)
# A blend of an ink and its ground may miss a pixel by this share of their contrast.
MAX_MISS = declare(Single, 0.03)
# The share of a pixel that a known ink must have: on a thin line, where the pixel shows its full color,
# and where that is faint.
MIN_THIN_SHARE = declare(Single, 0.3)
MIN_FULL_SHARE = declare(Single, 0.85)
MIN_FAINT_SHARE = declare(Single, 0.75)
# The ink in a pixel's two neighbors, for each of its own, at which it shows its full color.
PLATEAU = declare(Single, 1.1)
# A crumb has at most so many pixels, which may lie so many levels further from a blend than others.
MAX_CRUMB = declare(Index, 40)
CRUMB_SLACK = declare(Single, 8)
# The most of the color beneath that shows through a seam, and how many paints are tried as that color.
MAX_SEAM = declare(Single, 0.35)
MAX_BENEATH = declare(Index, 16)


@cfunc
@nogil
def label_feature(canvas: Canvas, seed: Index, stack: LongPtr) -> Void:
    """Name the paint of the seed's feature, then spread over all the unexplained pixels that it explains."""
    at_x, at_y = seed % canvas.width, seed // canvas.width
    near = declare(Nearby)
    look_around(canvas, at_x, at_y, address(near))
    if is_blend_of_neighbors(canvas, at_x, at_y, near):
        return
    ground: Index = canvas.label[seed] & PAINT
    if is_seam(canvas, at_x, at_y, near):
        canvas.label[seed] = ground
        return
    ink = choose_ink(canvas, at_x, at_y, address(near))
    try_ink(canvas, at_x, at_y, ground, ink)
    canvas.label[seed] &= PAINT
    stack[0] = seed
    pending: Index = 1
    while pending:
        pending -= 1
        at_x, at_y = stack[pending] % canvas.width, stack[pending] // canvas.width
        for y in range(max(at_y - 1, 0), min(at_y + 2, canvas.height)):
            for x in range(max(at_x - 1, 0), min(at_x + 2, canvas.width)):
                if canvas.label[y * canvas.width + x] & UNEXPLAINED and try_ink(canvas, x, y, ground, ink):
                    stack[pending] = y * canvas.width + x
                    pending += 1


@cfunc
@nogil
def is_blend_of_neighbors(canvas: Canvas, x: Index, y: Index, near: Nearby) -> Flag:
    """Try the paints of the pixels already labeled around it: the fading tip of a wedge needs no paint of its own."""
    known = near.count
    consider_neighbors(canvas, x, y, address(near), NULL)
    color = canvas.color_at(x, y)
    if near.count == known or is_plateau(canvas, x, y, near.color[0]) or canvas.nearest_paint(color, 1) >= 0:
        return False
    verdict = explain(color, address(near))
    if verdict.excess <= 0:
        label_pixel(canvas, x, y, address(near))
    return verdict.excess <= 0


@cfunc
@nogil
def consider_neighbors(canvas: Canvas, x: Index, y: Index, near: NearbyPtr, are_left_out: BytePtr) -> Void:
    for i in range(25):
        paint = canvas.paint_at(x - 2 + i % 5, y - 2 + i // 5)
        is_wanted: Flag = paint >= 0 and not canvas.shaded[paint] and not (are_left_out and are_left_out[paint])
        if is_wanted and near.count < MAX_NEARBY:
            consider(near, paint, canvas.paint[paint], 3)


def dissolve_crumbs(canvas: Canvas, places: Longs, first: Index) -> None:
    """Where fine details crowd, a few pixels may have named a paint that is only a blend of those around them.

    `places` are all the features' pixels, and `first` is the first paint that they named.
    """
    near = declare(Nearby)
    counts: Longs = np.zeros(canvas.paint_count, np.int64)
    is_crumb: Bytes = np.zeros(canvas.paint_count, np.uint8)
    for i in range(places.shape[0]):
        counts[canvas.label[places[i]] & PAINT] += 1
    for paint in range(first, canvas.paint_count):
        is_crumb[paint] = counts[paint] <= MAX_CRUMB
    for i in range(places.shape[0]):
        if is_crumb[canvas.label[places[i]] & PAINT]:
            x, y = places[i] % canvas.width, places[i] // canvas.width
            look_around(canvas, x, y, address(near))
            consider_neighbors(canvas, x, y, address(near), address(is_crumb[0]))
            if near.count > 1 and explain(canvas.color_at(x, y), address(near)).excess <= CRUMB_SLACK:
                label_pixel(canvas, x, y, address(near))


@cfunc
@nogil
def is_seam(canvas: Canvas, x: Index, y: Index, near: Nearby) -> Flag:
    """Where stacked shapes share an edge, renderers let up to a quarter of the color beneath show through."""
    if near.count != 2 or near.distance[0] + near.distance[1] > 4:
        return False
    color = canvas.color_at(x, y)
    miss = mix_of(color, near.color[0], near.color[1]).miss
    for paint in range(-1, min(canvas.paint_count, MAX_BENEATH)):
        # Only a picture with alpha can have nothing beneath.
        if paint < 0 and canvas.channels % 2:
            continue
        beneath = canvas.paint[paint] if paint >= 0 else Color([0, 0, 0, 0])
        near.count = 2
        consider(address(near), paint, beneath, 4)
        if (
            miss < MAX_SEAM * mix_of(beneath, near.color[0], near.color[1]).miss
            and explain(color, address(near)).excess <= 0
        ):
            return True
    return False


@cfunc
@nogil
def choose_ink(canvas: Canvas, x: Index, y: Index, near: NearbyPtr) -> Index:
    """The known paint that makes up most of the pixel when blended with its surroundings; failing that, a new one."""
    ink: Index = -1
    color = canvas.color_at(x, y)
    most: Single = MIN_THIN_SHARE
    if is_plateau(canvas, x, y, near.color[0]) or is_lone(canvas, x, y, near.color[0]):
        ink = canvas.nearest_paint(color, ROUNDING)
        if ink >= 0:
            return ink
        most = MIN_FULL_SHARE if gap_between(color, near.color[0]) > MIN_CONTRAST else MIN_FAINT_SHARE
    for paint in range(canvas.paint_count):
        share = share_of(canvas, paint, color, near)
        # Far from its core, a shaded paint has some other color than its mean.
        if share > most and not canvas.shaded[paint]:
            ink, most = paint, share
    return ink if ink >= 0 else canvas.add_paint(color, False)


@cfunc
@nogil
def try_ink(canvas: Canvas, x: Index, y: Index, ground: Index, ink: Index) -> Flag:
    near = declare(Nearby)
    look_around(canvas, x, y, address(near))
    mix = mix_of(canvas.color_at(x, y), near.color[0], canvas.paint[ink])
    if near.count == 1 and mix.miss > ROUNDING + MAX_MISS * mix.contrast:
        return False  # A line of another ink that touches this one.
    consider(address(near), ink, canvas.paint[ink], 2)
    if not canvas.shaded[ground]:
        consider(address(near), ground, canvas.paint[ground], 4)
    if label_pixel(canvas, x, y, address(near)) <= 0:
        return True
    canvas.label[y * canvas.width + x] |= UNEXPLAINED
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
    return min(across, down) > PLATEAU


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
def share_of(canvas: Canvas, ink: Index, color: Color, near: NearbyPtr) -> Single:
    """How much of the color the ink makes up when blended with a nearby paint; 0 if no such blend gives it."""
    most: Single = 0
    for i in range(near.count):
        mix = mix_of(color, near.color[i], canvas.paint[ink])
        if mix.miss < 2 + MAX_MISS * mix.share * mix.contrast:
            most = max(most, mix.share)
    return most
