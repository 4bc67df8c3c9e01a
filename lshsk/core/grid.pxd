from lshsk.core.curves cimport CurveIn, CurvePtr
from lshsk.core.types cimport Index, Real

cdef enum:
    STEPS_PER_PIXEL = 32

cdef Real snap(Real length) noexcept nogil
cdef Index shape_terms(Index kind) noexcept nogil
cdef Real shape_step(CurveIn curve, Index term) noexcept nogil
cdef void complete_shape(CurvePtr curve) noexcept nogil
cdef void snap_shape(CurvePtr curve) noexcept nogil
