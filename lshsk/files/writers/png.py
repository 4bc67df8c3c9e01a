"""Pictures as Pillow images and PNG files."""

import io
import zlib

import numpy as np
from PIL import Image

from lshsk.core.picture import Picture
from lshsk.core.sketches import AnySketch, draw
from lshsk.errors import InputError
from lshsk.files.writers.table import View


def write(sketch: AnySketch, view: View) -> bytes:
    return encode_png(to_image(draw(sketch, view.size, view.region)))


def to_image(picture: Picture) -> Image.Image:
    """A label mask gets its own values and bit depth back."""
    if labels := picture.labels:
        image = Image.fromarray(labels.values_at(picture.pixels))
        if labels.palette:
            colors = np.zeros((256, 3), np.uint8)
            colors[list(labels.values)] = np.frombuffer(labels.palette, np.uint8).reshape(-1, 3)
            image.putpalette(colors.tobytes())
    else:
        image = Image.fromarray(picture.pixels[..., 0] if picture.channels == 1 else picture.pixels)
    if picture.dpi:
        image.info["dpi"] = picture.dpi, picture.dpi
    return image


def encode_png(image: Image.Image) -> bytes:
    if image.mode == "I":
        raise InputError("a PNG cannot hold labels below 0 or above 65,535: choose another format")
    packed = io.BytesIO()
    # Flat graphics are mostly runs, so run-length matching loses few bytes and saves most of the time.
    image.save(packed, "PNG", compress_type=zlib.Z_RLE, dpi=image.info.get("dpi"))
    return packed.getvalue()
