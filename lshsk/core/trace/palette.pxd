from lshsk.core.trace.canvas cimport Color

cdef enum:
    MOST_CLUSTERS = 128

cdef struct Clusters:
    int count
    int size[MOST_CLUSTERS]
    Color mean[MOST_CLUSTERS]

ctypedef Clusters* ClustersPtr
