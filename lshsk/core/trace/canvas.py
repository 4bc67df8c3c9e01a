# cython kernel
"""An image being traced: its pixels, the paints found so far, and each pixel's paint.

Colors here are premultiplied by alpha, so that a pixel on an edge is a weighted mean of the paints that share it.
"""

from typing import TYPE_CHECKING

import numpy as np
from cython import address, cclass, cfunc, nogil
from cython.cimports.libc.math import sqrtf
from cython.cimports.lshsk.core.trace.canvas import CORE, MAX_PAINTS, PAINT, UNSET, Color, Mix
from cython.cimports.lshsk.core.types import ConstBytes3D, Flag, Index, Real, Shorts2D, Single
from numpy.typing import NDArray


@cclass
class Canvas:
    if TYPE_CHECKING:
        paint: list[Color]
        shaded: list[Flag]

    def __init__(self, pixels: ConstBytes3D) -> None:
        self.look_at(pixels, 0)
        self.height, self.width, self.channels = pixels.shape[0], pixels.shape[1], pixels.shape[2]
        self.labels = np.full((self.height, self.width), UNSET, np.uint16)
        labels: Shorts2D = self.labels
        self.label = address(labels[0, 0])
        self.paint_count = 0

    def look_at(self, pixels: ConstBytes3D, noise: Real) -> None:
        """Read colors from this version of the image, which has this much noise, from now on."""
        self._pixels, self.noise = pixels, noise
        self.data = address(pixels[0, 0, 0])

    def paints(self) -> NDArray[np.float32]:
        return np.array([self.paint[i].level for i in range(self.paint_count)], np.float32)[:, : self.channels]

    def shaded_paints(self) -> list[int]:
        return [i for i in range(self.paint_count) if self.shaded[i]]

    def core_mask(self, paint: int, window: tuple[slice, slice]) -> NDArray[np.bool_]:
        """Which pixels of the window are well inside this paint."""
        inside: NDArray[np.bool_] = self.labels[window] & (PAINT | CORE) == paint | CORE
        return inside

    def rim(self) -> NDArray[np.uint16]:
        """The paints met on a clockwise walk along the frame from the top-left corner, one for each pixel's side."""
        labels = self.labels
        rim: NDArray[np.uint16] = np.concatenate([labels[0], labels[:, -1], labels[-1, ::-1], labels[::-1, 0]]) & PAINT
        return rim

    @cfunc
    @nogil
    def color_at(self, x: Index, y: Index) -> Color:
        """Beyond the frame, the nearest pixel's."""
        x, y = min(max(x, 0), self.width - 1), min(max(y, 0), self.height - 1)
        pixel = self.data + (y * self.width + x) * self.channels
        if self.channels == 1:
            return Color([pixel[0], 0, 0, 0])
        if self.channels == 3:
            return Color([pixel[0], pixel[1], pixel[2], 0])
        alpha: Single = pixel[self.channels - 1] * (1.0 / 255)
        if self.channels == 2:
            return Color([pixel[0] * alpha, pixel[1], 0, 0])
        return Color([pixel[0] * alpha, pixel[1] * alpha, pixel[2] * alpha, pixel[3]])

    @cfunc
    @nogil
    def paint_at(self, x: Index, y: Index) -> Index:
        """-1 beyond the frame."""
        if x < 0 or y < 0 or x >= self.width or y >= self.height:
            return -1
        return self.label[y * self.width + x] & PAINT

    @cfunc
    @nogil
    def nearest_paint(self, color: Color, within: Real) -> Index:
        """-1 if none is within reach. A shaded paint counts only in noise, which can make a flat one look shaded."""
        nearest: Index = -1
        for i in range(self.paint_count):
            gap = gap_between(color, self.paint[i])
            if gap < within and (self.noise or not self.shaded[i]):
                nearest, within = i, gap
        return nearest

    @cfunc
    @nogil
    def add_paint(self, color: Color, shaded: Flag) -> Index:
        """The new paint's number. A full palette gives its last paint."""
        if self.paint_count < MAX_PAINTS:
            self.paint[self.paint_count] = color
            self.shaded[self.paint_count] = shaded
            self.paint_count += 1
        return self.paint_count - 1


@cfunc
@nogil
def minus(a: Color, b: Color) -> Color:
    return Color([a.level[0] - b.level[0], a.level[1] - b.level[1], a.level[2] - b.level[2], a.level[3] - b.level[3]])


@cfunc
@nogil
def dot(a: Color, b: Color) -> Single:
    return (a.level[0] * b.level[0] + a.level[1] * b.level[1]) + (a.level[2] * b.level[2] + a.level[3] * b.level[3])


@cfunc
@nogil
def gap_between(first: Color, second: Color) -> Single:
    """The largest difference in any channel."""
    gap: Single = 0
    for i in range(4):
        gap = max(gap, abs(first.level[i] - second.level[i]))
    return gap


@cfunc
@nogil
def mix_of(color: Color, first: Color, second: Color) -> Mix:
    """The blend of two paints nearest to `color`: the second's share, the distance left over, the paints' distance."""
    along, span, reach = 0.0, 0.0, 0.0
    for i in range(4):
        origin: Real = first.level[i]
        step, offset = second.level[i] - origin, color.level[i] - origin
        along, span, reach = along + step * offset, span + step * step, reach + offset * offset
    share = 0.0 if along <= 0 else 1.0 if along >= span else along / span
    left_over = reach - share * (2 * along - share * span)
    return Mix(share, sqrtf(left_over) if left_over > 0 else 0, sqrtf(span))
