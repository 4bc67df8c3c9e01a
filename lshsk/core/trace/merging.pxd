from lshsk.core.trace.fitting cimport Offset

cdef struct EndMoves:
    # How far a curve's ends lie from where its points would have them, how surely, and what moving them would gain.
    Offset first
    Offset last
    double weight
    double gain
