from lshsk.core.trace.canvas cimport Canvas
from lshsk.core.trace.runs cimport RunPtr
from lshsk.core.types cimport BytePtr, Index

cdef enum:
    SLOPED = 1
    ROUGH = 2
    ROUNDING = 1    # levels by which a flat or evenly shaded pixel may be off
    MAX_SLOPE = 24  # levels over two pixels: anything steeper is an edge
    CURVING = 3     # eighths of its slope by which a gradient may curve
    CHUNK = 16      # pixels graded at a time: a chunk of one color is passed over

ctypedef unsigned char Grades[4 * CHUNK]

cdef Index find_runs(Canvas canvas, BytePtr grades, RunPtr runs, Index capacity) noexcept nogil
