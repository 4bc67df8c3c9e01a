cdef struct Placement:
    int path
    int x
    int y

ctypedef Placement[::1] Placements
ctypedef const Placement[::1] ConstPlacements
