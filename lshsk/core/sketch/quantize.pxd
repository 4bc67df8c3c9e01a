from lshsk.core.geometry.curves cimport CurvePtr
from lshsk.core.types cimport Index, Real

cdef enum:
    STEPS_PER_PIXEL = 32

cdef Index param_count(Index kind) noexcept nogil
cdef Real snap(Real length) noexcept nogil
cdef void snap_params(CurvePtr curve) noexcept nogil
