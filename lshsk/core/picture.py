"""Pixels, as every reader returns them and every sketcher takes them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.errors import InputError, LimitError

MAX_PIXELS = 300_000_000
BAND_PIXELS = 1 << 20


class Box(NamedTuple):
    """A rectangle in pixels from the top-left corner, y down."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Labels:
    """What a label mask's grey levels stand for: `values[i]` is drawn as `levels()[i]`."""

    values: tuple[int, ...]
    bits: int = 8

    def levels(self) -> NDArray[np.uint8]:
        """Spread from black to white, so that labels 0 and 1 are as far apart as ink and paper."""
        return np.linspace(0, 255, len(self.values)).round().astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Picture:
    """`pixels` is C-ordered (height, width, channels): grey, grey + alpha, RGB or RGBA, with straight alpha."""

    pixels: NDArray[np.uint8]
    labels: Labels | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def channels(self) -> int:
        return int(self.pixels.shape[2])


def check_size(width: float, height: float) -> None:
    if not width or not height:
        raise InputError("the image has no pixels")
    if not width * height <= MAX_PIXELS:
        raise LimitError(f"{width:.0f}x{height:.0f} pixels is past the limit of {MAX_PIXELS // 10**6} megapixels")


def bands(height: int, width: float, multiple: int = 1) -> Iterator[slice]:
    """Runs of rows, small enough that copies of one do not count beside the whole image."""
    rows = max(1, int(BAND_PIXELS / width) // multiple) * multiple
    return (slice(top, min(top + rows, height)) for top in range(0, height, rows))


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
    return np.asarray((levels + 0.5).clip(0, 255), np.uint8)
