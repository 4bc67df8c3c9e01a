"""The recursive sketch: a dictionary of centered paths, where each one stands, and the paints between them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.curves import CURVE, CurveArray, Kind
from lshsk.core.picture import Box, Labels

PLACEMENT = np.dtype([("path", "i4"), ("x", "i4"), ("y", "i4")])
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

    def borders(self) -> CurveArray:
        """Every curve in its place, those along the frame too. `path` numbers the placements."""
        starts = np.searchsorted(self.paths["path"], self.placements["path"])
        counts = np.searchsorted(self.paths["path"], self.placements["path"], "right") - starts
        owner = np.repeat(np.arange(len(counts)), counts)
        curves = self.paths[np.arange(len(owner)) + (starts + counts - counts.cumsum())[owner]]
        curves["path"] = owner
        for end in ("x0", "y0", "x1", "y1"):
            curves[end] += self.placements[end[0]][owner]
        return curves

    def outline(self) -> CurveArray:
        """The edges that can be seen: the borders, less those along the frame."""
        curves = self.borders()
        on_frame = np.zeros(len(curves), bool)
        for axis, side in zip("xy", self.size, strict=True):
            start, end = curves[f"{axis}0"], curves[f"{axis}1"]
            on_frame |= (start == end) & ((start == 0) | (start == side))
        return curves[~(on_frame & (curves["kind"] == Kind.LINE))]


def most_curves(size: tuple[int, int]) -> int:
    """The limit on the curves in a sketch of this size. A picture that needs more is kept as pixels."""
    return 2**20 + size[0] * size[1] // 32
