"""A picture as it looks on a page, and the small likeness of it that an index keeps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import Picture

SIDE = 16
CHROMA_STEP = 4
NEARLY_WHITE = 240
REDUCING_GAP = 16
"""Pillow's quick first step shifts the pixels a little, so it is kept for sizes where that cannot show."""


class Flat(NamedTuple):
    """A picture laid on white, or on black if white would hide it."""

    image: Image.Image
    """In mode L or RGB."""
    alpha: Image.Image | None


def flatten(picture: Picture) -> Flat:
    image = Image.fromarray(picture.pixels[..., 0] if picture.channels == 1 else picture.pixels)
    if picture.channels % 2:
        return Flat(image, None)
    colors, alpha = image.convert(image.mode.removesuffix("A")), image.getchannel("A")
    for ground in ("white", "black"):
        flat = Image.new(colors.mode, image.size, ground)
        flat.paste(colors, mask=alpha)
        if np.asarray(flat).min() < NEARLY_WHITE:
            break
    return Flat(flat, alpha)


def thumbnail(image: Image.Image) -> NDArray[np.uint8]:
    """The luma at SIDE x SIDE, whatever the aspect, and then the chroma at a quarter of that."""
    small = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=REDUCING_GAP).convert("YCbCr")
    return np.concatenate([np.asarray(small)[..., 0].ravel(), np.asarray(small.reduce(CHROMA_STEP))[..., 1:].ravel()])
