from libc.string cimport memcpy

from lshsk.core.types cimport Index, Word

cdef enum:
    MAX_RIVALS = 19  # two in each cell of a window, and one from elsewhere

cdef struct Rivals:
    # The paints in a cell's 3x3 window, the sum of each one's shares there, and what it would cost the cell by itself.
    int count
    int paint[MAX_RIVALS]
    int share[MAX_RIVALS]
    float cost[MAX_RIVALS]

cdef struct Choice:
    # Two paints, the second one's share, and the squared distance between them.
    int first
    int second
    float share
    float contrast

cdef struct Row:
    float level[20]

ctypedef Rivals* RivalsPtr

cdef inline Index lowest_bit(Word bits) noexcept nogil:
    """Its number, which is the exponent of that bit alone as a float."""
    cdef float alone = <long long> (bits & (~bits + 1))
    cdef unsigned int pattern
    memcpy(&pattern, &alone, 4)
    return (pattern >> 23) - 127
