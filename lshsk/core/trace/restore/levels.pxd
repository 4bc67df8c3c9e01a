from lshsk.core.trace.canvas cimport Color

ctypedef Color* ColorPtr

# Written out, so that the compiler makes each of them one vector instruction.
cdef inline Color add(Color a, Color b) noexcept nogil:
    return Color([a.level[0] + b.level[0], a.level[1] + b.level[1], a.level[2] + b.level[2], a.level[3] + b.level[3]])

cdef inline Color subtract(Color a, Color b) noexcept nogil:
    return Color([a.level[0] - b.level[0], a.level[1] - b.level[1], a.level[2] - b.level[2], a.level[3] - b.level[3]])

cdef inline Color multiply(Color a, Color b) noexcept nogil:
    return Color([a.level[0] * b.level[0], a.level[1] * b.level[1], a.level[2] * b.level[2], a.level[3] * b.level[3]])

cdef inline Color scale(Color a, float by) noexcept nogil:
    return Color([a.level[0] * by, a.level[1] * by, a.level[2] * by, a.level[3] * by])

cdef inline float inner(Color a, Color b) noexcept nogil:
    return (a.level[0] * b.level[0] + a.level[2] * b.level[2]) + (a.level[1] * b.level[1] + a.level[3] * b.level[3])

cdef inline float squared_gap(Color a, Color b) noexcept nogil:
    return inner(subtract(a, b), subtract(a, b))

cdef inline Color to_luma_chroma(Color c) noexcept nogil:
    cdef float luma = <float> 0.299 * c.level[0] + <float> 0.587 * c.level[1] + <float> 0.114 * c.level[2]
    return Color([luma, <float> 0.5 * (c.level[2] - luma), <float> 0.625 * (c.level[0] - luma), c.level[3]])

cdef inline Color from_luma_chroma(Color c) noexcept nogil:
    cdef float red = <float> 1.6 * c.level[2], blue = 2 * c.level[1]
    cdef float green = <float> (-0.299 / 0.587) * red - <float> (0.114 / 0.587) * blue
    return Color([c.level[0] + red, c.level[0] + green, c.level[0] + blue, c.level[3]])

cdef inline Color clip(Color c) noexcept nogil:
    """To what a file can hold."""
    cdef int i
    c = from_luma_chroma(c)
    for i in range(4):
        c.level[i] = min(max(c.level[i], <float> 0), <float> 255)
    return to_luma_chroma(c)

cdef ColorPtr colors_of(object levels) except *
