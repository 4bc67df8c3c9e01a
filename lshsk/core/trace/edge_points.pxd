from lshsk.core.trace.chains cimport ChainPtr, Crack, CrackPtr, EdgePointPtr
from lshsk.core.types cimport Flag, Index, Real

cdef Flag faces_edge(ChainPtr chain, CrackPtr cracks, Index index) noexcept nogil
cdef void place(EdgePointPtr point, Crack crack, Real shift) noexcept nogil
