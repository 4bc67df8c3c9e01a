from lshsk.core.types cimport Index, Real

cdef enum:
    LINE = 0
    ARC = 1
    CONIC = 2
    POLYNOMIAL = 3

cdef struct Point:
    double x
    double y

cdef struct Bounds:
    double left
    double top
    double right
    double bottom

cdef struct Curve:
    double x0
    double y0
    double x1
    double y1
    double params[4]
    int kind
    int left
    int right
    int path

cdef struct Sample:
    float x
    float y
    float nx
    float ny
    float length
    int curve

ctypedef Curve[::1] Curves
ctypedef const Curve[::1] ConstCurves
ctypedef Sample[::1] Samples
ctypedef Curve* CurvePtr
ctypedef const Curve* CurveIn
ctypedef Sample* SamplePtr

cdef Point point_at(CurveIn curve, Real t) noexcept nogil
cdef Real distance(Point a, Point b) noexcept nogil
cdef Real length_of(CurveIn curve) noexcept nogil
cdef Bounds bounds_of(CurveIn curve) noexcept nogil
cdef Real nearest_t(CurveIn curve, Point point) noexcept nogil
cdef Curve reversed_curve(Curve curve) noexcept nogil
cdef Real arc_height(Real qq, Real qv, Real vv, Real side) noexcept nogil
cdef Index sample_count(CurveIn curve, Real step) noexcept nogil
cdef void sample_curve(CurveIn curve, Index index, Index count, SamplePtr out) noexcept nogil
