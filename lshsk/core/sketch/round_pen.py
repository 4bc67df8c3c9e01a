# cython kernel
"""Draw strokes with a round pen. Where they meet, a pixel takes the one that covers it most."""

import numpy as np
from cython import cast, nogil
from cython.cimports.libc.math import ceil, floor, sqrt
from cython.cimports.lshsk.core.geometry.curves import Point
from cython.cimports.lshsk.core.geometry.paths import foot_on
from cython.cimports.lshsk.core.sketch.raster import View
from cython.cimports.lshsk.core.types import Doubles, Doubles2D, Floats2D, Index, Ints2D, Longs, Real
from numpy.typing import NDArray

from lshsk.core.arrays import Lists


def stroke_cover(
    lines: Lists, widths: Doubles, view: View, width: Index, height: Index
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """(height, width) twice: the share of each pixel that a polyline covers, and which one that is."""
    covers, numbers = np.zeros((height, width), np.float32), np.zeros((height, width), np.int32)
    cover: Floats2D = covers
    owners: Ints2D = numbers
    points: Doubles2D = lines.values.view(float).reshape(-1, 2)
    starts: Longs = lines.starts
    pixel: Real = 1 / sqrt(view.scale_x * view.scale_y)
    with nogil:
        for line in range(widths.shape[0]):
            radius = widths[line] / 2
            reach = radius + pixel
            for i in range(starts[line], starts[line + 1] - 1):
                a, b = Point(points[i, 0], points[i, 1]), Point(points[i + 1, 0], points[i + 1, 1])
                top: Index = max(0, cast(Index, floor((min(a.y, b.y) - reach - view.y) * view.scale_y)))
                bottom: Index = min(height, cast(Index, ceil((max(a.y, b.y) + reach - view.y) * view.scale_y)))
                for row in range(top, bottom):
                    y = view.y + (row + 0.5) / view.scale_y
                    # Only the part of the segment that is within reach of this row counts.
                    one = a.x if a.y == b.y else a.x + (b.x - a.x) * min(max((y - reach - a.y) / (b.y - a.y), 0.0), 1.0)
                    two = b.x if a.y == b.y else a.x + (b.x - a.x) * min(max((y + reach - a.y) / (b.y - a.y), 0.0), 1.0)
                    left: Index = max(0, cast(Index, floor((min(one, two) - reach - view.x) * view.scale_x)))
                    right: Index = min(width, cast(Index, ceil((max(one, two) + reach - view.x) * view.scale_x)))
                    for column in range(left, right):
                        at = Point(view.x + (column + 0.5) / view.scale_x, y)
                        foot = foot_on(at, points, i)
                        gap = sqrt((at.x - foot.x) ** 2 + (at.y - foot.y) ** 2)
                        share = (min(gap + pixel / 2, radius) - max(gap - pixel / 2, -radius)) / pixel
                        if share > cover[row, column] - 1e-6 and share > 0:
                            cover[row, column], owners[row, column] = share, line
    return covers, numbers
