from libc.stdint cimport uint8_t, uint16_t

from lshsk.core.types cimport ConstBytes3D, Flag, Index, Real, Shorts2D, Single

cdef enum:
    # A label is a paint's number and three flags.
    PAINT = 0x1FFF
    UNSET = 0x1FFF
    CORE = 0x2000
    UNEXPLAINED = 0x4000  # while labeling: no blend explains the pixel yet
    LEFT_TRACED = 0x4000
    TOP_TRACED = 0x8000
    MAX_PAINTS = 2048

cdef struct Color:
    float level[4]

cdef struct Mix:
    double share
    double miss
    double contrast

cdef class Canvas:
    cdef ConstBytes3D _pixels
    cdef const uint8_t* data
    cdef uint16_t* label
    cdef readonly object labels
    cdef readonly Index width, height, channels, paint_count
    cdef readonly Real noise
    cdef Color paint[MAX_PAINTS]
    cdef uint8_t shaded[MAX_PAINTS]

    cdef Color color_at(self, Index x, Index y) noexcept nogil
    cdef Index paint_at(self, Index x, Index y) noexcept nogil
    cdef Index nearest_paint(self, Color color, Real within) noexcept nogil
    cdef Index add_paint(self, Color color, Flag shaded) noexcept nogil

cdef Mix mix_of(Color color, Color first, Color second) noexcept nogil
cdef Single gap_between(Color first, Color second) noexcept nogil
cdef Color minus(Color a, Color b) noexcept nogil
cdef Single dot(Color a, Color b) noexcept nogil
