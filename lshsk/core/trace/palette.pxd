from lshsk.core.trace.canvas cimport Color

cdef enum:
    MAX_CLUSTERS = 128

cdef struct Clusters:
    int count
    int size[MAX_CLUSTERS]
    Color mean[MAX_CLUSTERS]

ctypedef Clusters* ClustersPtr
