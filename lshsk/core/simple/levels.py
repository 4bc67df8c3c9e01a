"""Between a picture's 8-bit pixels and the premultiplied values, from 0 to 1, that buckets hold."""

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import premultiply, straighten


def to_values(pixels: NDArray[np.uint8]) -> NDArray[np.float64]:
    """(..., channels) in both."""
    return np.divide(premultiply(pixels), 255, dtype=float)


def to_pixels(values: NDArray[np.float64], palette: NDArray[np.uint8] | None = None) -> NDArray[np.uint8]:
    """(count, channels) in both: the nearest color of the palette, or with none, the nearest 8-bit color."""
    if palette is not None:
        colors = to_values(palette)
        return np.asarray(palette[(values @ colors.T - (colors**2).sum(axis=1) / 2).argmax(axis=1)])
    return straighten(255 * values.clip(0, 1))
