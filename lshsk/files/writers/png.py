"""Pictures as Pillow images and PNG files."""

import io
import zlib
from dataclasses import replace

import numpy as np
from PIL import Image

from lshsk.core.picture import Picture
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketches import AnySketch, draw
from lshsk.errors import InputError
from lshsk.files.writers.table import View


def write(sketch: AnySketch, view: View) -> bytes:
    return encode_png(drawn(sketch, view))


def drawn(sketch: AnySketch, view: View) -> Image.Image:
    if not view.background:
        from lshsk.core.sketch.ground import without_ground

        if not isinstance(sketch, Sketch):
            raise InputError("a simple sketch has no ground to leave clear")
        sketch = without_ground(sketch)
    if view.pixelated:
        box, (x, y, width, height) = view.crop(sketch.size)
        picture = draw(sketch, None, box)
        image = to_image(replace(picture, dpi=picture.dpi and picture.dpi * view.size[0] / width))
        image = image.resize(view.size, Image.Resampling.NEAREST, (x, y, x + width, y + height))
    else:
        image = to_image(draw(sketch, view.size, view.region))
    if view.region and image.mode == "P":
        # The colors of labels that lie outside would tell of them.
        colors = np.reshape(image.getpalette() or [], (-1, 3)) * (np.array(image.histogram()) > 0)[:, None]
        image.putpalette(colors.astype(np.uint8).tobytes())
    if view.inches:
        image.info["dpi"] = image.width / view.inches[0], image.height / view.inches[1]
    return image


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
