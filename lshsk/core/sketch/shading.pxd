cdef struct Axes:
    # u = (x - left) * scale_x - 1, and likewise v
    double left
    double top
    double scale_x
    double scale_y

cdef struct Terms:
    # 1, u, v, u², uv, v², u³, u²v, uv², v³
    double value[10]

cdef struct Leftover:
    double worst
    double mean
    double rms
