"""What any model says of an input."""

from typing import NamedTuple

CANDIDATES = 5


class Candidate(NamedTuple):
    label: str
    probability: float


class Prediction(NamedTuple):
    label: str | None
    """None for an input that is like none of the labels."""
    confidence: float
    """0 if there is no label."""
    candidates: tuple[Candidate, ...] = ()
    """A classifier's likeliest labels, best first. With the rest they fall short of 1 by the chance of none."""


NO_LABEL = Prediction(None, 0.0)
