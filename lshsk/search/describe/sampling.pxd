cimport cython
from lshsk.core.geometry.curves cimport Bounds, ConstCurves, CurveIn
from lshsk.core.geometry.projective cimport Transform
from lshsk.core.types cimport ConstBytes2D, Flag, Index, Real
from lshsk.search.types cimport ConstDoubles, ConstDoubles2D, ConstLongs, EdgeList

cdef struct Summary:
    Bounds bounds
    double length
    double contrast
    Py_ssize_t paper
    Py_ssize_t first_rim
    Py_ssize_t last_rim

ctypedef Summary* SummaryPtr
ctypedef Bounds* BoundsPtr

@cython.final
cdef class Sampler:
    cdef ConstCurves curves, rims
    cdef ConstLongs starts, color_starts
    cdef ConstBytes2D colors
    cdef ConstDoubles2D sizes
    cdef ConstDoubles precisions
    cdef object memory, buffer
    cdef SummaryPtr summaries
    cdef BoundsPtr blocks
    cdef EdgeList items
    cdef Index count, image
    cdef Transform transform
    cdef Bounds window, source
    cdef Real step, scale, flip, share
    cdef void summarize(self, Index image) noexcept nogil
    cdef object load(self, Index image, Transform transform, Bounds window, Real step)
    cdef void sample(self) noexcept nogil
    cdef void sample_curve(self, CurveIn curve) noexcept nogil
    cdef Bounds frame(self, Index image) noexcept nogil
    cdef Real lightness(self, Index image, Index paint) noexcept nogil
    cdef Real contrast(self, Index image, CurveIn curve) noexcept nogil
