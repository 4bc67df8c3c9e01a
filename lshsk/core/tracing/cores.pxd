cdef struct Run:
    int y
    int start
    int stop
    int parent
    int flat

cdef struct Core:
    double area
    double runs
    double samples
    double sums[4]
    double squares[4]
    int flat
    int paint

ctypedef Run[::1] Runs
ctypedef Core[::1] Cores
ctypedef Run* RunPtr
ctypedef Core* CorePtr
