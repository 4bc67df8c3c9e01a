from lshsk.core.geometry.curves cimport Bounds, Point
from lshsk.core.types cimport Real

cdef struct Transform:
    double m[3][3]

ctypedef const Transform* TransformIn

cdef Transform affine(Real xx, Real xy, Real x0, Real yx, Real yy, Real y0) noexcept nogil
cdef Point moved(TransformIn t, Real x, Real y) noexcept nogil
cdef Transform product(Transform outer, Transform inner) noexcept nogil
cdef Transform inverse(Transform t) noexcept nogil
cdef Transform tangent(Transform t, Point at) noexcept nogil
cdef Real determinant(Transform t) noexcept nogil
cdef Real turn_of(Transform t) noexcept nogil
cdef Real stretch_of(Transform t) noexcept nogil
cdef Transform similarity(Transform t, Point at) noexcept nogil
cdef Bounds bounds_under(Transform t, Bounds box) noexcept nogil
cdef Bounds grown(Bounds box, Real margin) noexcept nogil
cdef Bounds including(Bounds box, Point point) noexcept nogil
cdef Bounds intersection(Bounds one, Bounds other) noexcept nogil
cdef Real depth_in(Bounds box, Point point) noexcept nogil
