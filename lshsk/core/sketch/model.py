"""The recursive sketch: a dictionary of centered paths, where each one stands, and the paints between them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CURVE, CurveArray
from lshsk.core.picture import Box, Labels
from lshsk.core.sketch.placing import PLACEMENT, drop_frame, place, sides_of

__all__ = ["DOT", "PLACEMENT", "PRECISION_STEPS", "Inset", "Shading", "Sketch", "max_curves"]

PRECISION_STEPS = 64
DOT = np.dtype([("x", "i4"), ("y", "i4"), ("change", "i2", 4)])


@dataclass(frozen=True, eq=False)
class Shading:
    """A polynomial image added to a paint, in premultiplied levels.

    `coefficients` is (terms, channels) on 1, u, v, u², uv, v², u³, ..., where u and v run from -1 to 1 across `box`.
    Where one polynomial is not enough, each of the `details` adds its own within its quarter of the box.
    """

    box: Box
    coefficients: NDArray[np.float64]
    details: tuple["Shading", ...] = ()


class Inset(NamedTuple):
    """A part that is no flat graphic, kept as pixels. It replaces whatever the curves draw there."""

    box: Box
    png: bytes


@dataclass(frozen=True, eq=False)
class Sketch:
    """An image as paints and the curves between them.

    A path is a run of curves, end to end, between the same two paints: a closed loop, or a stretch from one
    junction to the next. Paths meet exactly at junctions. Paint 0 surrounds the image, so a region of any other
    paint that reaches the frame is closed by straight paths along it.

    `paths` holds each distinct path once, numbered in its `path` field and centered on a whole pixel near its start;
    `placements` points to them, with that pixel's place in the image.
    """

    size: tuple[int, int]
    paints: NDArray[np.uint8]
    """(paints, channels), as in a Picture."""
    paths: CurveArray = field(default_factory=lambda: np.zeros(0, CURVE))
    placements: NDArray[Any] = field(default_factory=lambda: np.zeros(0, PLACEMENT))
    shadings: dict[int, Shading] = field(default_factory=dict)
    labels: Labels | None = None
    hard: bool = False
    """The image had no anti-aliasing."""
    precision: float = 0.03
    """About how far, in pixels, the curves may lie from the true edges."""
    dots: NDArray[Any] = field(default_factory=lambda: np.zeros(0, DOT))
    """Single pixels that the curves leave out of tolerance, in reading order, with the levels to add to each."""
    insets: tuple[Inset, ...] = ()
    tolerance: int | None = None
    """The bound that was asked for, if one was."""
    widths: dict[int, float] = field(default_factory=dict)
    """The paths that are the center lines of strokes, and how wide each is drawn."""

    @property
    def channels(self) -> int:
        return int(self.paints.shape[1])

    @property
    def colors(self) -> NDArray[np.uint8]:
        """The paints as RGBA."""
        rgba = np.full((len(self.paints), 4), 255, np.uint8)
        rgba[:, :3] = self.paints[:, :3] if self.channels >= 3 else self.paints[:, :1]
        if self.channels % 2 == 0:
            rgba[:, 3] = self.paints[:, -1]
        return rgba

    def borders(self, strokes: bool = True) -> CurveArray:
        """Every curve in its place, those along the frame too, with `path` numbering the paths.

        A stroke comes as the loops around it, or not at all without `strokes`.
        """
        if not self.widths:
            return place(self.paths, self.placements)
        plain = place(self.paths, self.placements[~self._is_stroke()])
        if not strokes:
            return plain
        return np.concatenate([plain, sides_of(*self.strokes(), plain["path"].max(initial=-1) + 1)], dtype=CURVE)

    def strokes(self) -> tuple[CurveArray, NDArray[np.float64]]:
        """The strokes' center curves in their places, with the ink as paint `right`; and each path's width."""
        placements = self.placements[self._is_stroke()]
        return place(self.paths, placements), np.array([self.widths[path] for path in placements["path"].tolist()])

    def outline(self) -> CurveArray:
        """The edges that can be seen: the borders, less those along the frame."""
        return drop_frame(self.borders(), *self.size)

    def _is_stroke(self) -> NDArray[np.bool_]:
        return np.array([path in self.widths for path in self.placements["path"].tolist()], bool)


def max_curves(size: tuple[int, int]) -> int:
    """The limit on the curves in a sketch of this size. A picture that needs more is kept as pixels."""
    return 2**20 + size[0] * size[1] // 32
