"""The paper's claims as seeded measurements. `method.py` writes them up, and tests/core/test_claims.py holds them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


class Result(NamedTuple):
    """One figure for each setting, from lshsk and from the plain control."""

    ours: Floats
    control: Floats


def mean_result(trials: ArrayLike) -> Result:
    """From (trial, setting, ours or control)."""
    return Result(*np.mean(np.asarray(trials, float), axis=0).T)


def rms(values: ArrayLike) -> float:
    return float(np.sqrt(np.mean(np.square(np.asarray(values, float)))))
