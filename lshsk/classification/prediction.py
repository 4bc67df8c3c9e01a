"""What any model says of an input."""

from typing import NamedTuple


class Prediction(NamedTuple):
    label: str | None
    """None for an input that belongs to no discovered concept."""
    confidence: float
