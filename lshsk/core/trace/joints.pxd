from lshsk.core.trace.fitting cimport Tolerance

cdef struct Span:
    # Points [start, stop), to be drawn by one curve from vertex `first` to vertex `last`.
    int start
    int stop
    int first
    int last
    int chain
    int kind
    int sharp  # it starts at a corner

ctypedef Span[::1] Spans
ctypedef Tolerance[::1] Tolerances
ctypedef Span* SpanPtr
