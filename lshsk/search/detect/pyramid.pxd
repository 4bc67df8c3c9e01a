from lshsk.core.types cimport ConstBytePtr, FloatPtr, Index, Real, Void
from lshsk.search.detect.planes cimport Plane

# Takes (u, v) to (a u + b v + x, c u + d v + y).
ctypedef (double, double, double, double, double, double) Six

ctypedef struct Affine:
    Real a, b, x, c, d, y

ctypedef Affine* AffinePtr

ctypedef struct Level:
    ConstBytePtr pixels
    Index width
    Index height
    Real pixel

cdef Affine compose(Affine outer, Affine inner) noexcept nogil
cdef Real scale_of(Affine affine) noexcept nogil

cdef class Pyramid:
    cdef readonly list images
    cdef Level[48] levels
    cdef Index count

    cdef Void sample(self, Affine to_image, FloatPtr flow, Plane plane, FloatPtr out, Index finer) noexcept nogil
