from lshsk.core.trace.fitting cimport Offset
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

ctypedef Vertex[::1] Vertices
ctypedef Vertex* VertexPtr

cdef void pull(VertexPtr vertex, Offset offset, Real weight) noexcept nogil
cdef void solve_vertex(VertexPtr vertex, Real stiffness, Real furthest) noexcept nogil
