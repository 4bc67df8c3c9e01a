# cython kernel
"""Code a number that may well lie near one of several guesses."""

from typing import TYPE_CHECKING

from cython import cclass, cfunc, declare, final, nogil
from cython.cimports.lshsk.core.types import Index, Long
from cython.cimports.lshsk.files.stored.guesses import MISS_MODELS, REACH
from cython.cimports.lshsk.files.stored.range_coder import RangeCoder

# Beyond any picture. A damaged file's numbers are held within it, so that no sum of them overflows.
LARGEST = declare(Long, 2**36)


@final
@cclass
class Guesses:
    """A guess has a bit for each reason to make it, and the coder learns how good each set of reasons is."""

    if TYPE_CHECKING:
        count: Index
        values: list[Long]
        reasons: list[Index]

    def __init__(self, coder: RangeCoder) -> None:
        self.coder = coder

    @cfunc
    @nogil
    def code(self, value: Long, origin: Long, question: Index, miss: Index, fallback: Index) -> Long:
        """Ask of each guess in turn whether it is within reach, and by how much it misses; else go from the origin.

        The last three are models. The guesses are used up.
        """
        count, self.count = self.count, 0
        model: Index = fallback
        for i in range(count):
            if self.coder.code_bit(question, self.reasons[i], -REACH <= value - self.values[i] <= REACH):
                origin, model = self.values[i], miss + self.reasons[i] % MISS_MODELS
                break
        return min(max(origin + self.coder.code_number(model, value - origin, True), -LARGEST), LARGEST)
