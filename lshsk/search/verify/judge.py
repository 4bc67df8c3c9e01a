"""From candidates to hits: align them all roughly, and measure and score the promising ones."""

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import copy_of, join
from lshsk.search.constraints import Constraints
from lshsk.search.describe.edge_map import EdgeMap
from lshsk.search.describe.sampling import Sampler
from lshsk.search.hits import Hit, Places, distinct, hit_of, overlap
from lshsk.search.library import Library, Outlines
from lshsk.search.records import Records
from lshsk.search.verify.score import SURE, probability, promise
from lshsk.search.verify.verifier import Model, Verifier

FINALISTS = 4
"""Candidates measured at a time, at first."""
LIKELY = 3
"""With such odds the first is measured alone, since it may spare the others."""
MIN_PROMISE, MIN_PROMISE_BESIDE_HIT, MIN_PROMISE_BESIDE_COPY = 0.008, 0.025, 0.1
"""Candidates with lower odds are measured only for want of hits of any score."""
FEW_CURVES, MIN_PROMISE_IF_FEW = 60, 0.001
"""Such a query is quick to measure, and a cover leaves little of it for a rough alignment to go by."""
COMMON, MIN_PROMISE_IF_COMMON = 8, 0.003
"""Walls and wires spoil a rough alignment, and a symbol with so many hits on sheets is likely to have more."""
SAME_POSE, SAME_ANGLE = 0.8, 8
"""Candidates whose boxes overlap by this much, and whose turns are within so many degrees, mostly end the same."""
WORTH_RETRYING = 1
"""With such odds one is measured all the same, if the last was not sure: it may have slipped onto a parallel line."""
HOPEFUL = 0.015
"""A lower score will not be made sure by a plainer pose."""
CONVINCING = 0.95
"""With a higher score, no other pose need be tried at a place."""
WHOLE_QUERY, SYMBOL = 0.9, 0.3
"""Shares of an outline: the least of the query's that a hit explains it with, and the most of a sheet's."""


@dataclass(frozen=True)
class Request:
    """`top` may be None, for all. If a part of the query is searched for, `origin` is its top-left corner."""

    top: int | None = 10
    min_score: float = SURE
    constraints: Constraints = field(default_factory=Constraints)
    origin: tuple[float, float] = (0, 0)

    @property
    def wanted(self) -> float:
        """One past the top, to tell whether there are more."""
        return np.inf if self.top is None else self.top + 1


class Batch(NamedTuple):
    """Candidates with their images' outlines. A candidate's `image` is its place in `images`, the library's numbers."""

    candidates: Records
    sampler: Sampler
    images: list[int]

    @classmethod
    def of(cls, library: Library, candidates: Records) -> Self:
        local, images = copy_of(candidates), sorted(set(candidates["image"].tolist()))
        numbers = np.array(images, np.int64)
        local["image"] = numbers.searchsorted(candidates["image"])
        return cls(local, Sampler(library.outlines(numbers)), images)


