"""A picture as it looks on a page, and the small likeness of it that an index keeps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import Picture
from lshsk.duplicates.cells import luma_and_chroma, on_ground
from lshsk.duplicates.resizing import resize

SIDE = 16
CHROMA_STEP = 4
NEARLY_WHITE = 240
NO_CHROMA = np.full(2 * (SIDE // CHROMA_STEP) ** 2, 128, np.uint8)

Planes = NDArray[np.uint8]
"""(planes, height, width)."""


class Flat(NamedTuple):
    """A picture laid on white, or on black if white would hide it."""

    colors: Planes
    """Gray or RGB."""
    alpha: Planes | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.colors.shape[2], self.colors.shape[1]

    @property
    def image(self) -> Image.Image:
        return Image.merge("L" if len(self.colors) == 1 else "RGB", list(map(Image.fromarray, self.colors)))


def flatten(picture: Picture) -> Flat:
    if picture.channels % 2:
        return Flat(np.ascontiguousarray(picture.pixels.transpose(2, 0, 1)))
    planes = on_ground(picture.pixels, 255)
    if planes[:-1].min() >= NEARLY_WHITE:
        planes = on_ground(picture.pixels, 0)
    return Flat(planes[:-1], planes[-1:])


def thumbnail(flat: Flat) -> NDArray[np.uint8]:
    """The luma at SIDE x SIDE, whatever the aspect, and then the chroma at a quarter of that."""
    small = resize(flat.colors, (SIDE, SIDE), "bilinear")
    if len(small) == 1:
        return np.concatenate([small.ravel(), NO_CHROMA])
    small = luma_and_chroma(small)
    chroma = resize(small[1:], (SIDE // CHROMA_STEP,) * 2, "box")
    return np.concatenate([small[0].ravel(), chroma.transpose(1, 2, 0).ravel()])
