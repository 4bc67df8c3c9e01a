cdef enum:
    FLAT = 0
    EDGE = 1
    CORNER = 2
    STROKE = 3
    JUNCTION = 4

cdef struct Leaf:
    int x
    int y
    int size
    int kind
    int curves[4]

ctypedef Leaf[::1] Leaves
ctypedef Leaf* LeafPtr
