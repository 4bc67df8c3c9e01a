cimport cython
from lshsk.core.types cimport Flag, Floats2D, Index, Real, Single
from lshsk.core.geometry.curves cimport Bounds
from lshsk.core.geometry.point_grid cimport Grid
from lshsk.search.types cimport EdgeList, EdgePtr

cdef struct Ray:
    double x
    double y
    double dx
    double dy
    double length

cdef struct Landing:
    Py_ssize_t edge
    double distance
    double cosine

cdef enum:
    PLACE_BITS = 22

ctypedef int Int

@cython.final
cdef class Edges:
    cdef EdgeList items
    cdef Grid grid
    cdef Floats2D table
    cdef Landing shoot(self, Ray ray) noexcept nogil
    cdef Landing land_in_cell(self, Ray ray, Index cell, Landing best) noexcept nogil
    cdef Landing across(self, EdgePtr edge, Index side, Real length) noexcept nogil
    cdef Landing around(self, EdgePtr place) noexcept nogil
    cdef Real weight_in(self, Bounds window) noexcept nogil
    cdef Flag is_in_wall(self, EdgePtr place) noexcept nogil
    cdef Landing nearest(self, Ray normal, Single penalty) noexcept nogil
