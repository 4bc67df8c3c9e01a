cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memset

from lshsk.core.types cimport Index, Long, Word
from lshsk.files.stored.range_coder cimport RangeCoder

cdef enum:
    REACH = 2  # how far a number may lie from the guess that it takes
    MISS_MODELS = 4  # the first two reasons tell by how much a guess tends to miss
    MAX_GUESSES = 128
    SLOTS = 2048

@cython.final
cdef class Guesses:
    cdef RangeCoder coder
    cdef Index count
    cdef Long values[MAX_GUESSES + 1]
    cdef uint8_t reasons[MAX_GUESSES + 1]
    cdef uint8_t slots[SLOTS + 2 * REACH]  # by its last bits, the guess that a value may be near

    cdef inline void offer(self, Long value, Index reason) noexcept nogil:
        """One that is near an earlier guess only adds its reason to that."""
        # With no branch, since no processor could foresee it. A full list overwrites its spare entry.
        cdef Index slot = value & (SLOTS - 1), i = self.slots[slot + REACH], count = self.count
        cdef bint is_new = (i >= count) | (<Word> (self.values[i] - value + REACH) > 2 * REACH)
        i += is_new * (count - i)
        self.values[count], self.reasons[count] = value, 0
        self.reasons[i] |= reason
        memset(self.slots + slot, i, 2 * REACH + 1)
        self.count = min(count + is_new, MAX_GUESSES)

    cdef Long code(self, Long value, Long origin, Index question, Index miss, Index fallback) noexcept nogil
