from lshsk.core.trace.fitting cimport CirclePtr
from lshsk.core.trace.tiling cimport Piece, PiecePtr, TilingPtr
from lshsk.core.trace.vertices cimport VertexPtr
from lshsk.core.types cimport Index, Real

cdef Real CORNER_SINE

cdef Real gap_to(CirclePtr circle, Real x, Real y) noexcept nogil
cdef Piece piece_at(TilingPtr tiling, Index index) noexcept nogil
cdef Real meet(TilingPtr tiling, PiecePtr first, PiecePtr second, VertexPtr vertex) noexcept nogil
cdef void sharpen_corners(TilingPtr tiling) noexcept nogil
