"""Insets: the parts of an image that curves cannot hold, such as photographs, kept as PNG."""

import io
import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import Box, Picture, bands
from lshsk.core.sketch.model import Inset
from lshsk.errors import DamagedError

MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
BANDS_IN_INSET = 8


def make_insets(picture: Picture, box: Box, tolerance: int) -> list[Inset]:
    """The box in strips, each coarsened as far as the tolerance allows."""
    x, y, width, height = map(int, box)
    # With alpha, the errors of color and opacity add up.
    step = 2 * (tolerance if picture.channels % 2 else tolerance // 2) + 1
    coarse = np.minimum((np.arange(256) + step // 2) // step * step, 255).astype(np.uint8)
    coarse[255] = 255
    strips = [Box(x, y + rows.start, width, rows.stop - rows.start) for rows in bands(height, width / BANDS_IN_INSET)]
    return [Inset(strip, _smallest_png(coarse[picture.pixels[strip.slices()]])) for strip in strips]


def open_inset(inset: Inset, channels: int | None = None) -> Image.Image:
    """By default, with the channels that it was stored with."""
    from PIL.PngImagePlugin import PngImageFile

    try:
        image = PngImageFile(io.BytesIO(inset.png))
        if image.size != inset.box[2:]:
            raise ValueError("the pixels do not fit their box")
        return image.convert(MODES[channels] if channels else None)
    except (OSError, SyntaxError, ValueError) as error:
        raise DamagedError("the sketch's pixels are damaged") from error


def paste_inset(inset: Inset, pixels: NDArray[np.uint8], region: Box, smooth: bool) -> None:
    """Draw the inset onto `pixels`, which show `region`."""
    height, width, channels = pixels.shape
    left, right, from_x, to_x = _overlap(inset.box.x, inset.box.width, region.x, region.width, width)
    top, bottom, from_y, to_y = _overlap(inset.box.y, inset.box.height, region.y, region.height, height)
    if left < right and top < bottom:
        # Cropped first, or resampling would read the pixels around the region too.
        x, y, across, down = Box(from_x, from_y, to_x - from_x, to_y - from_y).touched()
        size, source = (right - left, bottom - top), (from_x - x, from_y - y, to_x - x, to_y - y)
        unscaled = (to_x - from_x, to_y - from_y) == size and from_x % 1 == from_y % 1 == 0
        method = Image.Resampling.LANCZOS if smooth and not unscaled else Image.Resampling.NEAREST
        part = open_inset(inset, channels).crop((x, y, x + across, y + down)).resize(size, method, source)
        pixels[top:bottom, left:right] = np.asarray(part).reshape(size[1], size[0], channels)


def _overlap(start: float, length: float, view: float, extent: float, count: int) -> tuple[int, int, float, float]:
    """Along one axis: the output pixels whose centers lie in the inset, and the stretch of the inset that they show."""
    scale = count / extent
    first, last = (min(max(math.ceil((end - view) * scale - 0.5), 0), count) for end in (start, start + length))
    return first, last, max(view + first / scale - start, 0), min(view + min(last / scale, extent) - start, length)


def _smallest_png(pixels: NDArray[np.uint8]) -> bytes:
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    candidates = [image]
    if image.mode in ("L", "RGB") and (colors := image.getcolors(256)):
        palette = np.array([color for _, color in colors], np.uint8).reshape(len(colors), -1)
        weights = 256 ** np.arange(pixels.shape[2])
        order = np.argsort(palette @ weights)
        indexed = Image.fromarray(np.searchsorted(palette[order] @ weights, pixels @ weights).astype(np.uint8))
        indexed.putpalette(np.broadcast_to(palette[order], (len(colors), 3)).tobytes())
        candidates.append(indexed)
    files = [io.BytesIO() for _ in candidates]
    for candidate, file in zip(candidates, files, strict=True):
        candidate.save(file, "PNG")
    return min((file.getvalue() for file in files), key=len)
