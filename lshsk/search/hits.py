"""What a search reports."""

import math
from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lshsk.core.picture import Box
from lshsk.search.describe.edge_map import EdgeMap

SAME_PLACE = 0.3
"""Two hits in one image whose boxes overlap by this much (intersection over union) are one occurrence."""


class Match(NamedTuple):
    """One occurrence of the query. `transform` takes the query's coordinates to the image's."""

    image: int
    score: float
    transform: tuple[tuple[float, float, float], tuple[float, float, float]]
    box: Box
    scale: float
    angle: float
    """Degrees clockwise. A mirrored hit is the query flipped left to right, then turned by this."""
    mirrored: bool


class Finding(NamedTuple):
    match: Match
    candidate: np.void
    elsewhere: float
    """The share of the image's outline that lies away from it."""

    @property
    def order(self) -> tuple[float, int, Box]:
        """Best first, with no tie left to the order in which images were indexed."""
        return -round(self.match.score, 4), int(self.candidate["rank"]), self.match.box


def finding_of(
    candidate: np.void, score: float, elsewhere: float, query: EdgeMap, origin: tuple[float, float]
) -> Finding:
    """`origin` is where the query's top-left corner lies in the coordinates that the transform takes."""
    a, b, x, y, flip = candidate["pose"].item()
    xs = a * query.edges["x"] - b * flip * query.edges["y"]
    ys = b * query.edges["x"] + a * flip * query.edges["y"]
    left, top = float(xs.min()), float(ys.min())
    box = Box(x + left, y + top, float(xs.max()) - left, float(ys.max()) - top)
    u, v = query.origin[0] + origin[0], query.origin[1] + origin[1]
    transform = (a, -b * flip, x - a * u + b * flip * v), (b, a * flip, y - b * u - a * flip * v)
    angle = math.degrees(math.atan2(flip * b, flip * a))
    match = Match(int(candidate["image"]), score, transform, box, math.hypot(a, b), angle, flip < 0)
    return Finding(match, candidate, elsewhere)


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """Best first, and each occurrence once."""
    kept = []
    boxes: dict[int, list[Box]] = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: finding.order):
        box, others = finding.match.box, boxes[finding.match.image]
        first, last = (bisect(others, (x,)) for x in (box.x - box.width / SAME_PLACE, box.x + box.width))
        if all(overlap(box, other) < SAME_PLACE for other in others[first:last]):
            insort(others, box)
            kept.append(finding)
    return kept


def overlap(one: Box, other: Box) -> float:
    """Intersection over union."""
    width = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    if width <= 0:
        return 0
    shared = width * max(0, min(one.y + one.height, other.y + other.height) - max(one.y, other.y))
    return shared / (one.width * one.height + other.width * other.height - shared + 1e-9)
