from lshsk.core.geometry.curves cimport CurveIn
from lshsk.core.types cimport Real

cdef Real bulge_of(CurveIn curve) noexcept nogil
