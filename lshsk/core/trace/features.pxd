from lshsk.core.trace.canvas cimport Canvas
from lshsk.core.types cimport Index, LongPtr

cdef void label_feature(Canvas canvas, Index seed, LongPtr stack) noexcept nogil
