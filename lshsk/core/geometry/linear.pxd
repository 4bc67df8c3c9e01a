from lshsk.core.types cimport Flag, Index

ctypedef double* RealPtr

cdef Flag solve(RealPtr matrix, Index stride, RealPtr side, Index size) noexcept nogil
