# cython kernel
"""Regions too narrow for a calm pixel, whose color still shows itself to be a paint and no blend.

Along a straight edge a blend repeats too. But it changes at a corner, and wherever the pixels beside it change.
"""

from cython import address, cast, cfunc, declare, inline, nogil
from cython.cimports.libc.string import memcpy
from cython.cimports.lshsk.core.trace.canvas import Canvas
from cython.cimports.lshsk.core.trace.colors import inner, subtract
from cython.cimports.lshsk.core.trace.labeling import CORE, UNSET
from cython.cimports.lshsk.core.types import Flag, Index, Long, Longs, Short, Void

NOTHING = declare(Long, -1)


@cfunc
@nogil
def label_narrow_core(canvas: Canvas, x: Index, y: Index, stack: Longs) -> Void:
    """A 2x2 block of a known paint is a core, and so is a line that is drawn in whole pixels."""
    if not may_repeat(canvas, x, y):
        return
    key = key_at(canvas, x, y)
    right: Flag = key_at(canvas, x + 1, y) == key
    below: Flag = key_at(canvas, x, y + 1) == key
    if right and below and canvas.paint_count > 2 and key_at(canvas, x + 1, y + 1) == key:
        paint = canvas.nearest_paint(canvas.color_at(x, y), 1)
        if paint >= 0:
            for i in range(4):
                canvas.label[(y + i // 2) * canvas.width + x + i % 2] = paint | CORE
            return
    if (right and is_drawn_line(canvas, x, y, 1, 0)) or (below and is_drawn_line(canvas, x, y, 0, 1)):
        fill(canvas, x, y, stack)


@cfunc
@inline
@nogil
def may_repeat(canvas: Canvas, x: Index, y: Index) -> Flag:
    """A quick look at whether the next pixel across or down may be the same. Along most edges neither is."""
    pixel, row = canvas.data + (y * canvas.width + x + 1) * canvas.channels - 1, canvas.width * canvas.channels
    return (x + 1 < canvas.width and pixel[0] == pixel[canvas.channels]) or (
        y + 1 < canvas.height and pixel[0] == pixel[row]
    )


@cfunc
@inline
@nogil
def key_at(canvas: Canvas, x: Index, y: Index) -> Long:
    """The pixel's color as one number."""
    if not (0 <= x < canvas.width and 0 <= y < canvas.height):
        return NOTHING
    pixel = canvas.data + (y * canvas.width + x) * canvas.channels
    if canvas.channels == 1:
        return pixel[0]
    first, last = declare(Short), declare(Short)
    memcpy(address(first), pixel, 2)
    memcpy(address(last), pixel + canvas.channels - 2, 2)
    return cast(Long, first) << 16 | last


@cfunc
@inline
@nogil
def has_arm(canvas: Canvas, x: Index, y: Index, dx: Index, dy: Index) -> Flag:
    """Whether the next two pixels this way have the same color, and are in no core."""
    key = key_at(canvas, x, y)
    return (
        key_at(canvas, x + dx, y + dy) == key
        and key_at(canvas, x + 2 * dx, y + 2 * dy) == key
        and not canvas.label[(y + 2 * dy) * canvas.width + x + 2 * dx] & CORE
    )


@cfunc
@nogil
def is_drawn_line(canvas: Canvas, x: Index, y: Index, dx: Index, dy: Index) -> Flag:
    """Whether three pixels of one color start here, and turn a corner, take a hard step, or are a known paint."""
    if not has_arm(canvas, x, y, dx, dy):
        return False
    key = key_at(canvas, x, y)
    for i in range(4):
        way, side = i // 2 * 2 - 1, i % 2 * 2 - 1
        end_x, end_y = x + (1 + way) * dx, y + (1 + way) * dy
        if has_arm(canvas, end_x, end_y, side * dy, side * dx):
            return True
        next_x, next_y = end_x + way * dx + side * dy, end_y + way * dy + side * dx
        if (
            key_at(canvas, next_x, next_y) == key
            and key_at(canvas, next_x + way * dx, next_y + way * dy) == key
            and is_plain(canvas, next_x - way * dx, next_y - way * dy, side * dy, side * dx, key)
            and is_plain(canvas, end_x + way * dx, end_y + way * dy, -side * dy, -side * dx, key)
        ):
            return True
    if canvas.paint_count <= 2:
        return False
    color = canvas.color_at(x + dx, y + dy)
    one, other = canvas.color_at(x + dx - dy, y + dy - dx), canvas.color_at(x + dx + dy, y + dy + dx)
    stands_out: Flag = inner(subtract(color, one), subtract(color, other)) > 0
    return stands_out and canvas.nearest_paint(color, 1) >= 0


@cfunc
@inline
@nogil
def is_plain(canvas: Canvas, x: Index, y: Index, dx: Index, dy: Index, line: Long) -> Flag:
    """Whether the pixel has nothing of the line, but just the color of the next one away from it."""
    return line != key_at(canvas, x, y) == key_at(canvas, x + dx, y + dy)


@cfunc
@nogil
def fill(canvas: Canvas, x: Index, y: Index, stack: Longs) -> Void:
    """Make a core of the unlabeled pixels that have this one's color and are joined to it."""
    key, label = key_at(canvas, x, y), canvas.paint_of(canvas.color_at(x, y)) | CORE
    stack[0], canvas.label[y * canvas.width + x] = y * canvas.width + x, label
    pending: Index = 1
    while pending:
        pending -= 1
        x, y = stack[pending] % canvas.width, stack[pending] // canvas.width
        for i in range(9):
            at = (y + i // 3 - 1) * canvas.width + x + i % 3 - 1
            is_same: Flag = key_at(canvas, x + i % 3 - 1, y + i // 3 - 1) == key
            if is_same and canvas.label[at] == UNSET and pending < stack.shape[0]:
                stack[pending], canvas.label[at] = at, label
                pending += 1


@cfunc
@nogil
def is_level(canvas: Canvas, x: Index, y: Index) -> Flag:
    """Whether the color holds for three pixels from here, while those on both sides of them change at each step."""
    if not may_repeat(canvas, x, y):
        return False
    for dx in range(2):
        dy = 1 - dx
        if has_arm(canvas, x, y, dx, dy):
            changes: Index = 0
            for i in range(4):
                side_x, side_y = x + i // 2 * dx + (i % 2 * 2 - 1) * dy, y + i // 2 * dy + (i % 2 * 2 - 1) * dx
                changes += key_at(canvas, side_x, side_y) != key_at(canvas, side_x + dx, side_y + dy)
            if changes == 4:
                return True
    return False
