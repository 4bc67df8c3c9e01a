from lshsk.core.types cimport FloatPtr, Index, Single, Void

ctypedef struct Plane:
    Index width
    Index height
    Index size
    FloatPtr scratch

cdef Void blur(FloatPtr values, Plane plane, Index reach) noexcept nogil
cdef Void dilate(FloatPtr values, Plane plane, Index reach) noexcept nogil
cdef Void clear(FloatPtr values, Index size) noexcept nogil
cdef Void copy(FloatPtr source, FloatPtr target, Index size, Single gain) noexcept nogil
cdef Single total(FloatPtr values, Index size) noexcept nogil
cdef Single dot(FloatPtr weights, FloatPtr one, FloatPtr other, Index size) noexcept nogil
cdef Single peak(FloatPtr values, Index size) noexcept nogil
cdef Void find_directions(FloatPtr ink, FloatPtr maps, Plane plane, Single faint) noexcept nogil
