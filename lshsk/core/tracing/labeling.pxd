from lshsk.core.tracing.canvas cimport Color

cdef enum:
    MOST_NEARBY = 12

cdef struct Nearby:
    # The paints that a pixel may be a blend of.
    int count
    int paint[MOST_NEARBY]
    int distance[MOST_NEARBY]
    Color color[MOST_NEARBY]

cdef struct Verdict:
    int major
    int minor
    float minor_share
    float excess

ctypedef Nearby* NearbyPtr
