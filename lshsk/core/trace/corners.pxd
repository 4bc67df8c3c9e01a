from lshsk.core.trace.fitting cimport CirclePtr
from lshsk.core.trace.pieces cimport Piece, PiecePtr, CoverPtr
from lshsk.core.trace.vertices cimport VertexPtr
from lshsk.core.types cimport Index, Real

cdef Real CORNER_SINE

cdef Real gap_to(CirclePtr circle, Real x, Real y) noexcept nogil
cdef Piece piece_at(CoverPtr cover, Index index) noexcept nogil
cdef Real meet(CoverPtr cover, PiecePtr first, PiecePtr second, VertexPtr vertex) noexcept nogil
cdef void sharpen_corners(CoverPtr cover) noexcept nogil
