cimport cython
from lshsk.core.geometry.curves cimport ConstCurves, CurveIn
from lshsk.core.types cimport ConstBytes2D, Index, Real
from lshsk.search.types cimport ConstDoubles, ConstDoubles2D, ConstLongs, EdgeList, EdgePtr, Pose, Window

@cython.final
cdef class Sampler:
    cdef ConstCurves curves
    cdef ConstLongs starts, color_starts
    cdef ConstBytes2D colors
    cdef ConstDoubles2D sizes
    cdef ConstDoubles precisions
    cdef Index image
    cdef Pose pose
    cdef Window window
    cdef Real step, full_contrast
    cdef Index sample(self, Index image, Pose pose, Window window, Real step, EdgeList out) noexcept nogil
    cdef Index sample_curve(self, CurveIn curve, EdgePtr out, Index room) noexcept nogil
    cdef Real lightness(self, Index paint) noexcept nogil
    cdef Real contrast(self, CurveIn curve) noexcept nogil
    cdef Real length(self, Index image) noexcept nogil
