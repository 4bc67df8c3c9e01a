cdef enum:
    MAX_RIVALS = 6

cdef struct Rivals:
    # The paints in a cell's 3x3 window, and each one's mean share of it.
    int count
    int paint[MAX_RIVALS]
    float share[MAX_RIVALS]

cdef struct Choice:
    # Two paints, the second one's share, and the squared distance between them.
    int first
    int second
    float share
    float contrast

cdef struct Row:
    float level[20]

ctypedef Rivals* RivalsPtr
