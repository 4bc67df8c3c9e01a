"""The families of features that a classifier can use, and the encoder that joins the chosen ones."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.features import coarse, detail, picture, silhouette
from lshsk.classification.features.dictionary import Matrix
from lshsk.classification.specimen import Specimen

Observation = NDArray[Any]
Learned = dict[str, Matrix]


@dataclass(frozen=True)
class Family:
    """An image is observed, a dictionary is learned from a few observations, and then each can be encoded."""

    observe: Callable[[Specimen], Observation]
    twins: float
    """Two vectors nearer than this are the same thing, as far as this family can see."""
    learn: Callable[[Sequence[Observation]], Learned] = lambda _: {}
    encode: Callable[[Observation, Learned], Matrix] = lambda vector, _: vector


FAMILIES = {
    "silhouette": Family(
        lambda specimen: silhouette.contours_of(specimen.figure), 0.5, silhouette.learn_arcs, silhouette.encode_arcs
    ),
    "detail": Family(lambda specimen: detail.edge_spectrum(specimen.figure), 0.12),
    "picture": Family(
        lambda specimen: specimen.thumbnail(picture.SIDE), 0.3, picture.learn_tiles, picture.encode_tiles
    ),
    "color": Family(coarse.color_shares, 0.1),
    "layout": Family(coarse.layout, 0.05),
}


def observe(specimen: Specimen, names: Iterable[str]) -> dict[str, Observation]:
    return {name: FAMILIES[name].observe(specimen) for name in names}


@dataclass(frozen=True, eq=False)
class Encoder:
    learned: Mapping[str, Learned]
    """By family."""

    def encode(self, specimen: Specimen) -> Matrix:
        seen = observe(specimen, self.learned)
        return np.concatenate([FAMILIES[name].encode(seen[name], learned) for name, learned in self.learned.items()])
