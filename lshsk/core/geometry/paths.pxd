from lshsk.core.geometry.curves cimport CurveIn, Point
from lshsk.core.types cimport Doubles2D, Index, Real

cdef Real bulge_of(CurveIn curve) noexcept nogil
cdef Point foot_on(Point point, Doubles2D line, Index segment) noexcept nogil
