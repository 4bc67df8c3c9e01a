from lshsk.core.geometry.curves cimport CurveIn, Point
from lshsk.core.types cimport Index, Real

cdef enum:
    MAX_PIECES = 32

cdef struct Cubic:
    Point points[4]

cdef struct Spline:
    Cubic pieces[MAX_PIECES]

ctypedef Cubic* CubicPtr
ctypedef Spline* SplinePtr

cdef Index fit_spline(CurveIn curve, Real tolerance, SplinePtr spline) noexcept nogil
