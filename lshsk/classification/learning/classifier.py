"""A trained model: from an image's features to a label and the probability that it is right."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.features.dictionary import Matrix
from lshsk.classification.features.families import Encoder
from lshsk.classification.learning.calibration import probabilities
from lshsk.classification.learning.projection import Projection
from lshsk.classification.learning.ridge import kernel
from lshsk.classification.prediction import Prediction


class Confusion(NamedTuple):
    label: str
    taken_for: str
    times: int


@dataclass(frozen=True, eq=False)
class Classifier:
    labels: list[str]
    counts: list[int]
    """Examples of each label."""
    portraits: NDArray[np.uint8]
    """(labels, side, side): a typical example of each."""
    accuracy: float | None
    """Leaving out one example at a time. None if no label has two."""
    confusions: list[Confusion]
    """The commonest mistakes in that trial."""
    encoder: Encoder
    projection: Projection
    supports: Matrix
    weights: Matrix
    sharpness: float

    def predict(self, vectors: Matrix) -> list[Prediction]:
        """`vectors` are rows from the encoder."""
        scores = kernel(self.projection.apply(vectors) @ self.supports.T) @ self.weights
        chances = probabilities(scores, self.sharpness)
        return [Prediction(self.labels[row.argmax()], round(float(row.max()), 3)) for row in chances]

    def summary(self) -> dict[str, Any]:
        return {
            "kind": "classifier",
            "labels": dict(zip(self.labels, self.counts, strict=True)),
            "examples": sum(self.counts),
            "features": list(self.encoder.learned),
            "accuracy": self.accuracy,
            "confusions": [confusion._asdict() for confusion in self.confusions],
        }
