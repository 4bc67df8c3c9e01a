"""One channel of any depth, to 8 bits. Label masks are recognized here, since scaled as light they would be blank."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import Labels, Picture, bands
from lshsk.errors import LimitError
from lshsk.files.readers.scans import count_steps

SMALL = 32
"""Levels below this all look black, so they are likelier to be numbers than shades."""
MAX_LABELS = 256
IGNORE_LABEL = 255
LEVEL_STEP = 257
"""65535 / 255."""


def gray_picture(gray: NDArray[Any]) -> Picture:
    if gray.dtype == np.uint8:
        gray = np.require(gray, requirements=["C", "W"])
        values = np.flatnonzero(Image.fromarray(gray).histogram() if _is_crisp(gray) else [])
        if _are_byte_labels(values) and not _is_gradient(gray, values):
            return _mask(gray, Labels(tuple(values.tolist())))
        return Picture(gray[..., None])
    if gray.dtype.kind == "f" or gray.min() < 0 or gray.max() > 65535:
        return _from_any_range(gray)
    present = np.zeros(65536, bool)
    for rows in bands(*gray.shape):
        present[gray[rows]] = True
    values = np.flatnonzero(present)
    if _are_deep_labels(values) and _is_crisp(gray) and not _is_gradient(gray, values):
        if len(values) > MAX_LABELS:
            raise LimitError(f"a mask of {len(values)} labels is past the limit of {MAX_LABELS}")
        return _mask(gray, Labels(tuple(values.tolist()), bits=16))
    # Arrays of 8-bit levels are often saved in a wider type.
    return Picture(_map(gray, np.asarray if values[-1] < 256 else from_16_bits))


def from_16_bits(samples: NDArray[Any]) -> NDArray[np.uint8]:
    return ((samples.astype(np.uint32) + LEVEL_STEP // 2) // LEVEL_STEP).astype(np.uint8)


def _are_byte_labels(values: NDArray[np.intp]) -> bool:
    """All small, bar the customary 255 for "ignore"; or starting small, with two that follow each other."""
    if len(values) < 2 or values[1] >= SMALL:
        return False
    counted = values[values != IGNORE_LABEL]
    return bool(values[-1] < SMALL or np.diff(counted).min() == 1)


def _are_deep_labels(values: NDArray[np.intp]) -> bool:
    """Not 8-bit levels scaled up, and either all dark or with two that would fall on one level."""
    if not (values % LEVEL_STEP).any():
        return False
    return bool(values[-1] < SMALL * LEVEL_STEP or (len(values) > 1 and values[1] < SMALL * LEVEL_STEP))


def _is_crisp(gray: NDArray[Any]) -> bool:
    """Whether values jump from region to region. In a dark picture they pass through the values between, or jitter."""
    counts = [count_steps(gray[rows].astype(np.uint16, order="C")) for rows in bands(*gray.shape)]
    steps, ramps = map(sum, zip(*counts, strict=True))
    return ramps <= 0.12 * steps and steps <= 0.7 * gray.size + 64


def _is_gradient(gray: NDArray[Any], values: NDArray[np.intp]) -> bool:
    """Wide bands of a smooth shading are crisp too. But there are many, and most border on the next value."""
    if len(values) <= SMALL:
        return False
    ranks = np.searchsorted(values, np.arange(values[-1] + 1)).astype(np.int32)
    steps = jumps = 0
    for rows in bands(*gray.shape):
        for axis in 0, 1:
            gaps = np.abs(np.diff(ranks.take(gray[rows]), axis=axis))
            steps += int(np.count_nonzero(gaps))
            jumps += int(np.count_nonzero(gaps > 1))
    return jumps < steps / 3


def _mask(gray: NDArray[Any], labels: Labels) -> Picture:
    levels = np.zeros(labels.values[-1] + 1, np.uint8)
    levels[list(labels.values)] = labels.levels()
    return Picture(_map(gray, levels.take), labels)


def _from_any_range(gray: NDArray[Any]) -> Picture:
    """0 to 1 and 0 to 255 mean what they usually do. Any other range is stretched from black to white."""
    ranges = [(strip.min(), strip.max()) for rows in bands(*gray.shape) for strip in [_finite(gray[rows])]]
    low, high = float(np.min(ranges)), float(np.max(ranges))
    if low >= 0 and high <= 255:
        low, high = 0, 1 if high <= 1 else 255
    scale = 255 / ((high - low) or 1)
    return gray_picture(_map(gray, lambda strip: np.rint((_finite(strip) - low) * scale))[..., 0])


def _finite(strip: NDArray[Any]) -> NDArray[np.float64]:
    return np.nan_to_num(strip.astype(np.float64), nan=0, posinf=0, neginf=0)


def _map(gray: NDArray[Any], to_levels: Callable[[NDArray[Any]], NDArray[Any]]) -> NDArray[np.uint8]:
    pixels = np.empty((*gray.shape, 1), np.uint8)
    for rows in bands(*gray.shape):
        pixels[rows, :, 0] = to_levels(gray[rows])
    return pixels
