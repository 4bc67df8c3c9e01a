from lshsk.core.tracing.fitting cimport Leeway, Offset
from lshsk.core.types cimport Real

cdef struct Vertex:
    # Where curves meet, with the normal equations of their pulls on it. A vertex on the frame stays on it.
    double x
    double y
    double xx
    double xy
    double yy
    double pull_x
    double pull_y
    int locked_x
    int locked_y

cdef struct Span:
    # Marks [start, stop), to be drawn by one curve from vertex `first` to vertex `last`.
    int start
    int stop
    int first
    int last
    int chain
    int kind
    int sharp  # it starts at a corner

ctypedef Vertex[::1] Vertices
ctypedef Span[::1] Spans
ctypedef Leeway[::1] Leeways
ctypedef Vertex* VertexPtr
ctypedef Span* SpanPtr

cdef void pull(VertexPtr vertex, Offset offset, Real weight) noexcept nogil
cdef void give_way(VertexPtr vertex, Real stiffness, Real furthest) noexcept nogil
