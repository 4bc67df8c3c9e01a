# cython kernel
"""Writing a sketch's paths, each at its first place. `sketch_reader` mirrors it."""

import numpy as np
from cython import address, cast
from cython.cimports.libc.math import floor
from cython.cimports.lshsk.core.geometry.curves import ConstCurves
from cython.cimports.lshsk.core.sketch.placing import ConstPlacements
from cython.cimports.lshsk.core.sketch.quantize import STEPS_PER_PIXEL
from cython.cimports.lshsk.core.types import Index, Long, Longs
from cython.cimports.lshsk.files.stored.range_coder import RangeCoder
from numpy.typing import NDArray

from lshsk.core.geometry.paths import path_starts
from lshsk.core.sketch.quantize import curve_steps
from lshsk.files.stored.sketch_columns import Model
from lshsk.files.stored.sketch_curves import CurveCoder


def write_paths(
    coder: RangeCoder, paths: ConstCurves, placements: ConstPlacements, size: tuple[int, int]
) -> NDArray[np.int64]:
    """Paths that differ only in their paints and starts share a form. Returns the other placements, as rows."""
    bounds: Longs = path_starts(paths)
    count: Index = bounds.shape[0] - 1
    columns = np.zeros((8, count), np.int64)
    starts: Longs = columns[:2].ravel()
    paints: Longs = columns[2:4].ravel()
    placed: Longs = columns[4]
    pointers: Longs = columns[5]
    lengths: Longs = columns[6]
    closed: Longs = columns[7]
    table = np.empty((placements.shape[0], 3), np.int64)
    repeats: Longs = table.ravel()
    done: Index = 0
    for i in range(placements.shape[0]):
        at = placements[i]
        if placed[at.path]:
            first = address(paths[bounds[at.path]])
            repeats[3 * done] = at.path
            repeats[3 * done + 1] = at.x + cast(Long, floor(first.x0))
            repeats[3 * done + 2] = at.y + cast(Long, floor(first.y0))
            done += 1
        else:
            placed[at.path], starts[2 * at.path], starts[2 * at.path + 1] = True, at.x, at.y
    rows = curve_steps(paths)
    data, row_size = rows.tobytes(), cast(Index, rows.strides[0])
    forms: dict[bytes, int] = {}
    for path in range(count):
        first, last = address(paths[bounds[path]]), address(paths[bounds[path + 1] - 1])
        paints[path], paints[count + path] = first.left, first.right
        starts[2 * path] = cast(Long, (starts[2 * path] + first.x0) * STEPS_PER_PIXEL)
        starts[2 * path + 1] = cast(Long, (starts[2 * path + 1] + first.y0) * STEPS_PER_PIXEL)
        known = len(forms)
        pointers[path] = known - forms.setdefault(data[row_size * bounds[path] : row_size * bounds[path + 1]], known)
        lengths[path] = 0 if pointers[path] else bounds[path + 1] - bounds[path]
        closed[path] = first.x0 == last.x1 and first.y0 == last.y1
    is_new = columns[5] == 0
    coder.write(Model.HEADER, count)
    coder.write(Model.PAINT, paints)
    coder.write(Model.PLACED, placed)
    coder.write(Model.FORM, pointers)
    coder.write(Model.LENGTH, columns[6][is_new] - 1)
    coder.write(Model.CLOSED, columns[7][is_new])
    CurveCoder(coder, *size).code(starts, lengths, closed, np.frombuffer(bytearray().join(forms), np.int64))
    return table[:done]
