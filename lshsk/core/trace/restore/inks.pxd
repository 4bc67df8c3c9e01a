from lshsk.core.trace.colors cimport Color

cdef struct End:
    # The color at one end of a ramp, and the paint at the other.
    Color color
    Color ground
    float allowed  # how far a blend may miss the color
    float least    # the least share of ink in such a blend
    float oddity   # by how many times that the known paints miss it

ctypedef End* EndPtr
