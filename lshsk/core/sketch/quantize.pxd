from lshsk.core.geometry.curves cimport CurvePtr
from lshsk.core.types cimport Real

cdef enum:
    STEPS_PER_PIXEL = 32

cdef Real snap(Real length) noexcept nogil
cdef void snap_params(CurvePtr curve) noexcept nogil
