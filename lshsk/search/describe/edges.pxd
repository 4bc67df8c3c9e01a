cimport cython
from lshsk.core.types cimport Flag, Index, Real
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

cdef double PARALLEL

@cython.final
cdef class Edges:
    cdef EdgeList items
    cdef Grid grid
    cdef Landing shoot(self, Ray ray) noexcept nogil
    cdef Landing land_in_cell(self, Ray ray, Index cell, Landing best) noexcept nogil
    cdef Landing across(self, EdgePtr edge, Index side, Real length) noexcept nogil
    cdef Landing around(self, EdgePtr place) noexcept nogil
    cdef Landing nearest(self, Ray normal, Flag either_way) noexcept nogil
