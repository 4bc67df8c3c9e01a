"""Between a picture's 8-bit pixels and the premultiplied values, from 0 to 1, that buckets hold."""

import numpy as np
from numpy.typing import NDArray


def to_values(pixels: NDArray[np.uint8]) -> NDArray[np.float64]:
    """(..., channels) in both."""
    values = pixels / 255
    if pixels.shape[-1] % 2 == 0:
        values[..., :-1] *= values[..., -1:]
    return values


def to_pixels(values: NDArray[np.float64], palette: NDArray[np.uint8] | None = None) -> NDArray[np.uint8]:
    """(count, channels) in both: the nearest color of the palette, or with none, the nearest 8-bit color."""
    if palette is not None:
        colors = to_values(palette)
        return np.asarray(palette[(values @ colors.T - (colors**2).sum(axis=1) / 2).argmax(axis=1)])
    straight = values.clip(0, 1)
    if values.shape[-1] % 2 == 0:
        alpha = straight[:, -1:]
        straight[:, :-1] /= np.where(alpha < 0.5 / 255, np.inf, alpha)
    return np.asarray((255 * straight.clip(0, 1)).round(), np.uint8)
