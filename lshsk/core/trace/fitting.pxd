from lshsk.core.geometry.curves cimport CurveIn, CurvePtr
from lshsk.core.trace.chains cimport EdgePointPtr
from lshsk.core.types cimport Flag, Index, Real

cdef struct Tolerance:
    # How far, in pixels, a chain's points may lie from their curves.
    double rms
    double worst
    double rounding  # ... at a corner, which blur has rounded
    double jitter    # the points' own noise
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

cdef struct Chord:
    # A curve's chord: its middle, its direction and half its length.
    double x
    double y
    double cos
    double sin
    double half

cdef struct Misfit:
    double squares
    double worst

cdef struct EndMoves:
    # How far a curve's ends lie from where its points would have them, how surely, and what moving them would gain.
    Offset first
    Offset last
    double weight
    double gain

cdef struct System:
    # Normal equations in up to four unknowns.
    double matrix[4][4]
    double side[4]

ctypedef Circle* CirclePtr
ctypedef System* SystemPtr
ctypedef Chord* ChordPtr

cdef Chord chord_of(CurveIn curve) noexcept nogil
cdef Offset offset_from(CurveIn curve, ChordPtr chord, Real x, Real y) noexcept nogil
cdef Misfit misfit_of(CurveIn curve, EdgePointPtr points, Index count, Flag hard, Real limit) noexcept nogil
cdef EndMoves end_moves(CurveIn curve, EdgePointPtr points, Index count, Flag hard) noexcept nogil
cdef Flag fit_params(CurvePtr curve, EdgePointPtr points, Index count, Index degree) noexcept nogil
