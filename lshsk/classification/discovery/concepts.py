"""Discovered concepts: the regions that a set of images fills in the space of their edge spectra."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.discovery.clusters import OUTLIER, Points, Scale, distances, find_regions
from lshsk.classification.features.detail import edge_spectrum
from lshsk.classification.prediction import Prediction
from lshsk.classification.runner import typical
from lshsk.classification.specimen import Specimen

SCALE = Scale(near=0.07, far=0.22)
NO_CONCEPT = Prediction(None, 0.0)
BLOCK = 16_384


class SpectrumEncoder:
    """Ignores stretch as well as pose, so that all ellipses, all rectangles or all triangles fall in one place."""

    @staticmethod
    def encode(specimen: Specimen) -> Points:
        return edge_spectrum(specimen.figure, unstretch=True).astype(np.float16).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Concepts:
    members: Points
    numbers: NDArray[np.intp]
    """Each member's concept, from 0."""
    reaches: NDArray[np.float32]
    """A concept is all that lies this near to one of its members."""
    portraits: NDArray[np.uint8]
    """(concepts, side, side): a typical member of each."""
    encoder = SpectrumEncoder()

    @property
    def labels(self) -> list[str]:
        return [_label(number) for number in range(len(self.reaches))]

    @property
    def counts(self) -> list[int]:
        return list(np.bincount(self.numbers, minlength=len(self.reaches)).tolist())

    def predict(self, vectors: Points) -> list[Prediction]:
        """`vectors` are rows from the encoder."""
        gaps, numbers = np.full(len(vectors), np.inf), np.full(len(vectors), OUTLIER)
        for start in range(0, len(self.members), BLOCK):
            owners = self.numbers[start : start + BLOCK]
            between = distances(vectors, self.members[start : start + BLOCK])
            between[between > self.reaches[owners]] = np.inf
            numbers = np.where(between.min(axis=1) < gaps, owners[between.argmin(axis=1)], numbers)
            gaps = np.minimum(gaps, between.min(axis=1))
        return _predictions(numbers, gaps, self.reaches)

    def summary(self) -> dict[str, Any]:
        labels = dict(zip(self.labels, self.counts, strict=True))
        return {"kind": "concepts", "labels": labels, "examples": len(self.members)}


@dataclass(frozen=True, eq=False)
class Discovery:
    predictions: list[Prediction]
    """One for each input."""
    concepts: Concepts


def find_concepts(vectors: Points, draw: Callable[[list[int]], NDArray[np.uint8]]) -> Discovery:
    """`draw` gives the portraits of some of the inputs. A blank input belongs to no concept."""
    drawn = np.flatnonzero(vectors.any(axis=1))
    regions = find_regions(vectors[drawn], SCALE)
    numbers, gaps = np.full(len(vectors), OUTLIER), np.zeros(len(vectors))
    numbers[drawn], gaps[drawn] = regions.numbers, regions.gaps
    members = np.flatnonzero(numbers != OUTLIER)
    portraits = draw(members[typical(vectors[members], numbers[members])].tolist())
    concepts = Concepts(vectors[members], numbers[members], regions.reaches, portraits)
    return Discovery(_predictions(numbers, gaps, regions.reaches), concepts)


def _predictions(numbers: NDArray[np.intp], gaps: NDArray[np.floating], reaches: Points) -> list[Prediction]:
    """Confidence falls from 1 at a member to a half at the concept's edge."""
    confidences = (0.5 ** (gaps / np.append(reaches, 1)[numbers]) ** 2).round(3)
    return [
        NO_CONCEPT if number == OUTLIER else Prediction(_label(number), confidence)
        for number, confidence in zip(numbers.tolist(), confidences.tolist(), strict=True)
    ]


def _label(number: int) -> str:
    return f"concept-{number + 1}"
