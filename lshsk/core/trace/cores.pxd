cdef struct Core:
    # Sums over one core's runs, and over a sample of their colors.
    double area
    double runs
    double samples
    double sums[4]
    double squares[4]
    int flat
    int paint

ctypedef Core[::1] Cores
ctypedef Core* CorePtr
