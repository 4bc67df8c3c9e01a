"""Raster files, through Pillow, with the places where it misreads or misreports them put right."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, UnidentifiedImageError

from lshsk.core.picture import MAX_PIXELS, Picture, bands, check_size
from lshsk.errors import InputError, LimitError, LshskError
from lshsk.files.readers.pixels import Decoded, decode
from lshsk.files.source import Source
from lshsk.notices import notice

# Pillow refuses at twice this figure, also for images inside icons and animations.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS // 2)

RUN_CODE = ("EPS", "WMF")
ANIMATED = ("GIF", "PNG", "WEBP", "AVIF", "FLI")
LOW_DEPTH_STEPS = {"L;2": 85, "L;4": 17}


def read(file: IO[bytes], source: Source) -> Picture:
    with in_our_words():
        decoded = _decode_file(file)
    return decoded.picture()


def from_image(image: Image.Image) -> Picture:
    with in_our_words():
        return decode(image).picture()


@contextmanager
def in_our_words() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (LshskError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise LimitError(f"the image is past the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except UnidentifiedImageError as error:
        raise InputError("not an image, a shape spec or a sketch, or else damaged at its start") from error
    except Exception as error:  # Pillow's decoders raise many kinds for bad bytes.
        raise InputError(f"the image is cut short or damaged ({error})") from error


def _decode_file(file: IO[bytes]) -> Decoded:
    image = Image.open(file)
    check_size(*image.size)
    if image.format in RUN_CODE:
        raise InputError(f"{image.format} files are programs and are not run: export it as SVG or PNG")
    if image.format in ANIMATED and getattr(image, "is_animated", False):
        notice("an animation: only its first frame is read")
    return _decode_png(image, file) if image.format == "PNG" else decode(image)


def _decode_png(unchecked: ImageFile.ImageFile, file: IO[bytes]) -> Decoded:
    unchecked.verify()  # Decoding skips the pixels' checksums, and can turn a changed byte into a changed picture.
    image = Image.open(file)
    if "transparency" in image.info:
        stored_as = str(image.tile[0][3])
        if stored_as == "RGB;16B":
            return _decode_with_deep_key(image, file)
        if step := LOW_DEPTH_STEPS.get(stored_as):  # Pillow scales these pixels to 8 bits, but not their key.
            key = image.info["transparency"]
            image.info["transparency"] = key * step if key * step <= 255 else key
    return decode(image)


def _decode_with_deep_key(image: ImageFile.ImageFile, file: IO[bytes]) -> Decoded:
    """A 16-bit RGB PNG with a transparency key. Pillow keeps the high bytes, so the low ones take a second pass."""
    key = np.array(image.info.pop("transparency"))
    low = Image.open(file)
    del low.info["transparency"]
    low.tile = [low.tile[0]._replace(args="RGB;16L")]
    low_matches = _matches(decode(low).samples, key & 255)
    del low
    samples = np.require(decode(image).samples, requirements="W")
    samples[..., 3] = ~(low_matches & _matches(samples, key >> 8)) * np.uint8(255)
    return Decoded(samples, has_alpha=True)


def _matches(samples: NDArray[Any], color: NDArray[Any]) -> NDArray[np.bool_]:
    return np.concatenate([(samples[rows, :, :3] == color).all(axis=2) for rows in bands(*samples.shape[:2])])
