# cython kernel
"""The locality-sensitive hash of a sub-sketch: which side it lies on of each of 64 fixed hyperplanes.

The arithmetic is in whole numbers, so every machine gives the same code.
"""

import numpy as np
from cython import address, cast, cfunc, nogil
from cython.cimports.lshsk.core.types import Index, Ints, Ints2D, Void, Words
from cython.cimports.lshsk.search.types import ConstInts, ConstLevels2D, Word, Words2D
from numpy.typing import NDArray


def margins(sketches: ConstLevels2D, normals: ConstLevels2D, offsets: ConstInts) -> NDArray[np.int32]:
    """(sketches, 64): sketch · normal - offset."""
    result = np.empty((sketches.shape[0], 64), np.int32)
    out: Ints2D = result
    i: Index
    plane: Index
    k: Index
    with nogil:
        for i in range(sketches.shape[0]):
            sketch = address(sketches[i, 0])
            for plane in range(64):
                normal = address(normals[plane, 0])
                total = -offsets[plane]
                for k in range(64):
                    total += sketch[k] * normal[k]
                out[i, plane] = total
    return result


def codes_of(margins: NDArray[np.int32]) -> NDArray[np.uint64]:
    """The first plane gives the top bit."""
    return np.packbits(margins > 0, axis=1).view(">u8").ravel().astype(np.uint64)


def likely_flips(margins: Ints2D, prefix: Index, count: Index) -> NDArray[np.uint64]:
    """(sketches, count): the sets of the top `prefix` bits that noise is likeliest to have flipped; first none."""
    flips = np.zeros((margins.shape[0], count), np.uint64)
    out: Words2D = flips
    costs: Ints = np.empty(count, np.int32)
    i: Index
    plane: Index
    with nogil:
        for i in range(margins.shape[0]):
            costs[:] = 1 << 29
            costs[0] = 0
            for plane in range(prefix):
                add_bit(out[i], costs, cast(Word, 1) << 63 - plane, max(margins[i, plane], -margins[i, plane]))
    return flips


@cfunc
@nogil
def add_bit(flips: Words, costs: Ints, bit: Word, cost: Index) -> Void:
    """Merge into the cheapest sets, which are in order, the same sets with one more bit."""
    last = costs.shape[0] - 1
    for source in range(last):
        total = costs[source] + cost
        if total >= costs[last]:
            return
        if not flips[source] & bit:
            place = last
            while costs[place - 1] > total:
                costs[place], flips[place] = costs[place - 1], flips[place - 1]
                place -= 1
            costs[place], flips[place] = total, flips[source] | bit
