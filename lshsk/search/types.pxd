# The records that the search kernels share. records.py has the same layouts for NumPy.
from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t, uint64_t
from lshsk.core.geometry.curves cimport Bounds
from lshsk.core.geometry.projective cimport Transform

cdef struct Pose:
    double a
    double b
    double x
    double y
    double flip

cdef struct Edge:
    float x
    float y
    float nx
    float ny
    float length
    float weight
    float chords[2]
    float landings[2]
    int opposite[2]
    int paints[2]
    int path

cdef enum:
    DARK = 0
    LIGHT = 1
    RIM = -1

cdef struct Pair:
    int64_t image
    uint64_t rank
    uint64_t keypoint
    int probe
    float vote

cdef struct Candidate:
    int64_t image
    uint64_t rank
    double votes
    Transform transform
    double share
    Bounds box
    Bounds query_box
    double score

cdef struct Chain:
    float x
    float y
    float length
    float lines
    float slope
    float flicker
    float near_step
    float step
    float colors[2][3]
    float grains[2][4]

cdef struct Glance:
    float part
    float whole
    float extent
    float asked
    float pixels
    float length
    float tight
    float steady
    float turn
    float stretch
    float votes
    float reframing
    float lead
    float clutter
    float kept

cdef struct Span:
    float share
    float length
    float pixels
    float bend
    float convex
    float salience
    float contrast
    float silhouette
    float rim
    float beside
    float depth
    float core_depth
    float tight
    float close
    float loose
    float facing
    float path_share
    float path_found
    float path_extent
    float path_bend
    float path_convex
    float border_found
    float paint_found
    float foreign
    float recolored
    float passing
    float on_paper
    float hidden
    float covered
    float buried
    float far
    float thin

cdef struct Side:
    float spans
    float inside
    float beside
    float cut
    float tight
    float close
    float loose
    float length
    float flaw

cdef struct Evidence:
    Side part
    Side whole
    float asked
    float coarseness
    float steady
    float color_gap
    float parallel
    float square
    float round
    float mirrored
    float turn
    float zoom
    float stretch
    float tilt
    float pen
    float reframing

cdef struct Cursor:
    const uint64_t* codes
    const uint64_t* keypoints
    const uint32_t* slots
    const int64_t* images
    const uint64_t* ranks
    unsigned char* seen
    Py_ssize_t size
    Py_ssize_t slot_count
    Py_ssize_t start
    Py_ssize_t at
    Py_ssize_t read

ctypedef uint64_t Word
ctypedef Pose[::1] Poses
ctypedef Edge[::1] EdgeList
ctypedef Edge* EdgePtr
ctypedef Evidence[::1] Evidences
ctypedef Evidence* EvidencePtr
ctypedef Chain[::1] Chains
ctypedef Chain* ChainPtr
ctypedef Glance[::1] Glances
ctypedef Side* SidePtr
ctypedef Span[::1] Spans
ctypedef Span* SpanPtr
ctypedef Pair[::1] Pairs
ctypedef Candidate[::1] Candidates
ctypedef Candidate* CandidatePtr
ctypedef int16_t[:, ::1] Levels2D
ctypedef int16_t* LevelPtr
ctypedef const uint32_t[::1] ConstSlots
ctypedef const int64_t[::1] ConstLongs
ctypedef const uint64_t[::1] ConstWords
ctypedef const double[::1] ConstDoubles
ctypedef const double[:, ::1] ConstDoubles2D
ctypedef int64_t[:, ::1] Longs2D
ctypedef Cursor* CursorPtr
