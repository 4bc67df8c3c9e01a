cimport cython
from lshsk.core.types cimport Index, Ints, Real

cdef struct Cells:
    Py_ssize_t left
    Py_ssize_t top
    Py_ssize_t right
    Py_ssize_t bottom

@cython.final
cdef class Grid:
    cdef Real x, y, side, density
    cdef Index columns, rows
    cdef Ints starts, members
    cdef Cells around(self, Real x, Real y, Real reach) noexcept nogil
