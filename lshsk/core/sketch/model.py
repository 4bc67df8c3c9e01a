"""The recursive sketch: a dictionary of centered paths, where each one stands, and the paints between them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CURVE, CurveArray
from lshsk.core.picture import Box, Labels, as_rgba, check_size
from lshsk.core.sketch.placing import PLACEMENT, are_sound, on_frame, place, sides_of
from lshsk.errors import InputError

PRECISION_STEPS = 64
MAX_SHADOW_OFFSET, MAX_SHADOW_SIGMA = 256, 64
SHADING_TERMS = (3, 6, 10)
"""A shading's degree is 1, 2 or 3."""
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

    def __post_init__(self) -> None:
        _freeze(self, "coefficients", np.dtype(float), 2)
        is_finite = np.isfinite(self.coefficients).all()
        _require(is_finite and len(self.coefficients) in SHADING_TERMS, "a shading needs 3, 6 or 10 finite terms")
        channels = {part.coefficients.shape[1] for part in (self, *self.details)}
        _require(len(channels) == 1 and min(self.box[2:]) > 0, "a shading needs an area, and one count of channels")


class Shadow(NamedTuple):
    """The blurred silhouette of all paints but 0, under them. Its lengths are stored in whole 1/32 pixels."""

    dx: float
    dy: float
    sigma: float
    color: tuple[int, ...]
    """RGBA."""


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

    Kernels trust a sketch, so it checks itself and cannot be changed. `dataclasses.replace` makes a changed copy.
    """

    size: tuple[int, int]
    paints: NDArray[np.uint8]
    """(paints, channels), as in a Picture."""
    paths: CurveArray = field(default_factory=lambda: np.zeros(0, CURVE))
    placements: NDArray[Any] = field(default_factory=lambda: np.zeros(0, PLACEMENT))
    shadings: Mapping[int, Shading] = field(default_factory=dict)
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
    widths: Mapping[int, float] = field(default_factory=dict)
    """The paths that are the center lines of strokes, and how wide each is drawn."""
    dpi: float | None = None
    """Pixels to the inch, if the image stated a physical size."""
    shadow: Shadow | None = None
    centerline: bool = False
    """Its strokes are drawn over the regions with a round pen, and may meet. Otherwise each is a region of its own."""

    def __post_init__(self) -> None:
        for name, dtype in ("paths", CURVE), ("placements", PLACEMENT), ("dots", DOT):
            _freeze(self, name, dtype, 1)
        _freeze(self, "paints", np.dtype(np.uint8), 2)
        for name in "shadings", "widths":
            object.__setattr__(self, name, MappingProxyType(dict(getattr(self, name))))
        (width, height), (paints, channels), dots = self.size, self.paints.shape, self.dots
        _require(
            min(width, height, paints) >= 1 and 1 <= channels <= 4, "it needs a size and paints of 1 to 4 channels"
        )
        check_size(width, height)
        reach = reach_of(self.size)
        _require(are_sound(self.paths, self.placements, paints, reach), "a curve is malformed, or has no such paint")
        if len(dots):
            _require(_are_in_order(dots, width, height), "a dot lies outside it, or out of reading order")
        for paint, shading in self.shadings.items():
            _require(0 <= paint < paints and shading.coefficients.shape[1] == channels, "a shading fits no paint")
        for x, y, across, down in (inset.box for inset in self.insets):
            _require(0 <= x < x + across <= width and 0 <= y < y + down <= height, "an inset lies outside it")
        _require(all(0 < pen <= reach for pen in self.widths.values()), "a stroke's width is out of range")
        _require(not self.labels or self.labels.is_sound(), "a label is out of range")
        _require(not self.labels or channels == self.labels.paints.shape[1], "its paints are not its labels'")
        if self.shadow:
            dx, dy, sigma, color = self.shadow
            is_near = abs(dx) <= MAX_SHADOW_OFFSET >= abs(dy) and 0 < sigma <= MAX_SHADOW_SIGMA
            _require(is_near and len(color) == 4 and 0 <= min(color) <= max(color) <= 255, "its shadow is out of range")
        _require(self.dpi is None or 0 < self.dpi < 2**31, "its dpi is out of range")
        _require(0 <= self.precision <= 1 and 0 <= (self.tolerance or 0) <= 255, "a bound is out of range")

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        """A copy is checked and frozen like any other."""
        values = (getattr(self, each.name) for each in fields(self))
        return type(self), tuple(dict(value) if isinstance(value, Mapping) else value for value in values)

    @property
    def channels(self) -> int:
        return int(self.paints.shape[1])

    @property
    def colors(self) -> NDArray[np.uint8]:
        """The paints as RGBA."""
        return as_rgba(self.paints)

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

    def filled_borders(self) -> CurveArray:
        """The borders of all that is drawn as regions."""
        return self.borders(strokes=not self.centerline)

    def strokes(self) -> tuple[CurveArray, NDArray[np.float64]]:
        """The strokes' center curves in their places, with the ink as paint `right`; and each path's width."""
        placements = self.placements[self._is_stroke()]
        return place(self.paths, placements), np.array([self.widths[path] for path in placements["path"].tolist()])

    def outline(self) -> CurveArray:
        """The edges that can be seen: the borders, less those along the frame."""
        borders = self.borders()
        return borders.compress(~on_frame(borders, *self.size))

    def _is_stroke(self) -> NDArray[np.bool_]:
        return np.array([path in self.widths for path in self.placements["path"].tolist()], bool)


def reach_of(size: tuple[int, int]) -> int:
    """In pixels: no place or stroke's width in a sketch of this size is greater."""
    return 2 * max(size) + 64


def max_curves(size: tuple[int, int]) -> int:
    """The limit on the curves in a sketch of this size. A picture that needs more is kept as pixels."""
    return 2**20 + size[0] * size[1] // 32


def _are_in_order(dots: NDArray[Any], width: int, height: int) -> bool:
    places = dots["y"] * np.int64(width) + dots["x"]
    is_inside = dots["x"].view(np.uint32).max() < width and places[0] >= 0 and places[-1] < width * height
    return bool(is_inside and (places[1:] > places[:-1]).all())


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise InputError(f"this is not a sound sketch: {fault}")


def _freeze(owner: object, name: str, dtype: np.dtype[Any], dimensions: int) -> None:
    """An array over `bytes` can never be made writable, and shares nothing with the caller's."""
    array = np.asarray(getattr(owner, name))
    if (array.dtype is not dtype and array.dtype != dtype) or array.ndim != dimensions:
        raise InputError(f"a sketch's {name} must be a {dimensions}-dimensional array of {dtype}")
    object.__setattr__(owner, name, np.ndarray(array.shape, dtype, array.tobytes()))
