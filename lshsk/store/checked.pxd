from libc.stdint cimport int64_t, uint8_t, uint32_t

ctypedef const uint8_t* BytesIn
ctypedef const uint32_t[::1] Sums
ctypedef uint32_t[::1] NewSums
ctypedef const int64_t[::1] Rows

cdef enum:
    BLOCK = 512
