"""NumPy's `.npy` arrays: pictures, masks and volumes."""

import io
import math
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from lshsk.core.picture import Picture
from lshsk.core.tree.model import check_voxels
from lshsk.core.tree.nodes import MAX_CHANNELS
from lshsk.errors import InputError
from lshsk.files.readers.pixels import decode_array
from lshsk.files.source import Source


def is_ours(file: IO[bytes]) -> bool:
    """By its shape and type. One that is damaged counts, since it must be reported."""
    try:
        return _is_usable(*_header(file))
    except InputError:
        return True


def read(file: IO[bytes], source: Source) -> Picture:
    array = read_array(file)
    if array.ndim == 3 and array.shape[2] > MAX_CHANNELS:
        raise InputError(f"an array of shape {array.shape} is a volume: sketch it with --method tree")
    return decode_array(array).picture()


def read_array(file: IO[bytes]) -> NDArray[Any]:
    """Nothing is unpickled, and no memory is taken for more than the file holds."""
    shape, dtype = _header(file)
    check_array(shape, dtype)
    start = file.tell()
    if file.seek(0, io.SEEK_END) - start < math.prod(shape) * dtype.itemsize:
        raise InputError("the array is cut short")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def check_array(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if not _is_usable(shape, dtype):
        raise InputError(f"an array of {dtype} with shape {shape} is not an image or a volume")
    check_voxels(math.prod(shape))


def _is_usable(shape: tuple[int, ...], dtype: np.dtype[Any]) -> bool:
    return len(shape) in (2, 3) and min(shape) >= 1 and dtype.kind in "buif" and dtype.itemsize <= 8


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
    except Exception as error:  # numpy parses the header as Python text, which fails in many ways.
        raise InputError("the array is damaged at its start") from error
    return shape, dtype
