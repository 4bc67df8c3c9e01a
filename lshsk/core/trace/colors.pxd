# Arithmetic on colors of up to four channels, inlined into every kernel that uses it.
from libc.math cimport fabsf, sqrtf

cdef struct Color:
    float level[4]

cdef struct Mix:
    # The blend of two paints nearest to a color: the second's share, the distance left over, and the paints' distance.
    float share
    float miss
    float contrast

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

cdef inline float gap_between(Color a, Color b) noexcept nogil:
    """The largest difference in any channel."""
    a = subtract(a, b)
    return max(max(fabsf(a.level[0]), fabsf(a.level[2])), max(fabsf(a.level[1]), fabsf(a.level[3])))

cdef inline Color blend(Color first, Color second, float share) noexcept nogil:
    return add(first, scale(subtract(second, first), share))

cdef inline Mix mix_of(Color color, Color first, Color second) noexcept nogil:
    cdef Color way = subtract(second, first), offset = subtract(color, first)
    cdef float along = inner(way, offset), span = inner(way, way)
    # Clamped by arithmetic, since no processor can guess which pixels along an edge are blended.
    cdef float half = 0.5, tiny = 1e-30
    cdef float share = min((along + fabsf(along)) * half, span) / (span + tiny)
    return Mix(share, sqrtf(squared_gap(offset, scale(way, share))), sqrtf(span))
