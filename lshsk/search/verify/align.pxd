cimport cython
from lshsk.core.types cimport Doubles2D, Index, Ints, Real
from lshsk.search.describe.sampling cimport Sampler
from lshsk.search.verify.template cimport Template
from lshsk.search.types cimport CandidatePtr, EdgeList, Pose

@cython.final
cdef class Aligner:
    cdef Template template
    cdef Sampler sampler
    cdef EdgeList edges
    cdef Ints facings
    cdef Index count
    cdef Pose motion
    cdef Real offset, polarity
    cdef Doubles2D equations
    cdef void load(self, Index image, Pose pose, Real step, Real margin) noexcept nogil
    cdef Real converge(self, Real start, Real end, Index rounds) noexcept nogil
    cdef Real pull(self, Real tolerance) noexcept nogil
    cdef void move(self) noexcept nogil
    cdef Real tolerance(self, Index image, Pose pose) noexcept nogil
    cdef void rough(self, Index image, CandidatePtr candidate) noexcept nogil
    cdef void polish(self, Index image, CandidatePtr candidate) noexcept nogil
