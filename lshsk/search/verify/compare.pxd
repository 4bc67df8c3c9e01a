cimport cython
from lshsk.core.geometry.curves cimport Bounds
from lshsk.core.geometry.projective cimport Transform
from lshsk.core.types cimport Bytes, Doubles, Flag, Index, Real
from lshsk.search.describe.edges cimport Edges, Landing
from lshsk.search.describe.sampling cimport Sampler
from lshsk.search.types cimport CandidatePtr, EdgePtr, EvidencePtr, SidePtr
from lshsk.search.verify.align cimport Alignment
from lshsk.search.verify.overlap cimport Overlap

cdef enum:
    DIRECTIONS = 16
    SLOTS = 512

cdef enum Place:
    INSIDE, BESIDE, UNSEEN

cdef struct Tally:
    float found
    float total

cdef struct Cause:
    float passing
    float foreign
    float hidden
    float buried
    float far

cdef struct Sighting:
    float tight
    float close
    float loose
    float cosine
    float depth
    int partner
    Place place

ctypedef Sighting* SightingPtr
ctypedef Tally* TallyPtr

@cython.final
cdef class Outline:
    cdef Sampler sampler
    cdef Index image
    cdef Edges edges
    cdef Transform back
    cdef Real share, offset, weight, found
    cdef Bytes memory
    cdef SightingPtr sightings
    cdef Doubles hull
    cdef TallyPtr borders, paints
    cdef object load(self, Sampler sampler, Index image, Transform transform, Bounds window, Real step)
    cdef Real hull_depth(self, Real x, Real y) noexcept nogil
    cdef Real frame_depth(self, Real x, Real y) noexcept nogil

@cython.final
cdef class Comparison:
    cdef Sampler query, images
    cdef Outline ours, theirs
    cdef Overlap overlap
    cdef Real polarity, step, tight, close, loose
    cdef object measure(self, CandidatePtr candidate, Alignment alignment, EvidencePtr evidence)
    cdef void find_partners(self, Outline own, Outline other) noexcept nogil
    cdef void sum_found(self, Outline own, SidePtr side) noexcept nogil
    cdef void sum_missing(self, Outline own, Outline other, SidePtr side) noexcept nogil
    cdef Cause cause_of(self, Outline own, Outline other, EdgePtr edge) noexcept nogil
    cdef Flag runs_on(self, Outline own, Outline other, EdgePtr edge) noexcept nogil
    cdef void compare_paints(self, Outline part, Outline whole, EvidencePtr evidence) noexcept nogil
    cdef Real color_gap(self, Outline part, Index paint, Outline whole, Index other) noexcept nogil
    cdef void measure_plainness(self, Outline part, EvidencePtr evidence) noexcept nogil
    cdef void set_boxes(self, Outline part, CandidatePtr candidate) noexcept nogil
