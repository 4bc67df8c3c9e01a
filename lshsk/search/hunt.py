"""Look for one outline in a library, working only as hard as the hits so far call for."""

from collections.abc import Callable, Container
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lshsk.search.describe.edge_map import EdgeMap, edge_map_of, measure
from lshsk.search.describe.sampling import Sampler
from lshsk.search.describe.tokens import Probes
from lshsk.search.hits import Finding, distinct, finding_of
from lshsk.search.library import Library, Outlines
from lshsk.search.records import CANDIDATE, Records
from lshsk.search.retrieve.lookup import Lookup
from lshsk.search.retrieve.votes import Ballot, Shortlist
from lshsk.search.verify.align import Aligner
from lshsk.search.verify.compare import Comparison
from lshsk.search.verify.scoring import SURE, occurrence_score
from lshsk.search.verify.symmetry import simplify
from lshsk.search.verify.template import Template

REACH = 16
"""Postings read each way from a key, at depth 1."""
KEEP = 6
"""Neighbors kept for a probe, at depth 1."""
MAX_PAIRS = 1_000_000
FIRST_ROUND = 32
"""Three times as many for a crop, which has fewer tokens to tell its image by."""
CONVINCING = 0.93
"""A hit that scores less may have a better one behind it, at its own place or elsewhere."""
PROMISING = 0.7
"""The share of the query that rough alignment must match, for a candidate to be sure of a score."""
RUNNERS_UP = 5


@dataclass(frozen=True)
class Goal:
    top: int
    min_score: float
    origin: tuple[float, float] = (0, 0)
    score: Callable[[Records, Records], NDArray[np.float64]] = occurrence_score
    wanted: Container[int] | None = None
    """The only images to look in."""
    patience: int = 128
    """How many candidates to try, at depth 1, while no hit is convincing."""
    long_run: float = 0.2
    """An unmatched stretch of this share of the query's radius (more, if it is coarse) is a difference, not noise."""


class Hunt:
    """`findings` holds the distinct occurrences so far, best first, and `sure` those of them that are."""

    def __init__(self, library: Library, query: Outlines, goal: Goal) -> None:
        self.library, self.query, self.goal = library, query, goal
        self.edge_map = measure(query)
        self.regions = self.edge_map.paint_stats(len(query.colors))
        self.template = Template(self.edge_map, query)
        self.shortlist = Shortlist(self.edge_map.radius)
        self.findings: list[Finding] = []
        self.sure: list[Finding] = []

    @property
    def best(self) -> float:
        return self.findings[0].match.score if self.findings else 0

    @property
    def served(self) -> bool:
        return len(self.sure) >= self.goal.top and self.best >= CONVINCING

    @property
    def depth(self) -> int:
        """Enough that the occurrences known so far cannot fill a probe's list of neighbors."""
        return 1 + min(len(self.sure), self.goal.top) // 3

    def follow(self, probes: Probes, depth: int = 1) -> None:
        """Look deeper for as long as there are so many sure hits that they may have crowded others out."""
        while True:
            before = len(self.sure)
            self._examine(self._candidates(probes, depth), depth)
            if self.served or len(self.sure) == before or self.depth <= 1.5 * depth:
                return
            depth = self.depth

    def surroundings(self, finding: Finding) -> EdgeMap:
        """A hit with what lies around it, in the query's coordinates."""
        sampler = Sampler(self.library.outlines(np.array([finding.match.image])))
        step, room = 1.5 * self.edge_map.step, 20 * len(self.edge_map.edges) + 4000
        return edge_map_of(
            sampler.part(0, np.array([finding.candidate["pose"]]), 2.5 * self.edge_map.radius, step, room), step
        )

    def _candidates(self, probes: Probes, depth: int) -> Records:
        probes = probes.at_most(max(1, MAX_PAIRS // (KEEP * depth)))
        pairs = Lookup(self.library.tables(), REACH * depth).pairs(*probes.keys(), KEEP * depth)
        if self.goal.wanted is not None:
            pairs = pairs.compress([image in self.goal.wanted for image in pairs["image"].tolist()])
        return Ballot(pairs, probes.keypoints, self.edge_map.radius).candidates()

    def _examine(self, candidates: Records, depth: int) -> None:
        """Verify candidates in rounds that double, until one brings nothing new, or just one hit near its start."""
        done, size = 0, max(FIRST_ROUND * (3 if self.template.is_cut else 1), len(self.sure))
        while len(batch := self.shortlist.next(candidates, size)):
            before = len(self.sure)
            found = self._verify(batch)
            self.shortlist.close(_candidates_of([one for one in found if one.match.score >= CONVINCING]))
            self.findings = distinct(self.findings + found)
            self.sure = [one for one in self.findings if one.match.score >= SURE]
            done += size
            fruitful = len(self.sure) > before and (len(self.sure) > 1 or done > size)
            doubtful = self.best < CONVINCING and done < self.goal.patience * depth
            if not doubtful and (len(self.sure) >= self.goal.top or not fruitful):
                return
            size = done

    def _verify(self, candidates: Records) -> list[Finding]:
        """Align all roughly, score the likeliest, and put the hits among them in their plainest poses."""
        images = candidates["image"].tolist()
        numbers = {image: number for number, image in enumerate(dict.fromkeys(images))}
        aligner = Aligner(self.template, Sampler(self.library.outlines(np.array(list(numbers)))))
        aligner.align(candidates, np.array([numbers[image] for image in images]))
        comparison = Comparison(aligner, self.query.colors, self.regions, self.goal.long_run)
        scored = self._score(comparison, self._finalists(candidates), numbers)
        found = distinct(one for one in scored if one)
        plainer = _candidates_of(found)
        changed = np.flatnonzero(simplify(plainer, self.template))
        for i, other in zip(changed, self._score(comparison, plainer.take(changed), numbers), strict=True):
            if other and other.match.score > found[i].match.score - 0.004:
                found[i] = other
        return found

    def _finalists(self, candidates: Records) -> Records:
        shares = candidates["share"]
        count = int(np.count_nonzero(shares > PROMISING))
        if self.goal.min_score < SURE and len(self.findings) < self.goal.top:
            count = max(count, 2 * self.goal.top + RUNNERS_UP)
        elif max(shares.max(), self.best) < CONVINCING and self.goal.patience:
            count = max(count, min(RUNNERS_UP, int(np.count_nonzero(shares))))
        return candidates.take(np.argsort(-shares, kind="stable")[:count])

    def _score(self, comparison: Comparison, candidates: Records, numbers: dict[int, int]) -> list[Finding | None]:
        """None for each that is of no interest."""
        if not len(candidates):
            return []
        evidence = comparison.measure(
            candidates, np.array([numbers[image] for image in candidates["image"].tolist()], int)
        )
        scores = self.goal.score(candidates, evidence).tolist()
        least = max(min(self.goal.min_score, SURE), 1e-9)
        return [
            finding_of(candidate, score, elsewhere, self.edge_map, self.goal.origin) if score >= least else None
            for candidate, score, elsewhere in zip(candidates, scores, evidence["elsewhere"].tolist(), strict=True)
        ]


def _candidates_of(findings: list[Finding]) -> Records:
    return np.array([finding.candidate for finding in findings], CANDIDATE)
