# cython kernel
"""The locality-sensitive hash of a descriptor: which side it lies on of each of 64 fixed hyperplanes.

The arithmetic is in whole numbers, so every machine gives the same code.
"""

import numpy as np
from cython import address, nogil
from cython.cimports.lshsk.core.types import Index, Ints2D
from cython.cimports.lshsk.search.types import ConstInts, ConstLevels2D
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
