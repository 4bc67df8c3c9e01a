"""Pixels, as every reader returns them and every sketcher takes them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.errors import LimitError

MAX_PIXELS = 300_000_000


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
    if not width * height <= MAX_PIXELS:
        raise LimitError(f"{width:.0f}x{height:.0f} pixels is past the limit of {MAX_PIXELS // 10**6} megapixels")
