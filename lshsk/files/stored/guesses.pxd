cimport cython
from libc.stdint cimport uint8_t

from lshsk.core.types cimport Index, Long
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
    cdef Long values[MAX_GUESSES]
    cdef uint8_t reasons[MAX_GUESSES]
    cdef uint8_t slots[SLOTS]  # by its last bits, the guess that a value may be near

    cdef inline void offer(self, Long value, Index reason) noexcept nogil:
        """One that is near an earlier guess only adds its reason to that."""
        cdef Index i = self.slots[value & (SLOTS - 1)], near
        if i < self.count and -REACH <= self.values[i] - value <= REACH:
            self.reasons[i] |= reason
        elif self.count < MAX_GUESSES:
            self.values[self.count], self.reasons[self.count] = value, reason
            for near in range(-REACH, REACH + 1):
                self.slots[(value + near) & (SLOTS - 1)] = self.count
            self.count += 1

    cdef Long code(self, Long value, Long origin, Index question, Index miss, Index fallback) noexcept nogil
