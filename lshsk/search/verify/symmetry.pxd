from lshsk.core.geometry.projective cimport Transform
from lshsk.core.types cimport Flag
from lshsk.search.verify.align cimport Aligner

cdef Transform plainest(Aligner aligner, Transform transform) noexcept nogil
