"""Work on label arrays a run at a time. Masks are mostly runs, so this spares sorting and searching most samples."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def runs(array: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The value and the length of each run, in C order."""
    flat = array.ravel()
    starts = np.concatenate([[0], np.flatnonzero(flat[1:] != flat[:-1]) + 1])
    return flat[starts], np.diff(starts, append=len(flat))


def distinct(parts: Iterable[NDArray[Any]]) -> NDArray[Any]:
    """The sorted values of an array that comes in parts."""
    return np.unique(np.concatenate([np.unique(runs(part)[0]) for part in parts]))
