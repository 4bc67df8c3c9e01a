"""Label masks, whose values are numbers and not shades. Taken as light they would be blank, or their labels merge."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import MAX_LABELS, Labels, Picture, bands
from lshsk.core.run_lengths import distinct, runs
from lshsk.errors import LimitError
from lshsk.files.readers.depth import DARK, LEVEL_STEP
from lshsk.files.readers.scans import count_steps

IGNORE_LABEL = 255
MAX_RAMPS = 0.12
"""As a share of the steps between neighbors. A mask has them only where three regions meet."""
MAX_STEPS, SPARE_STEPS = 0.7, 64
"""To a pixel, and besides. Dither has more, and may have no ramps."""
MIN_JUMPS = 1 / 3
"""The share of a mask's steps that skip a value. A gradient's bands border on the next one."""
PAPER = 240
"""A color that is this light in every channel."""


def gray_mask(gray: NDArray[Any]) -> Picture | None:
    ramps = _count_ramps(gray)
    if ramps is None:
        return None
    values = _distinct(gray)
    if not ((values == np.rint(values)).all() and values[0] >= -(2**31) and values[-1] < 2**31):
        return None
    is_short = values[0] >= 0 and values[-1] < 2**16
    is_byte = gray.dtype == np.uint8 or (gray.dtype.kind == "f" and is_short and values[-1] < 2**8)
    is_light = gray.dtype.kind == "f" and is_short and values[-1] <= 1
    if is_light or not (_are_byte_labels if is_byte else _are_deep_labels)(values.astype(np.int64)):
        return None
    labels = Labels(tuple(map(int, values)), 8 if is_byte else 16 if is_short else 32)
    return _mask(gray, values, labels, has_ramps=ramps > 0)


def palette_mask(indices: NDArray[np.uint8], palette: bytes) -> Picture | None:
    """Colored regions with no blend between them, unless they are a drawing on white paper."""
    colors = np.frombuffer(palette.ljust(3 * 256, b"\0"), np.uint8).reshape(-1, 3)
    image = Image.fromarray(indices)
    values = np.flatnonzero(counts := image.histogram())
    if len(values) < 2 or not np.ptp(colors[values], axis=1).any() or colors[np.argmax(counts)].min() >= PAPER:
        return None
    # In the order of their lightness, a blend lies between the two colors that it mixes.
    ramps = _count_ramps(np.asarray(image.point(colors.sum(axis=1).argsort(kind="stable").argsort().tolist())))
    if ramps is None:
        return None
    labels = Labels(tuple(values.tolist()), 8, colors[values].tobytes())
    return _mask(indices, values, labels, has_ramps=ramps > 0)


def _count_ramps(samples: NDArray[Any]) -> int | None:
    """The pixels that lie between their two neighbors. None if the values do not jump from region to region."""
    steps = ramps = 0
    for rows in bands(*samples.shape):
        band = samples[rows]
        if band.dtype.kind == "f":
            band = np.nan_to_num(band).clip(-(2**31), 2**31).astype(np.int64)
        more_steps, more_ramps = count_steps(band.astype(np.uint16, order="C"))
        steps, ramps = steps + more_steps, ramps + more_ramps
    is_dither = samples.itemsize == 1 and steps > MAX_STEPS * samples.size + SPARE_STEPS
    return ramps if ramps <= MAX_RAMPS * steps and not is_dither else None


def _are_byte_labels(values: NDArray[np.int64]) -> bool:
    """All small, bar the customary 255 for "ignore"; or starting small, with two that follow each other."""
    if len(values) < 2 or values[1] >= DARK:
        return False
    return bool(values[-1] < DARK or np.diff(values[values != IGNORE_LABEL]).min() == 1)


def _are_deep_labels(values: NDArray[np.int64]) -> bool:
    """Not 8-bit levels scaled up; and either dark, or past 16 bits, or with two that would fall on one level."""
    if not (values % LEVEL_STEP).any():
        return False
    return bool(values[:2].max() < DARK * LEVEL_STEP or values[-1] >= 2**16 or (np.diff(values) < LEVEL_STEP).any())


def _mask(samples: NDArray[Any], values: NDArray[Any], labels: Labels, has_ramps: bool) -> Picture | None:
    """None if the values are shades after all: those of a little smoothed text among crisp lines, or a gradient's."""
    is_solid = np.zeros(len(values), bool)
    steps = jumps = 0
    pixels = np.empty((*samples.shape, labels.paints.shape[1]), np.uint8)
    for rows in bands(*samples.shape):
        run_values, lengths = runs(samples[rows])
        numbers = values.searchsorted(run_values).astype(np.int32).repeat(lengths).reshape(-1, samples.shape[1])
        across, down = np.diff(numbers), np.diff(numbers, axis=0)
        is_solid[numbers[1:, 1:][(across[1:] | across[:-1] | down[:, 1:]) == 0]] = True
        for gaps in across, down:
            steps += int(np.count_nonzero(gaps))
            jumps += int(np.count_nonzero(abs(gaps) > 1))
        pixels[rows] = labels.paints.take(numbers, axis=0)
    are_small = values[values != IGNORE_LABEL].max(initial=0) < DARK and not labels.palette
    is_smoothed = has_ramps and not are_small and 2 * is_solid.sum() < len(values)
    if is_smoothed or (len(values) > DARK and jumps < MIN_JUMPS * steps):
        return None
    if len(values) > MAX_LABELS:
        raise LimitError(f"a mask of {len(values):,} labels is past the limit of {MAX_LABELS:,}")
    return Picture(pixels, labels)


def _distinct(samples: NDArray[Any]) -> NDArray[Any]:
    return distinct(samples[rows] for rows in bands(*samples.shape))
