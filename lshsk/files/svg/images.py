"""Images embedded in an SVG. A browser goes by their bytes, whatever type their link states."""

import io
from base64 import b64decode, b64encode
from urllib.parse import unquote_to_bytes

from PIL import Image, ImageOps

FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "ICO", "TIFF")
ORIENTATION_TAG = 0x0112


def from_link(link: str) -> bytes:
    header, _, text = link.partition(",")
    data = unquote_to_bytes(text)
    return b64decode(data + b"==") if "base64" in header.lower() else data


def to_link(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(data).decode()}"


def readable_raster(data: bytes) -> tuple[str, tuple[int, int]]:
    """A link to it that resvg draws rightly, and its size."""
    image = Image.open(io.BytesIO(data), formats=FORMATS)
    is_plain_jpeg = image.format == "JPEG" and image.mode != "CMYK" and image.getexif().get(ORIENTATION_TAG, 1) == 1
    if image.format == "PNG" or is_plain_jpeg:
        return to_link(str(image.format).lower(), data), image.size
    png = io.BytesIO()
    ImageOps.exif_transpose(image).convert("RGBA").save(png, "PNG", compress_level=0)
    return to_link("png", png.getvalue()), image.size
