"""The marks to look for, prepared once, and the search of one sheet for them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Box, Picture
from lshsk.search.constraints import MAX_COLOR_GAP, MAX_TURN, SCALE_SLACK, Constraints
from lshsk.search.detect.claims import Claims, claims_of
from lshsk.search.detect.contest import winners
from lshsk.search.detect.guesses import Guesser
from lshsk.search.detect.marks import Mark
from lshsk.search.detect.poses import Reals, angles, are_mirrored, placed, scales
from lshsk.search.detect.pyramid import Pyramid
from lshsk.search.detect.score import log_odds
from lshsk.search.detect.tones import color_gap, gray_of
from lshsk.search.hits import Transform

NEAR_SCALES = 1 / 1.45, 1.45
"""A mark that was cut from a drawing is looked for at these scales first."""
FAR_SCALES = 1 / 6, 6
ANY_SCALE = 0, math.inf
DRIFT = 1.1
"""How far past its range a scale may end."""
CONVINCING = 3
"""Log odds that show at what scale a sheet is drawn."""
RESCALE_COST = 2
"""Of log odds, for taking a sheet to be drawn at another scale than its legend."""
LONE_COST = 1
"""Of log odds. The score is fitted for legends, where a look-alike mostly goes to a rival. A lone mark has none."""
MAX_ROUGH = 0.15
"""Not one drawn symbol in a thousand is rougher than its mark by this much. A line of text is."""
MAX_EXACT_STRETCH = 0.08
MAX_EXACT_FLAW = 0.12
"""At the worst spot: resampling leaves less than this, and another digit more."""


class Occurrence(NamedTuple):
    mark: int
    score: float
    transform: Transform
    box: Box
    scale: float
    angle: float
    mirrored: bool


class Legend:
    def __init__(self, marks: Sequence[Mark], constraints: Constraints) -> None:
        self.marks, self.constraints = marks, constraints
        self.guesser = Guesser(marks, constraints.upright or constraints.exact)
        self.placements = np.array([mark.placement for mark in marks])
        self.sizes = np.array([max(mark.extent[2:]) for mark in marks]) / self.placements[:, 0, 0]
        self.is_cut = np.array([mark.is_cut for mark in marks])

    def find(self, picture: Picture, min_score: float) -> list[Occurrence]:
        """Best first."""
        claims, odds = self.judge(Pyramid(gray_of(picture)))
        scores = (1 + np.tanh((odds - LONE_COST * (len(self.marks) == 1)) / 2)) / 2
        kept = np.flatnonzero((scores >= min_score) & (claims.evidence["rough"] < MAX_ROUGH))
        kept = kept[self._are_allowed(claims.take(kept), picture)]
        bounds = np.array([self._bounds(claims.marks[i], claims.poses[i]) for i in kept]).reshape(-1, 4)
        won = winners(claims.take(kept), odds[kept], bounds)
        won = won[np.argsort(-scores[kept[won]], kind="stable")]
        kept, boxes = kept[won], np.column_stack([bounds[won, :2], bounds[won, 2:] - bounds[won, :2]])
        transforms = claims.poses[kept] @ self.placements[claims.marks[kept]]
        columns = scales(transforms), np.degrees(angles(transforms)), are_mirrored(transforms)
        return [
            Occurrence(mark, score, (tuple(rows[0]), tuple(rows[1])), Box(*box), *pose)
            for mark, score, rows, box, *pose in zip(
                *(column.tolist() for column in (claims.marks[kept], scores[kept], transforms, boxes, *columns)),
                strict=True,
            )
        ]

    def judge(self, sheet: Pyramid) -> tuple[Claims, Reals]:
        """Every claim, with its log odds.

        A drawing has one scale, and at another a symbol is likelier a letter or a detail of something else. So marks
        that were cut from drawings are held to their own size, or else to the scale of the best claim among them.
        """
        if self.constraints.scale:
            claims = self.claims(sheet, self.constraints.scale)
            return claims, self._odds(claims, None)
        claims = self.claims(sheet, NEAR_SCALES)
        odds = self._odds(claims, 1)
        if self.is_cut.any() and not (odds * claims.evidence["is_cut"] > CONVINCING).any():
            claims = self.claims(sheet, FAR_SCALES)
            odds = self._odds(claims, 1)
        rescaled = (self._odds(claims, None) - RESCALE_COST) * claims.evidence["is_cut"]
        if rescaled.max(initial=0) > (odds * claims.evidence["is_cut"]).max(initial=CONVINCING - RESCALE_COST):
            odds = self._odds(claims, self._scales(claims)[rescaled.argmax()])
        return claims, odds

    def claims(self, sheet: Pyramid, limits: tuple[float, float]) -> Claims:
        is_limited = self.is_cut | (self.constraints.scale is not None)
        sizes = self.sizes[:, None] * np.where(is_limited[:, None], limits, ANY_SCALE)
        usual = np.where(self.is_cut & (limits == NEAR_SCALES), self.sizes, np.nan)
        claims = claims_of(self.guesser.guesses(sheet, sizes, usual), self.marks, sheet)
        least, most = sizes[claims.marks].T
        return claims.take((least / DRIFT <= claims.evidence["size"]) & (claims.evidence["size"] <= most * DRIFT))

    def evidence(self, claims: Claims, scale: float | None) -> dict[str, Reals]:
        """`scale` is the sheet's, if it has one."""
        resized = abs(np.log(self._scales(claims) / (scale or 1))) * claims.evidence["is_cut"] * bool(scale)
        return claims.evidence | {"resized": resized}

    def _odds(self, claims: Claims, scale: float | None) -> Reals:
        return log_odds(self.evidence(claims, scale))

    def _scales(self, claims: Claims) -> Reals:
        return np.asarray(claims.evidence["size"] / self.sizes[claims.marks])

    def _bounds(self, mark: int, pose: Reals) -> tuple[float, float, float, float]:
        points = placed(pose[None], self.marks[mark].hull)
        return points.real.min(), points.imag.min(), points.real.max(), points.imag.max()

    def _are_allowed(self, claims: Claims, picture: Picture) -> NDArray[np.bool_]:
        asked, evidence = self.constraints, claims.evidence
        least, most = asked.scale or ANY_SCALE
        allowed = (least / SCALE_SLACK <= self._scales(claims)) & (self._scales(claims) <= most * SCALE_SLACK)
        if asked.upright or asked.exact:
            allowed &= ~are_mirrored(claims.poses) & (abs(angles(claims.poses)) <= MAX_TURN)
        if asked.exact:
            allowed &= (evidence["stretch"] <= MAX_EXACT_STRETCH) & (evidence["worst_whole"] <= MAX_EXACT_FLAW)
        if asked.same_color or asked.exact:
            for i in np.flatnonzero(allowed):
                swatches = self.marks[claims.marks[i]].swatches
                gap = color_gap(swatches, placed(claims.poses[i : i + 1], swatches.points)[0], picture)
                allowed[i] = gap <= MAX_COLOR_GAP and not evidence["inverted"][i]
        return allowed
