"""Pictures as Pillow images and PNG files."""

import io
import zlib

import numpy as np
from PIL import Image

from lshsk.core.picture import Picture
from lshsk.core.sketches import AnySketch, draw
from lshsk.files.writers.table import View


def write(sketch: AnySketch, view: View) -> bytes:
    return encode_png(to_image(draw(sketch, view.size, view.region)))


def to_image(picture: Picture) -> Image.Image:
    """A label mask gets its own values and bit depth back."""
    if labels := picture.labels:
        nearest = np.abs(np.arange(256)[:, None] - labels.levels()).argmin(axis=1)
        values = np.array(labels.values, np.uint8 if labels.bits <= 8 else np.uint16)[nearest]
        return Image.fromarray(values[picture.pixels[..., 0]])
    return Image.fromarray(picture.pixels[..., 0] if picture.channels == 1 else picture.pixels)


def encode_png(image: Image.Image) -> bytes:
    packed = io.BytesIO()
    # Flat graphics are mostly runs, so run-length matching loses few bytes and saves most of the time.
    image.save(packed, "PNG", compress_type=zlib.Z_RLE)
    return packed.getvalue()
