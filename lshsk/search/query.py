"""Search a library for a sketch."""

from typing import NamedTuple

from lshsk.core.geometry.curves import CurveArray
from lshsk.core.sketch.model import Sketch
from lshsk.search import views
from lshsk.search.describe.edge_map import measure, outlines_of
from lshsk.search.describe.tokens import probes_around, probes_of
from lshsk.search.hits import Finding, Match, distinct
from lshsk.search.hunt import CONVINCING, Goal, Hunt
from lshsk.search.library import Library
from lshsk.search.verify.scoring import SMALL_PART, SURE

__all__ = ["SURE", "Answer", "Match", "search"]

PLAUSIBLE = 0.88
"""With no hit as good as this, the original may not have been among the candidates."""
MAX_MISSES = 4
"""How many hits may lend their surroundings in vain."""


class Answer(NamedTuple):
    hits: list[Match]
    reason: str | None = None
    """Why nothing can match, where the query itself is the cause."""


def search(
    library: Library,
    sketch: Sketch,
    top: int = 10,
    min_score: float | None = None,
    origin: tuple[float, float] = (0, 0),
) -> Answer:
    """The best `top` occurrences. If the sketch is a part of the query, `origin` is its top-left corner there."""
    outline = sketch.outline()
    if reason := views.why_unsearchable(outline):
        return Answer([], reason)
    goal = Goal(top, SURE if min_score is None else min_score, origin)
    hunts = [plain := _hunt(library, sketch, outline, goal)]
    _follow_guess(plain, sketch, views.whole_ellipse(outline, plain.edge_map))
    doubtful = plain.best < CONVINCING or (_on_sheets(plain) and views.is_cropped_tight(sketch, outline))
    if doubtful and (padded := views.padded(sketch)) is not None:
        hunts.append(_hunt(library, sketch, padded, goal))
    if max(hunt.best for hunt in hunts) < PLAUSIBLE:
        _follow_guess(plain, sketch, views.uncovered(outline, plain.regions))
    if not any(hunt.sure for hunt in hunts):
        plain.follow(probes_of(plain.edge_map), depth=3)
    _learn_from_hits(max(hunts, key=lambda hunt: sum(one.match.score - SURE for one in hunt.sure)))
    findings = distinct(finding for hunt in hunts for finding in hunt.findings)
    return Answer([finding.match for finding in findings if finding.match.score >= goal.min_score][:top])


def _hunt(library: Library, sketch: Sketch, outline: CurveArray, goal: Goal) -> Hunt:
    hunt = Hunt(library, outlines_of(sketch, outline), goal)
    hunt.follow(probes_of(hunt.edge_map))
    return hunt


def _follow_guess(hunt: Hunt, sketch: Sketch, guess: CurveArray | None) -> None:
    """Take candidates from a guess at the original. They are still judged against the query itself."""
    if guess is not None:
        hunt.follow(probes_of(measure(outlines_of(sketch, guess), hunt.edge_map.origin)))


def _learn_from_hits(hunt: Hunt) -> None:
    """A door between two walls has other tokens than a door alone, and the next door is between walls too.

    The hits that lend their surroundings are the least typical: by turns, the lowest scored and the least voted for.
    """
    used: set[Match] = set()
    misses = 0
    while len(hunt.sure) < hunt.goal.top and misses < min(MAX_MISSES, 1 + len(hunt.sure) // 8):
        unused = [one for one in _on_sheets(hunt) if one.match not in used]
        if not unused:
            return
        example = min(unused, key=lambda one: float(one.candidate["votes"])) if len(used) % 2 else unused[-1]
        used.add(example.match)
        before = len(hunt.sure)
        hunt.follow(probes_around(hunt.surroundings(example), hunt.edge_map), hunt.depth)
        misses += len(hunt.sure) <= before


def _on_sheets(hunt: Hunt) -> list[Finding]:
    return [one for one in hunt.sure if one.elsewhere > SMALL_PART]
