"""Format 1 of the recursive sketch: the columns of numbers that it holds, in order. See docs/formats.md."""

from enum import IntEnum, auto

MEMBER = "sketch1"
INSETS_MEMBER = "insets"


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
