from lshsk.core.tracing.canvas cimport Color

cdef struct Nearby:
    # The paints that a pixel may be a blend of.
    int count
    int paint[11]
    int distance[11]
    Color color[11]

cdef struct Verdict:
    int major
    int minor
    float minor_share
    float excess

ctypedef Nearby* NearbyPtr
