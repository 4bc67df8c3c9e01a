from lshsk.core.trace.chains cimport EdgePointPtr
from lshsk.core.trace.fitting cimport Circle, CirclePtr, Tolerance, Offset
from lshsk.core.types cimport BytePtr, Flag, Index, Real

cdef struct Piece:
    # Points [start, stop) of a chain, and the line or circle through them. On a loop the numbers may wrap.
    Py_ssize_t start
    Py_ssize_t stop
    Circle circle

cdef struct Cover:
    # One chain, and the pieces found on it so far.
    EdgePointPtr points
    Py_ssize_t count
    int closed
    int straight  # no circles: degree 1
    Tolerance tolerance
    BytePtr covered
    Piece* pieces
    Py_ssize_t piece_count

cdef struct Moments:
    # Of points at (u, v) from (x, y) along (cos, sin), with q = u² + v²: means, and sums of products about those.
    double x, y, cos, sin
    double u, v, q
    double uu, uq, qq, uv, qv

ctypedef Moments* MomentsPtr
ctypedef const void* Opaque
ctypedef int Int
ctypedef Piece* PiecePtr
ctypedef Cover* CoverPtr

cdef EdgePointPtr edge_point(CoverPtr cover, Index index) noexcept nogil
cdef Offset offset_from_circle(CirclePtr circle, Real x, Real y) noexcept nogil
cdef Circle fit_circle(CoverPtr cover, Index start, Index stop, Flag bent) noexcept nogil
cdef void cover_chain(CoverPtr cover) noexcept nogil
