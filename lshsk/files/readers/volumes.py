"""TIFF stacks as volumes, with a slice a page."""

import math
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from tifffile import TiffFile

from lshsk.core.tree.model import check_voxels
from lshsk.errors import InputError
from lshsk.files.readers.raster import in_our_words
from lshsk.files.readers.tiff import hearing


def read_stack(file: IO[bytes]) -> NDArray[Any]:
    """(slices, height, width), in the values and the type that are stored. A palette's indexes are the labels."""
    with in_our_words(), hearing() as complaints, TiffFile(file) as tiff:
        # A stack that was saved a page at a time has a series for each.
        stacks = tiff.series
        if any(stack.shape[-2:] != stacks[0].shape[-2:] or stack.dtype != stacks[0].dtype for stack in stacks):
            raise InputError("its pages differ in size or type, so they are not the slices of a volume")
        if any(stack.ndim > 3 or "S" in stack.axes for stack in stacks):
            raise InputError("its pages have several channels, and a volume has one value to a voxel")
        check_voxels(sum(math.prod(stack.shape) for stack in stacks))
        slices = [stack.asarray(maxworkers=1).reshape(-1, *stack.shape[-2:]) for stack in stacks]
        if complaints or not slices:
            raise ValueError("some of its slices are missing")
    return slices[0] if len(slices) == 1 else np.concatenate(slices)
