from lshsk.core.types cimport Real
from lshsk.search.types cimport Pose, Word

cdef Real scale_of(Pose pose) noexcept nogil
cdef Pose compose(Pose outer, Pose inner) noexcept nogil
cdef Pose invert(Pose pose) noexcept nogil
cdef Word pack(Pose keypoint) noexcept nogil
cdef Pose unpack(Word word) noexcept nogil
