cdef struct Bound:
    # A pixel may be off by floor + slope * (the contrast within `reach` pixels of it).
    double floor
    double slope
    int reach
    int strict  # bound the straight color as well as the premultiplied
    int dots    # a pixel out of bounds will be mended

cdef struct Errors:
    double total
    double worst
    Py_ssize_t failed

ctypedef Errors* ErrorsPtr
