"""Search a library for a sketch."""

from typing import NamedTuple

from lshsk.core.sketch import Sketch
from lshsk.search import views
from lshsk.search.hits import Match, distinct
from lshsk.search.hunt import CONVINCING, Goal, Hunt
from lshsk.search.library import Library
from lshsk.search.scoring import SURE
from lshsk.search.shape import measure, outlines_of
from lshsk.search.tokens import probes_around, probes_of

__all__ = ["SURE", "Answer", "Match", "search"]

EXAMPLES = 4
"""How many hits may lend their surroundings to the search."""


class Answer(NamedTuple):
    hits: list[Match]
    reason: str | None = None
    """Why nothing could match, where the query itself is the cause."""


def search(
    library: Library, sketch: Sketch, top: int = 10, min_score: float | None = None, origin: tuple[float, float] = (0, 0)
) -> Answer:
    """The best `top` occurrences. If the sketch is a part of the query, `origin` is its top-left corner there."""
    outline = sketch.outline()
    if reason := views.why_unsearchable(outline):
        return Answer([], reason)
    goal = Goal(top, SURE if min_score is None else min_score, origin)
    hunts = [_hunt(library, sketch, outline, goal)]
    if (not hunts[0].sure or views.is_cropped_tight(sketch, outline)) and (padded := views.padded(sketch)) is not None:
        hunts.append(_hunt(library, sketch, padded, goal))
    findings = distinct(finding for hunt in hunts for finding in hunt.findings)
    return Answer([finding.match for finding in findings if finding.match.score >= goal.min_score][:top])


def _hunt(library, sketch, outline, goal) -> Hunt:
    hunt = Hunt(library, outlines_of(sketch, outline), goal)
    probes = probes_of(hunt.shape)
    hunt.follow(probes)
    for guess in views.guesses(sketch, outline, hunt.shape) if hunt.best < CONVINCING else ():
        if hunt.best >= SURE + 0.03:
            break
        hunt.follow(probes_of(measure(outlines_of(sketch, guess), hunt.shape.origin)))
    if not hunt.sure:
        hunt.follow(probes, 4)
    used = set()
    misses = 0
    while not hunt.served and misses < min(EXAMPLES, 1 + len(hunt.sure) // 10):
        before = len(hunt.sure)
        unused = [f for f in hunt.sure if f.match not in used and f.candidate["elsewhere"] > 0.9]
        if not unused:
            break
        example = min(unused, key=lambda f: f.candidate["votes"]) if len(used) % 2 else unused[-1]
        used.add(example.match)
        hunt.follow(probes_around(hunt.surroundings(example), hunt.shape), hunt.depth)
        misses += len(hunt.sure) == before
    return hunt
