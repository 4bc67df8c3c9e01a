"""Scores as probabilities: a softmax whose sharpness is fitted on left-out examples."""

import math

import numpy as np

from lshsk.classification.features.dictionary import Matrix
from lshsk.classification.learning.ridge import Classes

SHARPNESS_RANGE = 0.1, 200.0


def probabilities(scores: Matrix, sharpness: float) -> Matrix:
    odds = np.exp(sharpness * (scores - scores.max(axis=1, keepdims=True)))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def fit_sharpness(scores: Matrix, classes: Classes) -> float:
    """The most likely sharpness, found by bisection on the likelihood's slope.

    By Laplace's rule, n examples never prove more than (n + 1) / (n + 2), so that much doubt goes to the runner-up.
    """
    is_true = classes[:, None] == np.arange(scores.shape[1])
    doubt = 1 / (len(classes) + 2)
    wanted = (1 - doubt) * scores[is_true].mean() + doubt * np.where(is_true, -np.inf, scores).max(axis=1).mean()
    low, high = SHARPNESS_RANGE
    for _ in range(14):
        middle = math.sqrt(low * high)
        expected = (probabilities(scores, middle) * scores).sum(axis=1).mean()
        low, high = (middle, high) if expected < wanted else (low, middle)
    return low
