from lshsk.core.geometry.curves cimport CurveIn, CurvePtr
from lshsk.core.trace.chains cimport MarkPtr
from lshsk.core.types cimport Flag, Index, Real

cdef struct Leeway:
    # How far, in pixels, a chain's marks may lie from their curves.
    double rms
    double worst
    double rounding  # ... at a corner, which blur has rounded
    double jitter    # the marks' own noise
    int hard

cdef struct Circle:
    # bend (dx² + dy²) + nx dx + ny dy + offset = 0, from (x, y), scaled to read as distance. A line has no bend.
    double x
    double y
    double bend
    double nx
    double ny
    double offset

cdef struct Offset:
    # From a curve to a point: the signed distance, along the unit normal (nx, ny).
    double distance
    double nx
    double ny

cdef struct Frame:
    # A curve's chord: its middle, its direction and half its length.
    double x
    double y
    double cos
    double sin
    double half

cdef struct Misfit:
    double squares
    double worst

cdef struct System:
    # Normal equations in up to four unknowns.
    double matrix[4][4]
    double side[4]

ctypedef Circle* CirclePtr
ctypedef System* SystemPtr
ctypedef Frame* FramePtr

cdef Flag solve(SystemPtr system, Index size) noexcept nogil
cdef Real beyond_margin(MarkPtr mark, Offset offset, Flag hard) noexcept nogil
cdef Frame frame_of(CurveIn curve) noexcept nogil
cdef Offset offset_from(CurveIn curve, FramePtr frame, Real x, Real y) noexcept nogil
cdef Misfit misfit_of(CurveIn curve, MarkPtr marks, Index count, Flag hard) noexcept nogil
cdef Flag fit_shape(CurvePtr curve, MarkPtr marks, Index count, Index degree) noexcept nogil
