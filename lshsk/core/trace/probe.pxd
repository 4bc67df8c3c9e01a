cdef struct Votes:
    # Sums over the edges and specks that the probe met.
    double crisp
    double soft
    double fades
    double specks
    double speck_heights
    double edges
    double rises   # in the steepest pixel of each edge
    double climbs  # over the whole of it
    double slopes  # over the three pixels around the steepest
    double blends  # edges that are neither level nor upright, and have a pixel between their two sides
    double webs    # of those, the ones where it is a color of the web palette
    double bends
    double linear  # of those, how many more are straighter in linear light than are not

ctypedef Votes* VotesPtr

cdef struct Bends:
    # Of an edge, if its pixels were blended as they are stored, and if in linear light.
    float encoded
    float linear
