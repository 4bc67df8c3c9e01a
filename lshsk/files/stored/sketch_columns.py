"""The stored recursive sketch: the columns of numbers that it holds, in order. See docs/formats.md."""

from enum import IntEnum, auto

MEMBERS = "sketch1", "sketch2"
"""Format 2 is format 1 followed by extras, and is written only for a sketch that has some."""
FIRST_FORMAT_PAINTS, FIRST_FORMAT_LABELS = 2**13, 256
DPI_STEPS = 1000
FREE_CURVES, CURVES_A_BYTE = 2**20, 512
"""A file may unfold to so many curves and so many more for each byte, so that a tiny one cannot fill the memory."""
INSETS_MEMBER = "insets"


class Extra(IntEnum):
    DPI = 0
    LABELS = auto()
    PALETTE = auto()
    SHADOW = auto()


class Model(IntEnum):
    """Columns that share a model share what the coder has learned of their numbers."""

    HEADER = 0
    LEVEL = auto()
    LENGTH = auto()
    PAINT = auto()
    CLOSED = auto()
    KIND = auto()
    FRACTION = auto()
    STEP = auto()
    HEIGHT = auto()
    SKEW = auto()
    ROUNDNESS = auto()
    ENTRY = auto()
    ACROSS = auto()
    DOWN = auto()
    GAP = auto()
    CHANGE = auto()
    COEFFICIENT = auto()
    DEGREE = auto()
    WIDTH = auto()
    FORM = auto()


PARAM_MODELS = (Model.HEIGHT, Model.SKEW, Model.ROUNDNESS, Model.ROUNDNESS)
