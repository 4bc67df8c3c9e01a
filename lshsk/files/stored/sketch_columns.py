"""The stored recursive sketch: the columns of numbers that it holds, in order. See docs/formats.md."""

from enum import IntEnum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CurveArray

MEMBERS = "sketch1", "sketch2"
"""Format 2 is format 1 followed by extras, and is written only for a sketch that has some."""
FIRST_FORMAT_PAINTS, FIRST_FORMAT_LABELS = 2**13, 256
DPI_STEPS = 1000
FREE_CURVES, CURVES_A_BYTE = 2**20, 512
"""A file may unfold to so many curves and so many more for each byte, so that a tiny one cannot fill the memory."""
PIXELS_A_CURVE = 32
"""So much outline counts as a curve."""
INSETS_MEMBER = "insets"


class Extra(IntEnum):
    DPI = 0
    LABELS = auto()
    PALETTE = auto()
    SHADOW = auto()
    CENTERLINE = auto()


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


def unfolded(paths: CurveArray, placed: NDArray[Any]) -> tuple[int, float]:
    """The curves, and at most how many pixels of outline, when the paths with these numbers are in their places."""
    spans = np.abs(paths["x1"] - paths["x0"]) + np.abs(paths["y1"] - paths["y0"]) + np.abs(paths["params"]).sum(axis=1)
    return int(np.bincount(paths["path"])[placed].sum()), float(np.bincount(paths["path"], spans)[placed].sum())
