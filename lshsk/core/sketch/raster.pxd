cdef struct View:
    # Output pixel = (sketch point - (x, y)) * (scale_x, scale_y)
    double x
    double y
    double scale_x
    double scale_y

cdef struct Sums:
    double level[4]
    unsigned char byte[4]

cdef enum:
    STRETCH = 8  # pixels of one color that are written at a time

ctypedef float Change[4]
ctypedef unsigned char Stretch[4 * STRETCH]
