# cython kernel
"""Give every pixel outside the cores a paint: as a blend of the cores around it, or as part of a thin feature."""

import numpy as np
from cython import address, cfunc, declare, inline, nogil
from cython.cimports.libc.string import memcpy
from cython.cimports.lshsk.core.trace.blends import (
    Nearby,
    label_pixel,
    look_around,
)
from cython.cimports.lshsk.core.trace.canvas import CORE, PAINT, UNEXPLAINED, UNSET, Canvas, mix_of
from cython.cimports.lshsk.core.trace.features import label_feature
from cython.cimports.lshsk.core.types import (
    Floats,
    Index,
    Longs,
    ShortPtr,
    Void,
    Word,
)

BLOCK = declare(Index, 16)
MAX_IN_BLOCK = declare(Index, 20)
FOUR_CORES = declare(Word, 0x2000200020002000)


def label_edges(canvas: Canvas) -> bool:
    """Label all remaining pixels. False if too many are unexplained for a flat graphic."""
    area = canvas.width * canvas.height
    places: Longs = np.empty(min(area + 1, 2**20 + area // 12), np.int64)
    excesses: Floats = np.empty(places.shape[0], np.float32)
    with nogil:
        if canvas.paint_count == 0:
            canvas.add_paint(canvas.color_at(0, 0), False)
        if canvas.noise == 0 and canvas.paint_count > 2:
            label_narrow_cores(canvas)
        count = label_blends(canvas, places, excesses)
    if count == places.shape[0]:
        return False
    worst_first: Longs = np.asarray(places)[np.argsort(np.negative(excesses[:count]), kind="stable")]
    with nogil:
        for i in range(count):
            if canvas.label[worst_first[i]] & UNEXPLAINED:
                label_feature(canvas, worst_first[i], address(places[0]))
        for _ in range(2 if canvas.noise else 0):
            outvote_specks(canvas)
    if canvas.paint_count > 2 * MAX_IN_BLOCK:
        clear_textures(canvas)
    return True


def clear_textures(canvas: Canvas) -> None:
    """A block with a paint for every few pixels is part of a photograph. Leave it blank, for the check to fill."""
    last_seen: Longs = np.full(canvas.paint_count, -1, np.int64)
    across = (canvas.width + BLOCK - 1) // BLOCK
    with nogil:
        for block in range(across * ((canvas.height + BLOCK - 1) // BLOCK)):
            left, top = block % across * BLOCK, block // across * BLOCK
            right, bottom = min(left + BLOCK, canvas.width), min(top + BLOCK, canvas.height)
            paints: Index = 0
            for y in range(top, bottom):
                for x in range(left, right):
                    paint = canvas.label[y * canvas.width + x] & PAINT
                    paints += last_seen[paint] != block
                    last_seen[paint] = block
            for y in range(top, bottom if paints > MAX_IN_BLOCK else top):
                for x in range(left, right):
                    if not canvas.label[y * canvas.width + x] & CORE:
                        canvas.label[y * canvas.width + x] = 0


@cfunc
@inline
@nogil
def next_unset(labels: ShortPtr, x: Index, stop: Index) -> Index:
    """Cores are passed over four pixels at a time."""
    four: Word = 0
    while x < stop and labels[x] != UNSET:
        x += 1
        while x + 4 < stop:
            memcpy(address(four), labels + x, 8)
            if four & FOUR_CORES != FOUR_CORES:
                break
            x += 4
    return x


@cfunc
@nogil
def label_blends(canvas: Canvas, places: Longs, excesses: Floats) -> Index:
    """List the pixels that no blend explains, and by how much, until the lists are full."""
    near = declare(Nearby)
    count: Index = 0
    for y in range(canvas.height):
        row = canvas.label + y * canvas.width
        x = next_unset(row, 0, canvas.width)
        while x < canvas.width and count < places.shape[0]:
            look_around(canvas, x, y, address(near))
            excess = label_pixel(canvas, x, y, address(near))
            if excess > 0:
                row[x] |= UNEXPLAINED
                places[count], excesses[count] = y * canvas.width + x, excess
                count += 1
            x = next_unset(row, x + 1, canvas.width)
    return count


@cfunc
@nogil
def label_narrow_cores(canvas: Canvas) -> Void:
    for y in range(canvas.height - 1):
        row = canvas.label + y * canvas.width
        x = next_unset(row, 0, canvas.width - 1)
        while x < canvas.width - 1:
            label_narrow_core(canvas, x, y)
            x = next_unset(row, x + 1, canvas.width - 1)


@cfunc
@nogil
def label_narrow_core(canvas: Canvas, x: Index, y: Index) -> Void:
    """A 2x2 block of exactly a known paint is a core too."""
    pixel, row = canvas.data + (y * canvas.width + x) * canvas.channels, canvas.width * canvas.channels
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
def outvote_specks(canvas: Canvas) -> Void:
    """A pixel that few of its neighbors agree with takes the paint that most of them have."""
    for y in range(1, canvas.height - 1):
        for x in range(1, canvas.width - 1):
            label = canvas.label + y * canvas.width + x
            if not ((label[0] ^ label[1]) | (label[0] ^ label[canvas.width])) & PAINT:
                continue
            winner: Index = label[0] & PAINT
            most = votes_for(winner, label, canvas.width)
            for i in range(9 if most < 4 else 0):
                paint: Index = label[(i // 3 - 1) * canvas.width + i % 3 - 1] & PAINT
                if votes_for(paint, label, canvas.width) > most:
                    winner, most = paint, votes_for(paint, label, canvas.width)
            if winner == label[0] & PAINT:
                continue
            # A thin line has few neighbors too, but stands well clear of the noise.
            mix = mix_of(canvas.color_at(x, y), canvas.paint[winner], canvas.paint[label[0] & PAINT])
            if mix.share < 0.4 or mix.share * mix.contrast < 15 * canvas.noise:
                label[0] = winner


@cfunc
@inline
@nogil
def votes_for(paint: Index, center: ShortPtr, stride: Index) -> Index:
    votes: Index = 0
    for i in range(9):
        votes += center[(i // 3 - 1) * stride + i % 3 - 1] & PAINT == paint
    return votes
