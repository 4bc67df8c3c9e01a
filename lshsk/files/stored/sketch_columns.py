"""The stored recursive sketch: the columns of numbers that it holds, in order. See docs/formats.md."""

from enum import IntEnum, auto
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CurveArray
from lshsk.files.stored import npz

MEMBERS = "sketch1", "sketch2"
"""Format 1 is only read. Format 2 starts from fitted odds, guesses its curves, and ends with extras."""
ODDS = Path(__file__).with_name("odds.npz")
FIRST_FORMAT_LABELS = 256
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
    PLACED = auto()
    SIDE = auto()


@cache
def fitted_odds() -> NDArray[np.uint16]:
    """From `benchmarks/fit_odds.py`. They never change."""
    return npz.unpack(ODDS.read_bytes())["prior"]


def unfolded(paths: CurveArray, placed: NDArray[Any]) -> tuple[int, float]:
    """The curves, and at most how many pixels of outline, when the paths with these numbers are in their places."""
    spans = np.abs(paths["x1"] - paths["x0"]) + np.abs(paths["y1"] - paths["y0"]) + np.abs(paths["params"]).sum(axis=1)
    return int(np.bincount(paths["path"])[placed].sum()), float(np.bincount(paths["path"], spans)[placed].sum())
