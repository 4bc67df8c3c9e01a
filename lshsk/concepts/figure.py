"""Figure and ground: which paint is the background, and the separate parts that stand on it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lshsk.core.curves import CURVE, CurveArray
from lshsk.core.picture import premultiply
from lshsk.core.regions import Points, Region, regions_of
from lshsk.core.sketch import PLACEMENT, Sketch

FAINT = 0.04
"""Paints that differ by less than this share of the image's contrast count as one."""
CRUMB_LENGTH = 12.0
CRUMB_SHARE = 0.08
"""A paint is a crumb if its border is under both CRUMB_LENGTH pixels and this share of all borders."""
RIVAL_SHARE = 0.3
"""A second paint with this share of the frame may be the ground of a tightly cropped figure."""


@dataclass(frozen=True, eq=False)
class Figure:
    sketch: Sketch
    ground: int
    """The background's paint."""

    @cached_property
    def edges(self) -> CurveArray:
        """The visible curves, in the sketch's own paints."""
        curves = self.sketch.outline()
        return curves[self.contrast(curves["left"], curves["right"]) > FAINT]

    @cached_property
    def borders(self) -> CurveArray:
        """The curves between the figure (paint 1) and the ground (paint 0), closed along the frame."""
        curves = self.sketch.outline()
        curves["left"], curves["right"] = self.is_ink[curves["left"]], self.is_ink[curves["right"]]
        frame = frame_of(self.sketch)
        frame = frame[self.is_ink[frame["right"]]]
        frame["right"], frame["path"] = 1, len(self.sketch.placements) + np.arange(len(frame))
        return np.concatenate([curves[curves["left"] != curves["right"]], frame])

    @cached_property
    def parts(self) -> list[Region]:
        """The connected pieces of the figure, whatever their colors, largest first."""
        placements = np.zeros(self.borders["path"].max(initial=-1) + 1, PLACEMENT)
        placements["path"] = np.arange(len(placements))
        mask = Sketch(self.sketch.size, np.array([[0], [255]], np.uint8), self.borders, placements)
        return [region for region in regions_of(mask) if region.paint == 1]

    @cached_property
    def is_ink(self) -> NDArray[np.bool]:
        """For each paint, whether it stands out from the ground."""
        return self.contrast(np.arange(len(self._levels)), self.ground) > FAINT

    def contrast(self, paints: NDArray[np.integer], others: NDArray[np.integer] | int) -> NDArray[np.float32]:
        """From 0 to 1, as a share of the widest range of any channel. Any two labels of a mask differ by 1."""
        steps = abs(self._levels[paints] - self._levels[others]).max(axis=-1)
        return np.asarray(
            steps > 0 if self.sketch.labels else steps / max(np.ptp(self._levels, axis=0).max(), 1), np.float32
        )

    @cached_property
    def _levels(self) -> NDArray[np.float32]:
        return premultiply(self.sketch.paints)


def figure_of(sketch: Sketch) -> Figure:
    """The ground is the paint that is clear, or else the one that has most of the frame.

    But a figure cropped tight may have most of the frame itself. It gives itself away by cutting the ground to pieces.
    """
    sketch = _without_stray_paints(sketch)
    frame = frame_of(sketch)
    lengths = abs(ends(frame) - starts(frame))
    shares = np.bincount(frame["right"], lengths, len(sketch.paints)) / lengths.sum()
    clear = np.flatnonzero((sketch.colors[:, 3] < 8) & (shares > 0))
    if len(clear):
        return Figure(sketch, int(clear[0]))
    corners = frame["right"][(frame["x0"] % sketch.size[0] == 0) & (frame["y0"] % sketch.size[1] == 0)]
    rivals = [paint for paint in np.argsort(-shares)[:2] if shares[paint] > RIVAL_SHARE or (corners == paint).all()]
    figures = [Figure(sketch, int(paint)) for paint in rivals or [0]]
    return figures[0] if len(figures) == 1 else min(figures, key=lambda figure: len(figure.parts))


def _without_stray_paints(sketch: Sketch) -> Sketch:
    """Give each paint that colors only a crumb of the image to the nearest paint that colors more."""
    curves = sketch.borders()
    lengths = abs(ends(curves) - starts(curves))
    reach = sum(np.bincount(curves[side], lengths, len(sketch.paints)) for side in ("left", "right"))
    is_kept = np.asarray(reach >= min(CRUMB_LENGTH, CRUMB_SHARE * lengths.sum()))
    is_kept[0] = True
    if is_kept.all():
        return sketch
    levels, nearest = premultiply(sketch.paints), np.arange(len(is_kept))
    for paint in np.flatnonzero(~is_kept):
        nearest[paint] = np.where(is_kept, abs(levels - levels[paint]).max(axis=1), np.inf).argmin()
    paths = sketch.paths.copy()
    paths["left"], paths["right"] = nearest[paths["left"]], nearest[paths["right"]]
    return replace(sketch, paths=paths)


def frame_of(sketch: Sketch) -> CurveArray:
    """Lines clockwise around the whole frame, each with the paint inside it on its right."""
    width, height = sketch.size
    curves = sketch.borders()
    drawn = curves[is_on_frame(curves, sketch.size)]
    corners = np.array([0, width, complex(width, height), 1j * height])
    stops = np.unique(np.concatenate([corners, starts(drawn), ends(drawn)]))
    stops = stops[np.argsort(_way_round(stops, sketch.size))]
    lines = np.zeros(len(stops), CURVE)
    lines["x0"], lines["y0"] = stops.real, stops.imag
    lines["x1"], lines["y1"] = np.roll(stops.real, -1), np.roll(stops.imag, -1)
    first = np.where(drawn["right"] != 0, starts(drawn), ends(drawn))
    places = np.searchsorted(_way_round(stops, sketch.size), _way_round(first, sketch.size))
    lines["right"][places] = drawn["left"] + drawn["right"]
    return lines


def starts(curves: CurveArray) -> Points:
    return np.asarray(curves["x0"] + 1j * curves["y0"])


def ends(curves: CurveArray) -> Points:
    return np.asarray(curves["x1"] + 1j * curves["y1"])


def is_on_frame(curves: CurveArray, size: tuple[int, int]) -> NDArray[np.bool]:
    upright = (curves["x0"] == curves["x1"]) & (curves["x0"] % size[0] == 0)
    level = (curves["y0"] == curves["y1"]) & (curves["y0"] % size[1] == 0)
    return np.asarray((upright | level) & (curves["kind"] == 0))


def _way_round(points: Points, size: tuple[int, int]) -> NDArray[np.float64]:
    """Grows clockwise along the frame."""
    return np.angle(points - complex(*size) / 2)
