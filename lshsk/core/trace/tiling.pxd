from lshsk.core.trace.chains cimport MarkPtr
from lshsk.core.trace.fitting cimport Circle, CirclePtr, Leeway, Offset
from lshsk.core.types cimport BytePtr, Flag, Index, Real

cdef struct Piece:
    # Marks [start, stop) of a chain, and the line or circle through them. On a loop the numbers may wrap.
    Py_ssize_t start
    Py_ssize_t stop
    Circle circle

cdef struct Tiling:
    # One chain, and the pieces found on it so far.
    MarkPtr marks
    Py_ssize_t count
    int closed
    int straight  # no circles: degree 1
    Leeway leeway
    BytePtr covered
    Piece* pieces
    Py_ssize_t piece_count

ctypedef Piece* PiecePtr
ctypedef Tiling* TilingPtr

cdef MarkPtr mark_at(TilingPtr tiling, Index index) noexcept nogil
cdef Offset offset_from_circle(CirclePtr circle, Real x, Real y) noexcept nogil
cdef Circle fit_circle(TilingPtr tiling, Index start, Index stop, Flag bent) noexcept nogil
cdef void tile_chain(TilingPtr tiling) noexcept nogil
