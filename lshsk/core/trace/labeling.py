# cython kernel
"""A paint for each pixel, which is all that is needed to follow the cracks between paints."""

from typing import Any

import numpy as np
from cython import address, cclass
from cython.cimports.lshsk.core.trace.labeling import CORE, GRAZED, PAINT
from cython.cimports.lshsk.core.types import Index, Shorts2D
from numpy.typing import NDArray

PAINT_BITS: int = PAINT
CORE_BIT: int = CORE


@cclass
class Labeling:
    """`mask` has the bits of a label that number its paint."""

    def __init__(self, labels: NDArray[np.uint16], mask: Index = PAINT) -> None:
        rows: Shorts2D = labels
        self.labels, self.label, self.mask, self.ground = labels, address(rows[0, 0]), mask, -1
        self.height, self.width = labels.shape

    def paints_at(self, places: Any) -> NDArray[np.uint16]:
        paints: NDArray[np.uint16] = self.labels[places] & self.mask
        return paints

    def rim(self) -> NDArray[np.uint16]:
        """The paints met on a clockwise walk along the frame from the top-left corner, one for each pixel's side."""
        width, height = self.width, self.height
        table = np.empty((1, 2 * (width + height)), np.uint16)
        paints: Shorts2D = table
        for x in range(width):
            paints[0, x] = self.label[x]
            paints[0, width + height + x] = self.label[width * height - 1 - x]
        for y in range(height):
            paints[0, width + y] = self.label[y * width + width - 1]
            paints[0, 2 * width + height + y] = self.label[(height - 1 - y) * width]
        for i in range(paints.shape[1]):
            paints[0, i] = self.ground if self.ground >= 0 and paints[0, i] & GRAZED else paints[0, i] & self.mask
        return table.ravel()

    def let_ground_pass(self, ground: Index, rows: NDArray[Any], columns: NDArray[Any]) -> None:
        """Beyond these pixels of the rim lies the ground, so that an edge may run between them and the frame."""
        self.ground = ground
        self.labels[rows, columns] |= GRAZED
