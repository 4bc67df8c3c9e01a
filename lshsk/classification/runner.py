"""How training and discovery get at their inputs, without knowing of files, processes or progress bars."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.specimen import PORTRAIT_SIDE, Specimen

Value = TypeVar("Value")


class Runner(Protocol):
    def __call__(self, numbers: Sequence[int], work: Callable[[Specimen], Value]) -> Iterator[tuple[int, Value]]:
        """Do `work` on the inputs with these numbers, in order. One that fails may be reported and left out."""


def portraits_of(numbers: Sequence[int], run: Runner) -> NDArray[np.uint8]:
    drawn = dict(run(numbers, Specimen.portrait))
    blank = np.full((PORTRAIT_SIDE, PORTRAIT_SIDE), 255)
    return np.array([drawn.get(number, blank) for number in numbers], np.uint8).reshape(-1, *blank.shape)


def typical(vectors: NDArray[np.float32], groups: NDArray[np.intp]) -> list[int]:
    """For each group, numbered from 0, the row that agrees best with the rest of it."""
    members = np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum())[:-1]
    return [int(rows[(vectors[rows] @ vectors[rows].sum(axis=0)).argmax()]) for rows in members]


def batches(values: Iterable[Value], size: int) -> Iterator[list[Value]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch
