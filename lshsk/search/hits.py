"""What a search reports."""

import math
from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lshsk.core.picture import Box

SAME_PLACE = 0.3
"""Two hits in one image whose boxes overlap by this much (intersection over union) are one occurrence."""

Transform = tuple[tuple[float, float, float], tuple[float, float, float]]


class Hit(NamedTuple):
    """One place where the query and an indexed image show the same mark."""

    path: str
    page: int | None
    score: float
    """The probability that it is the same mark."""
    transform: Transform
    """Takes the query's (x, y, 1) to the hit's pixels. Of a perspective, it is the nearest affine map."""
    box: Box
    """Bounds the mark there."""
    scale: float
    angle: float
    """In degrees, clockwise on screen. A mirrored hit is the query flipped left to right, then turned by this."""
    mirrored: bool
    query_box: Box
    """Bounds the mark in the query."""


def hit_of(candidate: np.void, name: str, page: int = 0, origin: tuple[float, float] = (0, 0)) -> Hit:
    """From a scored CANDIDATE. If a part of the query was searched for, `origin` is its top-left corner."""
    (xx, xy, x), (yx, yy, y), _ = candidate["transform"]["m"].tolist()
    area, x, y = xx * yy - xy * yx, x + origin[0], y + origin[1]
    a, b, c, d = yy / area, -xy / area, -yx / area, xx / area
    flip = math.copysign(1, area)
    box, (left, top, width, height) = box_of(candidate["box"].item()), box_of(candidate["query_box"].item())
    return Hit(
        name,
        page or None,
        float(candidate["score"]),
        ((a, b, -a * x - b * y), (c, d, -c * x - d * y)),
        box,
        abs(area) ** -0.5,
        math.degrees(math.atan2(flip * c - b, flip * a + d)),
        flip < 0,
        Box(left + origin[0], top + origin[1], width, height),
    )


def box_of(bounds: tuple[float, float, float, float]) -> Box:
    left, top, right, bottom = bounds
    return Box(left, top, right - left, bottom - top)


def overlap(one: Box, other: Box) -> float:
    """Intersection over union."""
    width = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    if width <= 0:
        return 0
    shared = width * max(0, min(one.y + one.height, other.y + other.height) - max(one.y, other.y))
    return shared / (one.width * one.height + other.width * other.height - shared + 1e-9)


class Places:
    """Hits, by where they lie in their images."""

    def __init__(self) -> None:
        self._hits: dict[tuple[str, int | None], list[Hit]] = defaultdict(list)

    def add(self, hit: Hit) -> None:
        insort(self._hits[hit.path, hit.page], hit, key=_left)

    def at(self, hit: Hit, least: float = SAME_PLACE) -> Iterator[Hit]:
        """Those whose boxes overlap this one's by `least`, both in the image and in the query."""
        others, box = self._hits[hit.path, hit.page], hit.box
        first, last = (bisect(others, x, key=_left) for x in (box.x - box.width / least, box.x + box.width))
        for other in others[first:last]:
            if overlap(box, other.box) >= least and overlap(hit.query_box, other.query_box) >= least:
                yield other


def distinct(hits: list[Hit]) -> list[Hit]:
    """Best first, and each occurrence once. No tie is left to the order in which images were indexed."""
    kept, places = [], Places()
    for hit in sorted(hits, key=lambda hit: (-hit.score, hit.path, hit.page or 0, hit.box)):
        if not any(places.at(hit)):
            places.add(hit)
            kept.append(hit)
    return kept


def _left(hit: Hit) -> float:
    return hit.box.x
