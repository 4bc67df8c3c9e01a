from libc.stdint cimport int32_t, uint32_t

cdef struct Place:
    uint32_t path
    int32_t x
    int32_t y
    int32_t left
    int32_t right

ctypedef const Place[::1] Places
ctypedef const Place* PlaceIn

cdef enum:
    LENGTH_STEPS = 64
    K_STEPS = 4096
    KIND_MASK = 3
    DETACHED = 4
    MAX_BYTES_A_CURVE = 100
