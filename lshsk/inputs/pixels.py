"""Pillow images and numpy arrays, in any mode or type, to pictures."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import Picture, check_size
from lshsk.errors import InputError
from lshsk.inputs.gray import from_16_bits, gray_picture, strips
from lshsk.inputs.scans import fewest_channels

ORIENTATION_TAG = 0x0112
DEEP_TYPES = {"I": "i4", "F": "f4", "I;16": "<u2", "I;16L": "<u2", "I;16B": ">u2", "I;16N": "u2"}
# For each EXIF orientation: whether to transpose, and then the steps along y and x.
UPRIGHT = {2: (0, 1, -1), 3: (0, -1, -1), 4: (0, -1, 1), 5: (1, 1, 1), 6: (1, 1, -1), 7: (1, -1, -1), 8: (1, -1, 1)}


class Decoded(NamedTuple):
    """Our own copy of an image, which lets Pillow's go before any other is made."""

    samples: NDArray[Any]
    """(height, width) of any type, or (height, width, 4) of bytes."""
    has_alpha: bool = False

    def picture(self) -> Picture:
        if self.samples.ndim == 2:
            return gray_picture(self.samples)
        pixels = fewest_channels(self.samples, self.has_alpha)
        return gray_picture(pixels[..., 0]) if pixels.shape[2] == 1 else Picture(pixels)


def decode(image: Image.Image) -> Decoded:
    """Turned upright, and with any transparency as an alpha channel."""
    width, height = image.size
    _check_shape(width, height)
    image.load()
    width, height = image.size  # Loading turns a TIFF upright, and may find an icon larger than it claims.
    has_alpha = image.has_transparency_data
    if image.mode in DEEP_TYPES and not has_alpha:
        mode, depth, dtype = image.mode, (), DEEP_TYPES[image.mode]
    elif image.mode in ("1", "L") and not has_alpha:
        mode, depth, dtype = "L", (), "u1"
    else:
        mode, depth, dtype = "RGBA" if has_alpha else "RGB", (4,), "u1"  # type: ignore[assignment]
    swap, down, right = UPRIGHT.get(_orientation(image), (0, 1, 1))
    samples = np.empty(((width, height) if swap else (height, width)) + depth, np.dtype(dtype).newbyteorder("="))
    as_stored = samples[::down, ::right].swapaxes(0, swap)
    for rows in strips(height, width):
        strip = image if rows.stop - rows.start == height else image.crop((0, rows.start, width, rows.stop))
        data = _convert(strip, mode).tobytes("raw", "RGBX" if mode == "RGB" else mode)
        as_stored[rows] = np.frombuffer(data, dtype).reshape(-1, width, *depth)
    return Decoded(samples, has_alpha)


def from_array(array: NDArray[Any]) -> Picture:
    """(height, width) or (height, width, 1 to 4), with channels in Pillow's order. The array is never changed."""
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or not 1 <= channels <= 4 or array.dtype.kind not in "buif":
        raise InputError(f"an array of {array.dtype} with shape {array.shape} is not an image")
    height, width = array.shape[:2]
    _check_shape(width, height)
    if array.dtype == bool:
        array = array * np.uint8(255)
    if channels == 1:
        return gray_picture(np.require(np.asarray(array).reshape(height, width), requirements=["C", "W"]))
    samples = np.empty((height, width, 4), np.uint8)
    top = _full_scale(array)
    for rows in strips(height, width):
        strip = array[rows] if array.dtype == np.uint8 else np.rint(array[rows] * (255 / top))
        for place, channel in enumerate((0, 0, 0, 1) if channels == 2 else range(channels)):
            samples[rows, :, place] = strip[..., channel]
    return Decoded(samples, has_alpha=channels != 3).picture()


def _check_shape(width: int, height: int) -> None:
    if not width or not height:
        raise InputError("the image has no pixels")
    check_size(width, height)


def _full_scale(array: NDArray[Any]) -> int:
    scales = (1, 255) if array.dtype.kind == "f" else (255, 65535)
    low, high = array.min(), array.max()
    if not 0 <= low <= high <= scales[1]:
        raise InputError(f"color values must lie from 0 to {scales[0]} or to {scales[1]}, not from {low} to {high}")
    return scales[int(high > scales[0])]


def _orientation(image: Image.Image) -> int:
    has_tags = "exif" in image.info or "xmp" in image.info or "Raw profile type exif" in image.info
    try:
        return int(image.getexif().get(ORIENTATION_TAG, 1)) if has_tags else 1
    except Exception:  # Viewers show an image with broken metadata as it is stored.
        return 1


def _convert(strip: Image.Image, mode: str) -> Image.Image:
    if strip.mode == mode:
        return strip
    if strip.mode in DEEP_TYPES:  # With a transparency key. Pillow would clip the values instead of scaling them.
        values = np.asarray(strip)
        opaque = (values != strip.info["transparency"]) * np.uint8(255)
        strip = Image.fromarray(np.dstack([from_16_bits(values), opaque]))
    return (strip.convert("LA") if strip.mode == "La" else strip).convert(mode)