class Judge:
    """`hits` are the distinct occurrences so far, best first, however low their scores."""

    def __init__(self, library: Library, query: Outlines, request: Request) -> None:
        self.library, self.request = library, request
        self.verifier = Verifier(query, Model.SIMILARITY if request.constraints.exact else Model.PERSPECTIVE)
        self.hits: list[Hit] = []
        self.barred = 0
        """How many sure hits the constraints have left out."""
        self.is_explained = self.is_on_sheets = False
        self.symbols: dict[Hit, int] = {}
        """The hits of any score that are small parts of their images, with the library's numbers for those."""
        self._measured, self._identify = Places(), cache(library.identify)
        self._first_promise = MIN_PROMISE_IF_FEW if len(query.curves) <= FEW_CURVES else MIN_PROMISE
        self._copies: set[int] = set()
        """The images that match as wholes, and so have no other place to offer."""

    @property
    def sure(self) -> int:
        return sum(hit.score >= SURE for hit in self.hits)

    @property
    def on_sheets(self) -> dict[Hit, int]:
        """The sure `symbols`, best first."""
        return {hit: self.symbols[hit] for hit in self.hits if hit.score >= SURE and hit in self.symbols}

    @property
    def is_common(self) -> bool:
        return len(self.on_sheets) >= COMMON

    @property
    def is_served(self) -> bool:
        """Whether there are as many hits of any score as the request can use: the nearest, at the least."""
        return len(self.hits) + self.barred >= (1 if self.request.min_score >= SURE else self.request.wanted)

    def verify(self, candidates: Records, variant: EdgeMap, start: int = 0, stop: int | None = None) -> None:
        """Measure the most promising from `start` to `stop`, in rounds that double until one brings nothing sure."""
        if len(candidates) <= start:
            return
        batch = Batch.of(self.library, candidates[start:stop])
        odds = promise(self.verifier.align(batch.sampler, batch.candidates, variant, candidates["votes"][0]))
        odds *= batch.candidates["share"] > 0
        size = 1 if odds.max() > LIKELY and not self.hits else FINALISTS
        while chosen := self._finalists(batch, odds, size):
            is_fruitful = self._score(batch, batch.candidates.take(chosen))
            if self.is_served and (self.sure >= self.request.wanted or (size > FINALISTS and not is_fruitful)):
                return
            size = max(2 * size, FINALISTS)

    def _finalists(self, batch: Batch, odds: NDArray[np.float64], most: int) -> list[int]:
        """One a place, in a pose that is new there, unless a convincing hit has it. Those dealt with get odds of 0."""
        count = int(np.count_nonzero(odds > self._least_promise()))
        if not self.is_served:
            count = max(count, 1) if self.request.min_score >= SURE else len(odds)
        chosen, busy = [], Places()
        likely = np.argsort(-odds, kind="stable")[: min(count, int(np.count_nonzero(odds)))]
        # A ruler is likely in many poses. The one to report is the one in which most of it fits.
        fits = batch.candidates["share"][likely] * odds[likely] / (1 + odds[likely])
        for i in likely[np.argsort(-fits, kind="stable")].tolist():
            if batch.images[batch.candidates["image"][i]] in self._copies:
                continue
            hit = self._hit(batch, batch.candidates[i])
            if _is_dealt_with(hit, odds[i], list(self._measured.at(hit))):
                odds[i] = 0
            elif not any(busy.at(hit)):
                busy.add(hit)
                self._measured.add(hit)
                odds[i] = 0
                chosen.append(i)
                if len(chosen) == most:
                    break
        return chosen

    def _least_promise(self) -> float:
        if self.is_common:
            return MIN_PROMISE_IF_COMMON
        if self.is_explained and not self.is_on_sheets:
            return MIN_PROMISE_BESIDE_COPY
        return MIN_PROMISE_BESIDE_HIT if self.sure else self._first_promise

    def _score(self, batch: Batch, candidates: Records) -> bool:
        """Add their hits, and tell whether any is sure."""
        evidence, spans = self.verifier.measure(batch.sampler, candidates)
        candidates["score"] = probability(evidence, spans)
        is_sure = candidates["score"] >= SURE
        hopeful = candidates.compress(candidates["score"] > HOPEFUL)
        if len(hopeful) and len(plainer := self.verifier.plainer(batch.sampler, hopeful)):
            more, spans = self.verifier.measure(batch.sampler, plainer)
            plainer["score"] = probability(more, spans)
            candidates, evidence = join([candidates, plainer]), join([evidence, more])
        scales = np.abs(np.linalg.det(candidates["transform"]["m"])) ** -0.5
        kept = self.request.constraints.allows(evidence, scales) & (candidates["score"] > 0)
        self.barred += int(np.count_nonzero(is_sure & ~kept[: len(is_sure)]))
        for i in np.flatnonzero(kept & (candidates["score"] > CONVINCING)):
            one = evidence[i]
            if min(one["part"]["inside"], one["whole"]["inside"]) > WHOLE_QUERY:
                self._copies.add(batch.images[candidates["image"][i]])
            self.is_explained |= bool(one["part" if one["asked"] else "whole"]["inside"] > WHOLE_QUERY)
            self.is_on_sheets |= bool(one["asked"] and one["whole"]["inside"] < SYMBOL)
        hits = [self._hit(batch, candidate) for candidate in candidates.compress(kept)]
        is_symbol = (evidence["asked"] > 0) & (evidence["whole"]["inside"] < SYMBOL)
        for hit, image, is_on_sheet in zip(hits, candidates["image"][kept], is_symbol[kept], strict=True):
            self._measured.add(hit)
            if is_on_sheet:
                self.symbols[hit] = batch.images[image]
        self.hits = distinct(self.hits + hits)
        return bool(is_sure.any())

    def _hit(self, batch: Batch, candidate: np.void) -> Hit:
        return hit_of(candidate, *self._identify(batch.images[candidate["image"]]), self.request.origin)


def _is_dealt_with(hit: Hit, odds: float, at_its_place: list[Hit]) -> bool:
    best = max((one.score for one in at_its_place), default=0)
    if best < SURE and odds > WORTH_RETRYING:
        return False
    return best > CONVINCING or any(_repeats(hit, one) for one in at_its_place)


def _repeats(hit: Hit, other: Hit) -> bool:
    turn = abs((hit.angle - other.angle + 180) % 360 - 180)
    return hit.mirrored == other.mirrored and turn < SAME_ANGLE and overlap(hit.box, other.box) > SAME_POSE
