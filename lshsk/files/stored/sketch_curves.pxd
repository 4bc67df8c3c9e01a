from lshsk.core.types cimport Long
from lshsk.files.stored.guesses cimport MISS_MODELS

cdef enum:
    RECENT = 16  # vertices that are remembered
    SIZES = 5

cdef enum:
    # The reasons for a guess.
    SAME = 1
    LOOP = 2       # in line with the path's start
    IN_LINE = 4
    MIRRORED = 8
    LENGTH = 16
    IN_ORDER = 32  # the curves before agree too
    PAIRED = 64    # and so does the curve's own number before this one
    DIAGONAL = 128

cdef enum:
    # The first of each group of the coder's models, which follow those of `sketch_columns`.
    KIND = 24
    QUESTION = KIND + 6
    MISS = QUESTION + 12
    STEP = MISS + 3 * MISS_MODELS
    BEND_QUESTION = STEP + 6 * SIZES
    BEND_MISS = BEND_QUESTION + 4
    BEND = BEND_MISS + MISS_MODELS

ctypedef Long Pair[2]
ctypedef Long Ring[2 * RECENT]
