"""Pillow images and numpy arrays, in any mode or type, to pictures."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import BAND_PIXELS, Picture, bands, check_size
from lshsk.errors import InputError
from lshsk.files.readers.gray import from_16_bits, gray_picture
from lshsk.files.readers.scans import fewest_channels

ORIENTATION_TAG = 0x0112
DEEP_MODES = ("I", "F", "I;16", "I;16L", "I;16B", "I;16N")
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
    check_size(*image.size)
    image.load()
    width, height = image.size  # Loading turns a TIFF upright, and may find an icon larger than it claims.
    has_alpha, turn = image.has_transparency_data, UPRIGHT.get(_orientation(image))
    if width * height <= BAND_PIXELS and not turn:
        return Decoded(_samples(image, has_alpha), has_alpha)
    swap, down, right = turn or (0, 1, 1)
    pixel = _samples(image.crop((0, 0, 1, 1)), has_alpha)
    samples = np.empty(((width, height) if swap else (height, width)) + pixel.shape[2:], pixel.dtype)
    as_stored = samples[::down, ::right].swapaxes(0, swap)
    for rows in bands(height, width):
        as_stored[rows] = _samples(image.crop((0, rows.start, width, rows.stop)), has_alpha)
    return Decoded(samples, has_alpha)


def from_array(array: NDArray[Any]) -> Picture:
    """(height, width) or (height, width, 1 to 4), with channels in Pillow's order. The array is never changed."""
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or not 1 <= channels <= 4 or array.dtype.kind not in "buif":
        raise InputError(f"an array of {array.dtype} with shape {array.shape} is not an image")
    height, width = array.shape[:2]
    check_size(width, height)
    if array.dtype == bool:
        array = array * np.uint8(255)
    if channels == 1:
        return gray_picture(np.asarray(array).reshape(height, width))
    samples = np.empty((height, width, 4), np.uint8)
    top = _full_scale(array)
    for rows in bands(height, width):
        strip = array[rows] if array.dtype == np.uint8 else np.rint(array[rows] * (255 / top))
        for place, channel in enumerate((0, 0, 0, 1) if channels == 2 else range(channels)):
            samples[rows, :, place] = strip[..., channel]
    return Decoded(samples, has_alpha=channels != 3).picture()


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


def _samples(image: Image.Image, has_alpha: bool) -> NDArray[Any]:
    if image.mode in DEEP_MODES:
        values = np.asarray(image)
        if not has_alpha:
            return values
        # Pillow would clip the values instead of scaling them.
        opaque = (values != image.info["transparency"]) * np.uint8(255)
        image = Image.fromarray(np.dstack([from_16_bits(values), opaque]))
    mode = "RGBA" if has_alpha else "L" if image.mode in ("1", "L") else "RGB"
    if image.mode != mode:
        image = (image.convert("LA") if image.mode == "La" else image).convert(mode)
    flat = np.frombuffer(image.tobytes("raw", "RGBX" if mode == "RGB" else mode), np.uint8)
    return flat.reshape(image.height, image.width, *(() if mode == "L" else (4,)))
