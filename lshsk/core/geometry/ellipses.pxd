from lshsk.core.geometry.curves cimport CurveIn

cdef struct Axes:
    double x
    double y
    double major
    double minor
    double angle

cdef Axes axes_of(CurveIn conic) noexcept nogil
