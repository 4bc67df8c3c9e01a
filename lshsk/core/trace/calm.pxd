from lshsk.core.trace.canvas cimport Canvas
from lshsk.core.types cimport BytePtr, Index, Real

cdef enum:
    SLOPED = 1
    ROUGH = 2

cdef struct Run:
    # Calm pixels [start, stop) of row y. `flat` if any of them has no slope.
    int y
    int start
    int stop
    int parent
    int flat

ctypedef Run[::1] Runs
ctypedef Run* RunPtr

cdef void grade_row(Canvas canvas, Index y, Real noise, BytePtr grades) noexcept nogil
cdef Index find_runs(Canvas canvas, BytePtr grades, RunPtr runs, Index capacity) noexcept nogil
cdef Index number_cores(RunPtr runs, Index count) noexcept nogil
