from lshsk.core.tracing.canvas cimport Color

cdef enum:
    MOST_CLUSTERS = 128

cdef struct Clusters:
    int count
    int size[MOST_CLUSTERS]
    Color mean[MOST_CLUSTERS]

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
ctypedef Clusters* ClustersPtr
