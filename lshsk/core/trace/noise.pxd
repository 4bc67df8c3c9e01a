cdef struct Tally:
    # Steps between neighbors along the rows. A start is the first step after a flat stretch.
    Py_ssize_t steps
    Py_ssize_t starts
    Py_ssize_t crisp_starts
    Py_ssize_t zigzags
    double energy

ctypedef Tally* TallyPtr
