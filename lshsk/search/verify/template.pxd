cimport cython
from lshsk.core.types cimport Flag, Index, Ints2D, Floats2D, Real
from lshsk.search.describe.edges cimport Edges
from lshsk.search.types cimport EdgePtr, Window

@cython.final
cdef class Template:
    cdef Edges edges
    cdef Window frame, window
    cdef Real step, radius, length, weight, precision, cell, density, reach, thin_width, least_offset, most_offset, ink_width
    cdef Real along_x, along_y
    cdef Index ink, columns, rows
    cdef Flag has_thin_strokes
    cdef readonly Flag is_cut
    cdef Ints2D nearest
    cdef void mark(self, Index i, Index facing, Floats2D distances) noexcept nogil
    cdef Index lookup(self, Real x, Real y, Index facing) noexcept nogil
    cdef Flag is_thin(self, EdgePtr edge) noexcept nogil
    cdef Real tolerance(self, Real precision, Real zoom) noexcept nogil

cdef Index facing_of(Real nx, Real ny) noexcept nogil
