"""Raster files, through Pillow. Its global settings belong to the host program, and are left as they are."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from PIL import Image

from lshsk.core.picture import Picture, check_size
from lshsk.errors import InputError, LimitError, LshskError
from lshsk.files.readers.pixels import Decoded, decode
from lshsk.files.source import Source
from lshsk.notices import notice

RUN_CODE = ("EPS", "WMF")
ANIMATED = ("GIF", "PNG", "WEBP", "AVIF", "FLI")
PILLOWS_OWN_LIMIT = 2**30 // 12
NOT_THIS_FORMAT = SyntaxError, IndexError, TypeError, struct.error
"""How a plugin of Pillow's declines a file."""


def read(file: IO[bytes], source: Source) -> Picture:
    with in_our_words():
        decoded = decode_first_frame(open_image(file))
    return decoded.picture()


def from_image(image: Image.Image) -> Picture:
    with in_our_words():
        decoded = decode(image)
    return decoded.picture()


def decode_first_frame(image: Image.Image) -> Decoded:
    check_image(*image.size)
    if image.format in RUN_CODE:
        raise InputError(f"{image.format} files are programs and are not run: export it as PDF, SVG or PNG")
    if image.format in ANIMATED and getattr(image, "is_animated", False):
        notice("an animation: only its first frame is read")
    return decode(image)


def check_image(width: int, height: int) -> None:
    """Our limit holds, unless the host has lowered Pillow's, which refuses at twice its figure."""
    check_size(width, height)
    if (most := Image.MAX_IMAGE_PIXELS) and most < PILLOWS_OWN_LIMIT and width * height > 2 * most:
        raise LimitError(f"{width}x{height} pixels is past the limit that Pillow's MAX_IMAGE_PIXELS sets")


@contextmanager
def in_our_words() -> Iterator[None]:
    try:
        yield
    except (LshskError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise LimitError("a frame of the image is past Pillow's limit on pixels") from error
    except Exception as error:  # Decoders raise many kinds for bad bytes.
        raise InputError(f"the image is cut short or damaged ({error})") from error


def open_image(file: IO[bytes]) -> Image.Image:
    """As `Image.open`, which would apply Pillow's limit in place of ours."""
    head = file.read(16)
    for load_plugins in Image.preinit, Image.init:
        load_plugins()
        for name in list(Image.ID):
            factory, accepts = Image.OPEN[name]
            with suppress(*NOT_THIS_FORMAT):
                if isinstance(verdict := not accepts or accepts(head), str):
                    raise InputError(verdict)
                if verdict:
                    file.seek(0)
                    return factory(file, "")
    raise InputError("not an image, a PDF, a shape spec or a sketch, or else damaged at its start")
