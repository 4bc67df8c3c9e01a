"""Arrays of records, and lists of different lengths kept in one array."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


def join(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """As `numpy.concatenate` on arrays of one type, less the time that it takes to compare records' fields."""
    joined = np.frombuffer(bytearray().join([array.tobytes() for array in arrays]), arrays[0].dtype)
    return joined.reshape(-1, *arrays[0].shape[1:])


def copy_of(records: NDArray[Any]) -> NDArray[Any]:
    """NumPy copies records field by field, at several times this cost."""
    return np.ndarray(records.shape, records.dtype, bytearray(records.tobytes()))


def grown(plane: NDArray[Any], times: int = 1) -> NDArray[Any]:
    """The greatest of each value and its eight neighbors. Importing scipy for this would double a short run."""
    for _ in range(2 * times):
        tall = plane.copy()
        np.maximum(tall[1:], plane[:-1], out=tall[1:])
        np.maximum(tall[:-1], plane[1:], out=tall[:-1])
        plane = tall.T
    return np.ascontiguousarray(plane)


class Lists(NamedTuple):
    """Lists of different lengths, end to end: list i is values[starts[i]:starts[i + 1]]."""

    values: NDArray[Any]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, values: NDArray[Any], lengths: NDArray[Any] | Sequence[int]) -> Self:
        starts = np.zeros(len(lengths) + 1, np.int64)
        starts[1:] = lengths
        return cls(values, starts.cumsum())

    @classmethod
    def of_arrays(cls, arrays: Sequence[NDArray[Any]]) -> Self:
        return cls.of(join(arrays), list(map(len, arrays)))

    @classmethod
    def of_bytes(cls, texts: Sequence[bytes]) -> Self:
        return cls.of(np.frombuffer(b"".join(texts), np.uint8), list(map(len, texts)))

    @property
    def lengths(self) -> NDArray[np.int64]:
        return self.starts[1:] - self.starts[:-1]

    @property
    def owners(self) -> NDArray[np.int64]:
        """The list that each value is in."""
        return np.arange(len(self.starts) - 1).repeat(self.lengths)

    def take(self, numbers: NDArray[Any]) -> Self:
        """These lists, in this order."""
        lengths = self.lengths[numbers]
        taken = self.of(self.values, lengths)
        places = np.arange(taken.starts[-1]) + (self.starts[numbers] - taken.starts[:-1]).repeat(lengths)
        return taken._replace(values=self.values.take(places, axis=0))

    def split(self) -> list[NDArray[Any]]:
        return [self.values[start:stop] for start, stop in pairwise(self.starts.tolist())]


def logistic(logits: NDArray[Any]) -> NDArray[np.float64]:
    """Probabilities from log odds."""
    return np.asarray((1 + np.tanh(logits / 2, dtype=float)) / 2)
