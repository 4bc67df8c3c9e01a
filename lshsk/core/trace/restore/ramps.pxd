cdef struct Ramp:
    # Pixel `at` lies on the way from pixel `near` to pixel `far`, where the color stops changing.
    int at
    int near
    int far

ctypedef Ramp[::1] Ramps
