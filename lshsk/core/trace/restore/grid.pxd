from lshsk.core.trace.colors cimport Color, ColorPtr
from lshsk.core.trace.restore.cells cimport CellPtr
from lshsk.core.types cimport BytePtr, Bytes2D, Floats2D, Index

cdef enum:
    SPREAD = 5   # pixels across that a cell is blurred into
    TAPS = 10    # cells across that a pixel gathers
    BLOCK = 8    # pixels a side that share one noise level and one blur
    WINDOW = 24  # cells a side that a block gathers
    # What a cell is waiting for.
    ASLEEP = 0
    AWAKE = 1
    OPEN = 2     # to any paint, and not just its neighbors'

cdef struct Scratch:
    # For one block: every other tap, once for each column; a row of cells; and all rows, blurred along themselves.
    Color taps[SPREAD * BLOCK]
    Color line[WINDOW]
    Color across[WINDOW * BLOCK]

cdef class Grid:
    cdef readonly object levels, cells, residuals, noises, paints, gaps, taps, blurs
    cdef readonly float max_noise
    cdef object _stencils, _taps
    cdef Bytes2D _waiting
    cdef Floats2D noise, gap
    cdef Bytes2D blur
    cdef Index width, height, stride, paint_count
    cdef ColorPtr level, residual, paint, tap, stencil
    cdef CellPtr cell
    cdef BytePtr waiting
