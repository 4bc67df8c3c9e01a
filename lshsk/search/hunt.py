"""Look for one outline in a library, working only as hard as the hits so far call for."""

from collections.abc import Callable, Container
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lshsk.search.align import Aligner
from lshsk.search.compare import Comparison
from lshsk.search.hits import Finding, distinct, finding_of
from lshsk.search.library import Library, Outlines
from lshsk.search.lookup import Lookup
from lshsk.search.records import CANDIDATE, Records, join
from lshsk.search.sampling import Sampler
from lshsk.search.scoring import SURE, occurrence_score
from lshsk.search.shape import Shape, measure, shape_of
from lshsk.search.symmetry import simplify
from lshsk.search.template import Template
from lshsk.search.tokens import Probes
from lshsk.search.votes import Ballot, uncrowded

REACH, KEEP, FLIPS = 12, 6, 2
"""At depth 1: postings read each way from a key, neighbors kept for a probe, and keys for a probe."""
FIRST_ROUND = 32
PATIENCE = 128
"""How many candidates to try, at depth 1, before giving up on a better hit than one below CONVINCING."""
CONVINCING = 0.93
PROMISING = 0.7
FINALISTS = 5
LOG = None


@dataclass(frozen=True)
class Goal:
    top: int
    min_score: float
    origin: tuple[float, float] = (0, 0)
    score: Callable[[Records, Records], NDArray[np.float64]] = occurrence_score
    wanted: Container[int] | None = None
    """The only images to look in."""
    patience: int = PATIENCE


class Hunt:
    """`findings` holds the distinct occurrences so far, best first, sure or not."""

    def __init__(self, library: Library, query: Outlines, goal: Goal) -> None:
        self.library, self.query, self.goal = library, query, goal
        self.shape = measure(query)
        self.template = Template(self.shape, query)
        self.findings: list[Finding] = []
        self.tried: list[Records] = []

    @property
    def sure(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.match.score >= SURE]

    @property
    def best(self) -> float:
        return self.findings[0].match.score if self.findings else 0

    @property
    def served(self) -> bool:
        return len(self.sure) >= self.goal.top

    @property
    def depth(self) -> int:
        """Enough that the occurrences known so far cannot fill a probe's list of neighbors."""
        return 1 + len(self.sure) // 3

    def follow(self, probes: Probes, depth: int = 1) -> None:
        """Look deeper for as long as there are so many sure hits that they may have crowded others out."""
        codes, flips = probes.keys(FLIPS)
        while True:
            before = len(self.sure)
            pairs = Lookup(self.library.tables(), REACH * depth, KEEP * depth).pairs(codes, flips)
            if self.goal.wanted is not None:
                pairs = pairs.compress([image in self.goal.wanted for image in pairs["image"].tolist()])
            self.examine(Ballot(pairs, probes.frames, self.shape.radius).candidates(), depth)
            if self.served or len(self.sure) == before or self.depth <= 1.5 * depth:
                return
            depth = self.depth

    def examine(self, candidates: Records, depth: int = 1) -> None:
        """Verify candidates in rounds that double, until a round's later half has no new sure hit."""
        done, size = 0, max(FIRST_ROUND, len(self.sure))
        while True:
            taken = np.array([one.candidate for one in self.findings if one.match.score >= CONVINCING], CANDIDATE)
            taken["votes"] = np.inf
            settled = join(taken, *self.tried)
            batch = uncrowded(join(settled, candidates), self.shape.radius, len(settled), size)
            if not len(batch):
                return
            before = len(self.sure)
            self.tried.append(batch.copy())
            last_sure = self.verify(batch)
            done += size
            fruitful = len(self.sure) > before and (len(self.sure) > 1 or last_sure >= size / 2)
            if self.served or not (fruitful or (self.best < CONVINCING and done < self.goal.patience * depth)):
                return
            size = done

    def verify(self, candidates: Records) -> int:
        """Align all, score the likeliest, and add them to the findings. Returns the place of the last sure one."""
        numbers: dict[int, int] = {}
        images = np.array([numbers.setdefault(image, len(numbers)) for image in candidates["image"].tolist()])
        aligner = Aligner(self.template, Sampler(self.library.outlines(np.array(list(numbers)))))
        aligner.align(candidates, images)
        chosen = self._finalists(candidates["share"])
        finalists, images = candidates.take(chosen), images[chosen]
        comparison = Comparison(aligner, self.query.colors)
        evidence = comparison.measure(finalists, images)
        scores = self.goal.score(finalists, evidence)
        if LOG is not None:
            LOG.append((0, 0, self.shape, None, candidates, finalists.copy(), evidence, scores))
        wanted = np.flatnonzero((scores >= min(self.goal.min_score, SURE)) & (scores > 0))
        found = distinct(self._findings(finalists, scores, wanted))
        plainer = np.array([finding.candidate for finding in found], CANDIDATE)
        changed = np.flatnonzero(simplify(plainer, self.template))
        if len(changed):
            plainer = plainer.take(changed)
            images = np.array([numbers[image] for image in plainer["image"].tolist()])
            new_scores = self.goal.score(plainer, comparison.measure(plainer, images))
            for i, finding in zip(changed, self._findings(plainer, new_scores, np.arange(len(plainer))), strict=True):
                if finding.match.score > found[i].match.score - 0.004:
                    found[i] = finding
        self.findings = distinct(self.findings + found)
        return int(chosen[scores >= SURE].max(initial=-1))

    def surroundings(self, finding: Finding) -> Shape:
        """A hit with what lies around it, in the query's coordinates."""
        sampler = Sampler(self.library.outlines(np.array([finding.match.image])))
        pose = dict(zip(finding.candidate["pose"].dtype.names, finding.candidate["pose"].item()))
        step = 1.5 * self.shape.step
        return shape_of(sampler.part(0, pose, 2.5 * self.shape.radius, step, 20 * len(self.shape.edges)), step)

    def _finalists(self, shares: NDArray[np.float64]) -> NDArray[np.intp]:
        lenient = self.goal.min_score < SURE and len(self.findings) < self.goal.top
        spare = 2 * self.goal.top if lenient else FINALISTS if max(shares.max(), self.best) < CONVINCING else 0
        count = min(max(np.count_nonzero(shares > PROMISING), spare), np.count_nonzero(shares))
        return np.argsort(-shares, kind="stable")[:count]

    def _findings(self, candidates: Records, scores: NDArray[np.float64], which: NDArray[np.intp]) -> list[Finding]:
        return [finding_of(candidates[i], float(scores[i]), self.shape, self.goal.origin) for i in which]
