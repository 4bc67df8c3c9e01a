# cython kernel
"""Pictures with no blending, in which each color is a paint."""

from cython import nogil
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.lshsk.core.trace.canvas import Canvas
from cython.cimports.lshsk.core.trace.labeling import UNSET
from cython.cimports.lshsk.core.types import Index


def paint_exactly(canvas: Canvas, most: Index) -> bool:
    """If the image has at most this many colors, make each a paint and label every pixel."""
    y: Index = 0
    paint: Index = 0
    side = canvas.channels
    with nogil:
        for y in range(canvas.height):
            row, labels = canvas.data + y * canvas.width * side, canvas.label + y * canvas.width
            if y and not memcmp(row, row - canvas.width * side, canvas.width * side):
                memcpy(labels, labels - canvas.width, 2 * canvas.width)
                continue
            for x in range(canvas.width):
                if (
                    x == 0
                    or row[x * side] != row[x * side - side]
                    or (side > 1 and memcmp(row + x * side, row + x * side - side, side))
                ):
                    paint = canvas.nearest_paint(canvas.color_at(x, y), 1e-6)
                    if paint < 0:
                        paint = canvas.add_paint(canvas.color_at(x, y), False)
                labels[x] = paint
            if canvas.paint_count > most:
                break
    if canvas.paint_count <= most:
        return True
    canvas.labels[: y + 1], canvas.paint_count = UNSET, 0
    return False
