from lshsk.core.geometry.curves cimport Bounds, Point
from lshsk.core.types cimport Real

cdef struct Transform:
    double m[3][3]

ctypedef const Transform* TransformIn

cdef Transform affine(Real xx, Real xy, Real x0, Real yx, Real yy, Real y0) noexcept nogil
cdef Transform product(Transform outer, Transform inner) noexcept nogil
cdef Transform inverse(Transform t) noexcept nogil
cdef Transform tangent(Transform t, Point at) noexcept nogil
cdef Real determinant(Transform t) noexcept nogil
cdef Real turn_of(Transform t) noexcept nogil
cdef Real stretch_of(Transform t) noexcept nogil
cdef Transform similarity(Transform t, Point at) noexcept nogil
cdef Bounds bounds_under(Transform t, Bounds box) noexcept nogil
cdef Bounds grown(Bounds box, Real margin) noexcept nogil
cdef Bounds intersection(Bounds one, Bounds other) noexcept nogil

# These run for every point, so they are here to be inlined.

cdef inline Point moved(TransformIn t, Real x, Real y) noexcept nogil:
    cdef Real near = 1 / (t.m[2][0] * x + t.m[2][1] * y + t.m[2][2])
    return Point((t.m[0][0] * x + t.m[0][1] * y + t.m[0][2]) * near, (t.m[1][0] * x + t.m[1][1] * y + t.m[1][2]) * near)

cdef inline Bounds including(Bounds box, Point point) noexcept nogil:
    return Bounds(min(box.left, point.x), min(box.top, point.y), max(box.right, point.x), max(box.bottom, point.y))

cdef inline Real depth_in(Bounds box, Point point) noexcept nogil:
    """How far a point is inside the nearest side; negative outside."""
    return min(point.x - box.left, box.right - point.x, point.y - box.top, box.bottom - point.y)
