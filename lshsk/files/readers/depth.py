"""Samples of any type and range, to levels of 255."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import bands
from lshsk.notices import notice

DARK = 32
"""Levels below this all look black."""
MIN_CONTRAST = 8
"""In levels. Deep samples that span fewer would lose their shapes to rounding."""
OVERSHOOT = 1.25
"""Resampling and sharpening ring past white by up to this factor, which is then no sign of another scale."""
LEVEL_STEP = 257
"""65535 / 255."""


def to_levels(samples: NDArray[Any], out: NDArray[np.uint8], white: float | None = None) -> None:
    """Fill `out`, of the same shape. Unless the sample that is `white` is given, the samples' range decides."""
    if samples.dtype == np.uint8:
        out[:] = samples
        return
    low, high = (0, white) if white else _black_and_white(samples)
    for rows in bands(*samples.shape[:2]):
        levels = (samples[rows].astype(np.float64) - low) * (255 / (high - low))
        out[rows] = np.rint(np.nan_to_num(levels, copy=False)).clip(0, 255)


def full_scale(samples: NDArray[Any]) -> float:
    """What is opaque in an alpha channel: 1, 255 or 65535."""
    high = _extremes(samples)[1]
    return next((scale for scale in _scales(samples) if high <= OVERSHOOT * scale), high)


def _black_and_white(samples: NDArray[Any]) -> tuple[float, float]:
    """A customary scale if one shows the picture, and otherwise the samples' own extremes."""
    low, high = _extremes(samples)
    for scale in _scales(samples):
        if (1 - OVERSHOOT) * scale <= low and high <= OVERSHOOT * scale:
            level = scale / 255
            is_visible = high >= DARK * level and high - low >= MIN_CONTRAST * level
            if is_visible or low == high or _are_levels(samples, scale):
                return min(low, 0), max(high, scale)
            break
    if low == high:
        return min(low, 0), max(high, 1)
    notice(f"its values, {low:g} to {high:g}, are stretched from black to white")
    return low, high


def _scales(samples: NDArray[Any]) -> tuple[int, ...]:
    return (1, 255, 65535) if samples.dtype.kind == "f" else (255, 65535)


def _are_levels(samples: NDArray[Any], scale: int) -> bool:
    """Whether these are 8-bit levels in a wider type, so that nothing is lost however faint they are."""
    levels = (samples[rows].astype(np.float64) * (255 / scale) for rows in bands(*samples.shape[:2]))
    return all(np.allclose(band, np.rint(band), equal_nan=True) for band in levels)


def _extremes(samples: NDArray[Any]) -> tuple[float, float]:
    parts = (samples[rows] for rows in bands(*samples.shape[:2]))
    if samples.dtype.kind == "f":
        parts = (part[np.isfinite(part)] for part in parts)
    ends = [float(end) for part in parts if part.size for end in (part.min(), part.max())]
    return min(ends, default=0), max(ends, default=0)
