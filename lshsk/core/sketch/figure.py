"""Figure and ground: which paint is the background, and the separate parts that stand on it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CurveArray, lengths, starts
from lshsk.core.picture import premultiply
from lshsk.core.sketch.faces import Region, regions_of
from lshsk.core.sketch.frame import corners, whole_frame
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketch.placing import on_frame

FAINT = 0.04
"""Paints that differ by less than this share of the image's contrast count as one."""
CRUMB_LENGTH = 12.0
CRUMB_SHARE = 0.08
"""A paint is a crumb if its border is under both CRUMB_LENGTH pixels and this share of all borders."""
RIVAL_SHARE = 0.3
"""A second paint with this share of the frame may be the ground of a tightly cropped figure."""
DOUBT_SHARE = 0.15
"""With this share and a corner, it leaves some doubt even when it is not chosen."""


@dataclass(frozen=True, eq=False)
class Figure:
    sketch: Sketch
    outline: CurveArray
    """The sketch's outline, in tidied paints."""
    frame: CurveArray
    """Lines clockwise around the whole frame, each with the paint inside it on its right."""
    ground: int
    """The background's paint."""

    @cached_property
    def edges(self) -> CurveArray:
        """The outline, less its faint curves."""
        return self.outline[self.contrast(self.outline["left"], self.outline["right"]) > FAINT]

    @cached_property
    def cropped(self) -> CurveArray:
        """The lines along which the frame cuts the figure."""
        return self.frame.compress(self.is_ink[self.frame["right"]])

    @cached_property
    def parts(self) -> list[Region]:
        """The connected pieces of the figure, whatever their colors, largest first."""
        return self._regions(self.is_ink.astype(np.intp))

    @cached_property
    def regions(self) -> list[Region]:
        """The connected areas of each ink, largest first. Here paint 0 is the ground, and p + 1 is the ink p."""
        return self._regions(np.arange(1, len(self.is_ink) + 1) * self.is_ink)

    def _regions(self, kinds: NDArray[np.intp]) -> list[Region]:
        """With each paint replaced by its kind, which is 0 for the ground."""
        seen = self.outline[kinds[self.outline["left"]] != kinds[self.outline["right"]]]
        curves = np.concatenate([seen, self.cropped])
        curves["left"][len(seen) :] = self.ground
        curves["path"][len(seen) :] = -1 - np.arange(len(self.cropped))
        curves["path"] = np.cumsum(np.diff(curves["path"], prepend=curves["path"][:1]) != 0)
        curves["left"], curves["right"] = kinds[curves["left"]], kinds[curves["right"]]
        return [region for region in regions_of(curves, self.sketch.size) if region.paint]

    def readings(self) -> list["Figure"]:
        """Itself, and if the ground is in doubt, the figure that the other choice would give."""
        shares = _frame_shares(self.frame, len(self.sketch.paints)) * self.is_ink
        ink = int(shares.argmax())
        is_in_doubt = shares[ink] > DOUBT_SHARE and ink in _corner_paints(self.frame, self.sketch.size)
        return [self, replace(self, ground=ink)] if is_in_doubt else [self]

    @cached_property
    def is_ink(self) -> NDArray[np.bool]:
        """For each paint, whether it stands out from the ground."""
        return self.contrast(np.arange(len(self.sketch.paints)), self.ground) > FAINT

    def contrast(self, paints: NDArray[np.integer], others: NDArray[np.integer] | int) -> NDArray[np.float32]:
        levels = _levels(self.sketch)
        return np.asarray(abs(levels[paints] - levels[others]).max(axis=-1))


def figure_of(sketch: Sketch) -> Figure:
    """The ground is the paint that is clear, or else the one that has most of the frame.

    But a figure cropped tight may have most of the frame itself. It gives itself away by cutting the ground to pieces.
    """
    curves = _tidied(sketch)
    is_rim = on_frame(curves, *sketch.size)
    outline, frame = curves[~is_rim], whole_frame(curves[is_rim], sketch.size)
    shares = _frame_shares(frame, len(sketch.paints))
    clear = np.flatnonzero((sketch.colors[:, 3] < 8) & (shares > 0))
    if len(clear):
        return Figure(sketch, outline, frame, int(clear[0]))
    at_corners = _corner_paints(frame, sketch.size)
    rivals = [paint for paint in np.argsort(-shares)[:2] if shares[paint] > RIVAL_SHARE or (at_corners == paint).all()]
    figures = [Figure(sketch, outline, frame, int(paint)) for paint in rivals or [0]]
    return figures[0] if len(figures) == 1 else min(figures, key=lambda figure: len(figure.parts))


def _frame_shares(frame: CurveArray, paints: int) -> NDArray[np.float64]:
    return np.asarray(np.bincount(frame["right"], lengths(frame), paints) / lengths(frame).sum())


def _corner_paints(frame: CurveArray, size: tuple[int, int]) -> NDArray[np.int32]:
    return np.asarray(frame["right"][(starts(frame)[:, None] == corners(size)).any(axis=1)])


def _tidied(sketch: Sketch) -> CurveArray:
    """The borders, with each paint that is a crumb, or all but equal to a commoner one, replaced by the nearest."""
    curves = sketch.borders()
    if len(sketch.paints) <= 2:
        return curves
    spans = lengths(curves)
    reach = np.bincount(np.append(curves["left"], curves["right"]), np.tile(spans, 2), len(sketch.paints))
    crumb = min(CRUMB_LENGTH, CRUMB_SHARE * spans.sum())
    kept, replacements = [0], np.arange(len(sketch.paints))
    levels = _levels(sketch)
    for paint in 1 + np.argsort(-reach[1:], kind="stable"):
        contrasts = abs(levels[kept] - levels[paint]).max(axis=1)
        if reach[paint] < crumb or contrasts.min() <= FAINT:
            replacements[paint] = kept[contrasts.argmin()]
        else:
            kept.append(paint)
    curves["left"], curves["right"] = replacements[curves["left"]], replacements[curves["right"]]
    return curves


def _levels(sketch: Sketch) -> NDArray[np.float32]:
    """The paints in units of the widest range of any channel. A mask's labels are never less than 1 apart."""
    levels = premultiply(sketch.paints)
    return levels if sketch.labels else levels / max(np.ptp(levels, axis=0).max(), 1)
