"""Embedded color profiles, applied as a browser does: colors become sRGB, and a broken profile is passed over."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import bands

MODES = {b"RGB ": "RGB", b"GRAY": "L", b"CMYK": "CMYK"}
SPACE_FIELD = slice(16, 20)
PROBES = np.stack(np.meshgrid(*[[0, 16, 64, 128, 192, 255]] * 3), axis=-1).reshape(1, -1, 3).astype(np.uint8)


def apply_profile(pixels: NDArray[np.uint8], profile: bytes) -> None:
    """In place, on a picture's pixels. Grays stay gray."""
    mode = MODES.get(profile[SPACE_FIELD])
    is_color = pixels.shape[2] >= 3
    if mode not in (("RGB",) if is_color else ("RGB", "L")) or not (transform := _transform(profile)):
        return
    ramp = Image.frombytes("L", (256, 1), bytes(range(256)))
    grays = np.asarray(transform.apply(ramp.convert(mode)))[0, :, 1]
    for rows in bands(*pixels.shape[:2]):
        if is_color:
            pixels[rows, :, :3] = transform.apply(Image.fromarray(pixels[rows]).convert("RGB"))
        else:
            pixels[rows, :, 0] = grays[pixels[rows, :, 0]]
        if pixels.shape[2] % 2 == 0:
            pixels[rows][pixels[rows, :, -1] == 0] = 0


def from_inks(image: Image.Image, profile: bytes) -> Image.Image:
    """CMYK to RGB."""
    transform = _transform(profile) if MODES.get(profile[SPACE_FIELD]) == "CMYK" else None
    converted: Image.Image = transform.apply(image) if transform else image.convert("RGB")
    return converted


@lru_cache(maxsize=8)
def _transform(profile: bytes) -> Any:
    """None for a profile that is broken, or that is one of the many spellings of sRGB."""
    from PIL import ImageCms

    mode = MODES[profile[SPACE_FIELD]]
    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except (ImageCms.PyCMSError, OSError):
        return None
    if mode == "CMYK":
        return transform
    probes = Image.fromarray(PROBES).convert(mode)
    change = np.asarray(transform.apply(probes), int) - np.asarray(probes.convert("RGB"))
    return transform if abs(change).max() > 1 else None
