"""Discovered concepts: the regions that a set of images fills in the space of their edge spectra, and their kin."""

from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.discovery.clusters import OUTLIER, Points, Regions, Scale, distances, find_regions
from lshsk.classification.discovery.kin import MAX_DRAWINGS, Kin, find_kin
from lshsk.classification.features.detail import SIZE, edge_spectrum
from lshsk.classification.prediction import NO_LABEL, Prediction
from lshsk.classification.runner import Runner, portraits_of, typical
from lshsk.classification.specimen import Specimen

SCALE = Scale(near=0.07, far=0.22)
BLOCK = 16_384


def spectrum_of(specimen: Specimen) -> Points:
    """Ignores stretch as well as pose, so that all ellipses, all rectangles or all triangles fall in one place."""
    return edge_spectrum(specimen.figure, unstretch=True).astype(np.float16).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Concepts:
    members: Points
    numbers: NDArray[np.intp]
    """Each member's concept, from 0."""
    reaches: NDArray[np.float32]
    """A concept holds all that lies this near to one of its members."""
    portraits: NDArray[np.uint8]
    """(concepts, side, side): a typical member of each."""
    kin: Kin | None
    """It also holds what is drawn like them. None in a model of version 1."""

    @property
    def labels(self) -> list[str]:
        return [_label(number) for number in range(len(self.reaches))]

    @property
    def counts(self) -> list[int]:
        return list(np.bincount(self.numbers, minlength=len(self.reaches)).tolist())

    def encode(self, specimen: Specimen) -> Points:
        """The spectrum, then the concept of the nearest kin and how far off they are."""
        kin = self.kin.nearest(specimen.maps) if self.kin else (OUTLIER, np.inf)
        return np.append(spectrum_of(specimen), kin).astype(np.float32)

    def predict(self, vectors: Points) -> list[Prediction]:
        """`vectors` are rows from `encode`."""
        numbers, gaps = np.full(len(vectors), OUTLIER), np.full(len(vectors), np.inf)
        for start in range(0, len(self.members), BLOCK):
            owners = self.numbers[start : start + BLOCK]
            between = distances(vectors[:, :SIZE], self.members[start : start + BLOCK])
            between[between > self.reaches[owners]] = np.inf
            numbers = np.where(between.min(axis=1) < gaps, owners[between.argmin(axis=1)], numbers)
            gaps = np.minimum(gaps, between.min(axis=1))
        is_out = numbers == OUTLIER
        gaps /= np.append(self.reaches, 1)[numbers]
        numbers[is_out], gaps[is_out] = vectors[is_out, SIZE:].T
        return _predictions(numbers, gaps)

    def summary(self) -> dict[str, Any]:
        labels = dict(zip(self.labels, self.counts, strict=True))
        return {"kind": "concepts", "labels": labels, "examples": len(self.members)}


@dataclass(frozen=True, eq=False)
class Discovery:
    predictions: list[Prediction]
    """One for each input."""
    concepts: Concepts


def find_concepts(spectra: Points, run: Runner) -> Discovery:
    """`spectra` has a row for each of the runner's inputs. One of zeros, as for a blank, belongs to no concept."""
    drawn = np.flatnonzero(spectra.any(axis=1))
    regions = find_regions(spectra[drawn], SCALE)
    groups, gaps, kin = _with_kin(regions, drawn, run)
    numbers = _by_size(groups)
    reaches = np.full(numbers.max(initial=OUTLIER) + 1, SCALE.near, np.float32)
    is_member, in_region = numbers != OUTLIER, regions.numbers != OUTLIER
    # Where several regions have joined, their kin bridge the gaps, so the balls need not.
    is_alone = in_region & (
        np.bincount(groups + 1)[groups + 1] == np.bincount(regions.numbers + 1)[regions.numbers + 1]
    )
    reaches[numbers[is_alone]] = regions.reaches[regions.numbers[is_alone]]
    renumbered = np.zeros(groups.max(initial=0) + 1, np.intp)
    renumbered[groups[is_member]] = numbers[is_member]
    members, owners = drawn[is_member], numbers[is_member]
    portraits = portraits_of(members[typical(spectra[members], owners)].tolist(), run)
    concepts = Concepts(spectra[members], owners, reaches, portraits, replace(kin, owners=renumbered[kin.owners]))
    predictions = dict(zip(drawn.tolist(), _predictions(numbers, gaps), strict=True))
    return Discovery([predictions.get(number, NO_LABEL) for number in range(len(spectra))], concepts)


def _with_kin(regions: Regions, inputs: NDArray[np.intp], run: Runner) -> tuple[NDArray[np.intp], Points, Kin]:
    """Each input's group, and its gap as a share of the most that the group allows.

    The kin are found among a sample. The rest of a region follows its sampled members, and other inputs their kin.
    A region that the sample missed follows the kin of its first member, if that has any.
    """
    sample = np.sort(np.random.default_rng(0).permutation(len(inputs))[:MAX_DRAWINGS])
    maps = dict(run(inputs[sample].tolist(), attrgetter("maps")))
    sampled_groups, sampled_gaps, kin = find_kin(list(maps.values()), regions.numbers[sample])
    of_regions = np.append(len(sample) + np.arange(len(regions.reaches)), OUTLIER)
    in_region = regions.numbers[sample] != OUTLIER
    of_regions[regions.numbers[sample][in_region]] = sampled_groups[in_region]

    def kin_of(numbers: NDArray[np.intp]) -> list[tuple[int, float]]:
        return [nearest for _, nearest in run(inputs[numbers].tolist(), partial(_nearest, kin))]

    distinct, firsts = np.unique(regions.numbers, return_index=True)
    is_missed = of_regions[distinct] >= len(sample)
    for region, (group, _) in zip(distinct[is_missed], kin_of(firsts[is_missed]), strict=True):
        if group != OUTLIER:
            of_regions[region] = group
    groups = of_regions[regions.numbers]
    gaps = regions.gaps / np.append(regions.reaches, 1)[regions.numbers]
    groups[sample[~in_region]], gaps[sample[~in_region]] = sampled_groups[~in_region], sampled_gaps[~in_region]
    rest = np.setdiff1d(np.flatnonzero(groups == OUTLIER), sample)
    for number, nearest in zip(rest, kin_of(rest), strict=True):
        groups[number], gaps[number] = nearest
    return groups, gaps, kin


def _nearest(kin: Kin, specimen: Specimen) -> tuple[int, float]:
    return kin.nearest(specimen.maps)


def _by_size(groups: NDArray[np.intp]) -> NDArray[np.intp]:
    """Renumbered from 0 for the largest, and among equals in the order of the inputs."""
    distinct, firsts, owners, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    ranks = np.lexsort([firsts, -sizes, distinct == OUTLIER]).argsort()
    return np.where(groups == OUTLIER, OUTLIER, ranks[owners])


def _predictions(numbers: NDArray[np.intp], gaps: NDArray[np.floating]) -> list[Prediction]:
    """Confidence falls from 1 at a member to a half at the concept's edge, where the gap is 1."""
    confidences = np.exp2(-(gaps.astype(float) ** 2)).round(3)
    return [
        NO_LABEL if number == OUTLIER else Prediction(_label(number), confidence)
        for number, confidence in zip(numbers.tolist(), confidences.tolist(), strict=True)
    ]


def _label(number: int) -> str:
    return f"concept-{number + 1}"
