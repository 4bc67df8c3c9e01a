"""Pixels, as every reader returns them and every sketcher takes them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.errors import InputError, LimitError

MAX_PIXELS = 300_000_000
MAX_LABELS = 1 << 16
LABEL_RANGES = {8: (0, 1 << 8), 16: (0, 1 << 16), 32: (-(1 << 31), 1 << 31)}
BAND_PIXELS = 1 << 20
SCATTER = 0x9E3779
"""Odd, and 2**24 over the golden ratio, so that its multiples are different colors and those in a row are far apart."""


class Box(NamedTuple):
    """A rectangle in pixels from the top-left corner, y down."""

    x: float
    y: float
    width: float
    height: float

    def touched(self, margin: int = 0) -> "Box":
        """The whole pixels that it reaches into, and `margin` more on each side."""
        left, top = math.floor(self.x) - margin, math.floor(self.y) - margin
        right, bottom = math.ceil(self.x + self.width) + margin, math.ceil(self.y + self.height) + margin
        return Box(left, top, right - left, bottom - top)

    def slices(self, margin: int = 0) -> tuple[slice, slice]:
        """The rows and columns of an image that it reaches into, with `margin` more where the image has them."""
        x, y, width, height = map(int, self.touched(margin))
        return slice(max(y, 0), max(y + height, 0)), slice(max(x, 0), max(x + width, 0))


@dataclass(frozen=True)
class Labels:
    """What a label mask's pixels stand for: `values[i]` is drawn as `paints[i]`."""

    values: tuple[int, ...]
    bits: int = 8
    """8 or 16, or 32 with a sign."""
    palette: bytes = b""
    """Each label's RGB color, if the mask was an indexed image."""

    @cached_property
    def paints(self) -> NDArray[np.uint8]:
        """(labels, channels), all different: the palette, or grays spread from black to white, or scattered colors."""
        count = len(self.values)
        if count <= 256 and not self.palette:
            return np.linspace(0, 255, count).round().astype(np.uint8)[:, None]
        keys = [] if self.palette else (np.arange(count) * SCATTER).tolist()
        for key in _keys(np.frombuffer(self.palette, np.uint8).reshape(-1, 3)).tolist():
            keys.append(next(key ^ nudge for nudge in range(256) if key ^ nudge not in keys))  # If a color repeats.
        return np.array(keys).astype("<u4")[:, None].view(np.uint8)[:, :3].copy()

    def numbers(self, pixels: NDArray[np.uint8]) -> NDArray[np.intp]:
        """The place in `values` of each pixel's label.

        Curves that cross by a hair leave a sliver of no label. It gets the nearest gray, or the color before it.
        """
        if self.paints.shape[1] == 1:
            nearest: NDArray[np.intp] = np.abs(np.arange(256)[:, None] - self.paints[:, 0]).argmin(axis=1)
            return nearest[pixels[..., 0]]
        known, keys = _keys(self.paints), _keys(pixels).ravel()
        order = known.argsort()
        numbers = order.take(known[order].searchsorted(keys), mode="clip")
        last_known = np.maximum.accumulate(np.where(known[numbers] == keys, np.arange(len(keys)), 0))
        return numbers[last_known].reshape(pixels.shape[:-1])

    def is_sound(self) -> bool:
        low, high = LABEL_RANGES.get(self.bits, (0, 0))
        fits_palette = not self.palette or (self.bits == 8 and len(self.palette) == 3 * len(self.values))
        return (
            0 < len(self.values) <= MAX_LABELS and low <= min(self.values) <= max(self.values) < high and fits_palette
        )

    def only(self, numbers: Sequence[int]) -> "Labels":
        """Those at these places in `values`. Their paints are chosen anew."""
        palette = b"".join(self.palette[3 * number : 3 * number + 3] for number in numbers)
        return Labels(tuple(self.values[number] for number in numbers), self.bits, palette)

    def values_at(self, pixels: NDArray[np.uint8]) -> NDArray[Any]:
        """The mask's own numbers, in its own type, from (height, width, channels)."""
        values = np.array(self.values, {8: np.uint8, 16: np.uint16}.get(self.bits, np.int32))
        return np.concatenate([values[self.numbers(pixels[rows])] for rows in bands(*pixels.shape[:2])])


def _keys(colors: NDArray[np.uint8]) -> NDArray[np.int32]:
    return np.asarray(colors @ np.array([1, 1 << 8, 1 << 16], np.int32), np.int32)


@dataclass(frozen=True, eq=False)
class Picture:
    """`pixels` is C-ordered (height, width, channels): grey, grey + alpha, RGB or RGBA, with straight alpha."""

    pixels: NDArray[np.uint8]
    labels: Labels | None = None
    dpi: float | None = None
    """Pixels to the inch, if the input states a physical size."""

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def channels(self) -> int:
        return int(self.pixels.shape[2])


def check_size(width: float, height: float, remedy: str = "") -> None:
    if not width or not height:
        raise InputError("the image has no pixels")
    if not width * height <= MAX_PIXELS:
        fault = f"{width:.0f}x{height:.0f} pixels is past the limit of {MAX_PIXELS // 10**6} megapixels"
        raise LimitError(f"{fault}: {remedy}" if remedy else fault)


def bands(height: int, width: float, multiple: int = 1) -> Iterator[slice]:
    """Runs of rows, small enough that copies of one do not count beside the whole image."""
    rows = max(1, int(BAND_PIXELS / width) // multiple) * multiple
    return (slice(top, min(top + rows, height)) for top in range(0, height, rows))


def bounds_of(mask: NDArray[np.bool]) -> Box:
    """The least box that holds every true pixel. There must be one."""
    xs, ys = (np.flatnonzero(mask.any(axis=axis)).tolist() for axis in (0, 1))
    return Box(xs[0], ys[0], xs[-1] + 1 - xs[0], ys[-1] + 1 - ys[0])


def along_frame(image: NDArray[Any], inset: int = 0) -> NDArray[Any]:
    """The pixels of the first and last rows and columns, or of those `inset` farther in."""
    return np.concatenate([image[inset], image[-1 - inset], image[:, inset], image[:, -1 - inset]])


def at_corners(image: NDArray[Any]) -> NDArray[Any]:
    return image[:: max(image.shape[0] - 1, 1), :: max(image.shape[1] - 1, 1)].reshape(-1, *image.shape[2:])


def as_rgba(colors: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A copy of (..., channels) with four."""
    rgba = np.full((*colors.shape[:-1], 4), 255, np.uint8)
    rgba[..., :3] = colors[..., :3] if colors.shape[-1] >= 3 else colors[..., :1]
    if colors.shape[-1] % 2 == 0:
        rgba[..., 3] = colors[..., -1]
    return rgba


def premultiply(colors: NDArray[Any]) -> NDArray[np.float32]:
    """(..., channels) with straight alpha, as floats whose blends are weighted means."""
    levels = colors.astype(np.float32)
    if colors.shape[-1] % 2 == 0:
        levels[..., :-1] *= levels[..., -1:] / 255
    return levels


def straighten(levels: NDArray[Any]) -> NDArray[np.uint8]:
    """The inverse of `premultiply`. What is wholly transparent comes out as zeros."""
    if levels.shape[-1] % 2 == 0:
        alpha = levels[..., -1:]
        levels = np.concatenate([levels[..., :-1] * (alpha >= 0.5) * 255 / np.maximum(alpha, 0.5), alpha], axis=-1)
    return np.asarray(np.minimum(np.maximum(levels + 0.5, 0), 255), np.uint8)
