cimport cython
from lshsk.core.types cimport Bytes, Flag, Index, Long, Shorts2D, Void, Word

@cython.final
cdef class RangeCoder:
    cdef Flag reading
    cdef Bytes data
    cdef Index position
    cdef Word low, width
    cdef readonly Shorts2D odds, counts
    cdef Void make_room(self) except *
    cdef Void put(self, Index model, Long number, Flag is_signed) except *
    cdef Long code_number(self, Index model, Long number, Flag is_signed) noexcept nogil
    cdef Flag code_bit(self, Index model, Index question, Flag bit) noexcept nogil
    cdef inline Flag split(self, Word odds_of_zero, Flag bit) noexcept nogil
    cdef Word next_byte(self) noexcept nogil
    cdef Void put_byte(self) noexcept nogil
