from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from lshsk.core.trace.colors cimport Color, ColorPtr, blend, squared_gap
from lshsk.core.types cimport Flag, Index, Single

cdef enum:
    WHOLE = 0xFFFF
    REACH = 2   # pixels on either side that the blur touches
    MARGIN = 4  # pixels around the picture: REACH that are solved too, and REACH that those look at

cdef struct Cell:
    # A quarter of a pixel: a blend of two paints, with the minor one's share of WHOLE. A pure cell names one twice.
    uint8_t major
    uint8_t minor
    uint16_t share

ctypedef Cell* CellPtr
ctypedef Cell[:, ::1] Cells

cdef inline Cell cell_of(Index first, Index second, Single share) noexcept nogil:
    """`share` is the second paint's."""
    if share > <Single> 0.5:
        first, second, share = second, first, <Single> 1 - share
    cdef uint16_t steps = <uint16_t> (max(share, <Single> 0) * <Single> WHOLE)
    return Cell(first, second, steps) if steps and first != second else Cell(first, first, 0)

cdef inline Single share_of(Cell cell) noexcept nogil:
    return cell.share * <Single> (1.0 / <Single> WHOLE)

cdef inline Color color_of(Cell cell, ColorPtr paints) noexcept nogil:
    return blend(paints[cell.major], paints[cell.minor], share_of(cell))

cdef inline Cell differences(CellPtr cells, Index stride, Index columns, Index rows) noexcept nogil:
    """The bits in which any of these cells differs from the first. `columns` is even."""
    cdef uint32_t bits
    memcpy(&bits, cells, sizeof(Cell))
    cdef uint64_t first = <uint64_t> bits << 32 | bits, pair, different = 0
    for y in range(rows):
        for x in range(columns // 2):
            memcpy(&pair, cells + y * stride + 2 * x, sizeof(pair))
            different |= pair ^ first
    cdef uint32_t either = <uint32_t> (different | different >> 32)
    cdef Cell result
    memcpy(&result, &either, sizeof(Cell))
    return result

cdef inline Flag is_uniform(CellPtr cells, Index stride, Index columns, Index rows) noexcept nogil:
    """Whether these cells are all one pure paint."""
    cdef Cell different = differences(cells, stride, columns, rows)
    return not (cells.share | different.share | different.major)

cdef inline Index nearest_paint(ColorPtr paints, Index count, Color color) noexcept nogil:
    cdef Index i, nearest = 0
    cdef Single gap, least = squared_gap(color, paints[0])
    for i in range(1, count):
        gap = squared_gap(color, paints[i])
        if gap < least:
            nearest, least = i, gap
    return nearest

cdef Index best_ink(ColorPtr paints, Index count, Index ground, Color color) noexcept nogil
