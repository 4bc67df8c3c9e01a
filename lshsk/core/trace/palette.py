# cython kernel
"""Paints found by color alone, wherever their pixels lie: exactly in a mask, and by clustering in noise."""

import numpy as np
from cython import address, cfunc, declare, nogil
from cython.cimports.libc.string import memcmp
from cython.cimports.lshsk.core.trace.calm import ROUGH, grade_row
from cython.cimports.lshsk.core.trace.canvas import (
    CORE,
    UNSET,
    Canvas,
    Color,
    gap_between,
    mix_of,
)
from cython.cimports.lshsk.core.trace.palette import MAX_CLUSTERS, Clusters, ClustersPtr
from cython.cimports.lshsk.core.types import (
    BytePtr,
    Bytes,
    Flag,
    Index,
    Real,
    Void,
)


def paint_exactly(canvas: Canvas, most: Index) -> bool:
    """If the image has at most this many colors, make each a paint and label every pixel."""
    y: Index = 0
    paint: Index = 0
    side = canvas.channels
    with nogil:
        for y in range(canvas.height):
            row, labels = canvas.data + y * canvas.width * side, canvas.label + y * canvas.width
            for x in range(canvas.width):
                if (
                    x == 0
                    or row[x * side] != row[x * side - side]
                    or (side > 1 and memcmp(row + x * side, row + x * side - side, side))
                ):
                    paint = canvas.nearest_paint(canvas.color_at(x, y), 1e-4)
                    if paint < 0:
                        paint = canvas.add_paint(canvas.color_at(x, y), False)
                labels[x] = paint
            if canvas.paint_count > most:
                break
    if canvas.paint_count <= most:
        return True
    canvas.labels[: y + 1], canvas.paint_count = UNSET, 0
    return False


def paint_by_color(canvas: Canvas) -> None:
    """Noise breaks narrow regions up. Their fairly calm pixels are gathered by color instead of by touch."""
    grades: Bytes = np.empty(canvas.width * canvas.channels, np.uint8)
    clusters = declare(Clusters)
    near: Real = 1 + 1.2 * canvas.noise
    with nogil:
        sweep(canvas, address(grades[0]), near, address(clusters))
        if add_paints(canvas, near, address(clusters)):
            sweep(canvas, address(grades[0]), near, address(clusters))


@cfunc
@nogil
def sweep(canvas: Canvas, grades: BytePtr, near: Real, clusters: ClustersPtr) -> Void:
    """Make cores of the fairly calm pixels that are near a paint, and cluster the others."""
    clusters.count = 0
    for y in range(1, canvas.height - 1):
        grade_row(canvas, y, 2.5 * canvas.noise, grades)
        labels = canvas.label + y * canvas.width
        for x in range(1, canvas.width - 1):
            if grades[x] < ROUGH and not labels[x] & CORE:
                paint = canvas.nearest_paint(canvas.color_at(x, y), near)
                if paint >= 0:
                    labels[x] = paint | CORE
                else:
                    gather(clusters, canvas.color_at(x, y), near)


@cfunc
@nogil
def gather(clusters: ClustersPtr, color: Color, near: Real) -> Void:
    i: Index = 0
    while i < clusters.count and gap_between(color, clusters.mean[i]) > near:
        i += 1
    if i == MAX_CLUSTERS:
        return
    if i == clusters.count:
        clusters.count += 1
        clusters.size[i], clusters.mean[i] = 0, color
    clusters.size[i] += 1
    for channel in range(4):
        clusters.mean[i].level[channel] += (color.level[channel] - clusters.mean[i].level[channel]) / clusters.size[i]


@cfunc
@nogil
def add_paints(canvas: Canvas, near: Real, clusters: ClustersPtr) -> Flag:
    """The clusters too large for noise, largest first. Whether any of them was a new paint."""
    known = canvas.paint_count
    while clusters.count:
        largest: Index = 0
        for i in range(clusters.count):
            largest = i if clusters.size[i] > clusters.size[largest] else largest
        if clusters.size[largest] < 2.6 * canvas.noise:
            break
        if is_new_paint(canvas, clusters.mean[largest], near):
            canvas.add_paint(clusters.mean[largest], False)
        clusters.size[largest] = 0
    return canvas.paint_count > known


@cfunc
@nogil
def is_new_paint(canvas: Canvas, color: Color, near: Real) -> Flag:
    """Not a known paint, nor the ramp of a faint edge between two, which is calm too."""
    for i in range(min(canvas.paint_count, MAX_CLUSTERS)):
        for j in range(i):
            mix = mix_of(color, canvas.paint[i], canvas.paint[j])
            if mix.contrast < 6 * near and mix.miss < 0.5 * near:
                return False
    return canvas.nearest_paint(color, 1.5 * near) < 0
