"""Telling apart many look-alikes, such as one form filled in many ways, where a thumbnail shows only the form."""

import math
import statistics
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.duplicates.files import Contents, File

MAX_PIXELS = 512**2
SOFTENING = 0.4
"""Of the files' typical size: there, resizing and compression have left little trace."""
NOISE = 8
"""In levels: the most of that trace."""
TERMS = 512
MAX_TERM = 2**14 - 1


def common_size(files: Sequence[File]) -> tuple[int, int]:
    width, height = (statistics.median(sides) for sides in zip(*(file.size for file in files), strict=True))
    zoom = min(SOFTENING, math.sqrt(MAX_PIXELS / (width * height)))
    return math.ceil(zoom * width), math.ceil(zoom * height)


def levels(size: tuple[int, int], contents: Contents) -> NDArray[np.int16]:
    """Of all the frames together."""
    images = (frame.image.resize(size, Image.Resampling.BILINEAR).convert("RGB") for frame in contents.frames)
    return np.asarray(sum(np.asarray(image, np.float32) for image in images) / len(contents.frames), np.int16)


def vector(reference: NDArray[np.int16], contents: Contents) -> NDArray[np.int16]:
    """How it differs from one of the crowd, beyond noise. Summed with random signs, which keeps distances."""
    gaps = (levels((reference.shape[1], reference.shape[0]), contents) - reference).ravel()
    gaps = (gaps - gaps.clip(-NOISE, NOISE)) * _signs(len(gaps))
    sums = np.pad(gaps, (0, -len(gaps) % TERMS)).reshape(-1, TERMS).sum(axis=0)
    return np.asarray(sums.clip(-MAX_TERM, MAX_TERM), np.int16)


@lru_cache(maxsize=1)
def _signs(count: int) -> NDArray[np.int16]:
    return 2 * np.random.default_rng(0).integers(2, size=count, dtype=np.int16) - 1
