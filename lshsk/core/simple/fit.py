"""From pixels to a simple sketch."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Picture
from lshsk.core.simple import solve
from lshsk.core.simple.averaging import Averaging
from lshsk.core.simple.levels import to_values
from lshsk.core.simple.pieces import BAND_ENTRIES, Partition, partition
from lshsk.core.simple.sketch import MAX_PALETTE, Layout, SimpleSketch
from lshsk.errors import InputError, LimitError

DEFAULT_LAYOUT = Layout()


def sketch_simple(
    picture: Picture, layout: Layout = DEFAULT_LAYOUT, samples: float = 1.0, sample_seed: int | None = None
) -> SimpleSketch:
    """Fit the buckets on a random share `samples` of the pixels: by the hinge loss if there are just two colors.

    The layout's seed also picks the pixels, unless `sample_seed` is given.
    """
    if not 0 < samples <= 1:
        raise InputError(f"the share of pixels to sample must be above 0 and at most 1, not {samples:g}")
    if picture.labels and len(picture.labels.values) > MAX_PALETTE:
        raise LimitError(f"a simple sketch holds at most {MAX_PALETTE} labels")
    pixels, pieces = picture.pixels, partition(layout, picture.size)
    generator = np.random.default_rng(layout.seed if sample_seed is None else sample_seed)
    palette = _two_colors(pixels)
    if palette is None:
        counts, sums = piece_totals(pieces, lambda rows: to_values(pixels[rows]), samples, generator)
        values = solve.ridge(Averaging(pieces.buckets, layout.buckets), counts, sums)
        palette = None if picture.labels is None else picture.labels.paints
    else:
        dark, light = to_values(palette)
        lighter = palette[1]
        counts, sums = piece_totals(pieces, lambda rows: _matches(pixels[rows], lighter)[..., None], samples, generator)
        margins = solve.hinge(pieces.buckets, layout.buckets, counts - sums[:, 0], sums[:, 0])
        values = dark + (margins[:, None] + 1) / 2 * (light - dark)
    labels = replace(picture.labels, palette=b"") if picture.labels and picture.channels == 1 else None
    return SimpleSketch(picture.size, layout, values.astype(np.float32), palette, labels, samples)


def piece_totals(
    pieces: Partition,
    read: Callable[[slice], NDArray[np.float64] | NDArray[np.bool]],
    samples: float = 1.0,
    generator: np.random.Generator | None = None,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each piece's number of sampled pixels and their sum. `read` gives rows as (rows, width, channels)."""
    channels = read(slice(0, 1)).shape[-1]
    counts, sums = np.zeros(len(pieces.buckets)), np.zeros((len(pieces.buckets), channels))
    for band in pieces.bands:
        values = read(band.rows).reshape(-1, channels)
        lengths = np.diff(band.starts, append=len(values))
        if generator is not None and samples < 1:
            chosen = generator.random(len(values), np.float32) < samples
            values, lengths = values * chosen[:, None], np.add.reduceat(chosen, band.starts, dtype=np.intp)
        np.add.at(counts, band.pieces, lengths.astype(float))
        for channel in range(channels):
            np.add.at(sums[:, channel], band.pieces, np.add.reduceat(values[:, channel], band.starts, dtype=float))
    if not counts.any():
        raise InputError(f"a share of {samples:g} samples no pixel of this image: use a larger one")
    return counts, sums


def _matches(pixels: NDArray[np.uint8], color: NDArray[np.uint8]) -> NDArray[np.bool]:
    return np.asarray(np.logical_and.reduce([pixels[..., channel] == level for channel, level in enumerate(color)]))


def _two_colors(pixels: NDArray[np.uint8]) -> NDArray[np.uint8] | None:
    """The darker and the lighter color, if the image has exactly two."""
    flat = pixels.reshape(-1, pixels.shape[-1])
    colors = [flat[0]]
    for start in range(0, len(flat), BAND_ENTRIES):
        band = flat[start : start + BAND_ENTRIES]
        others = ~np.logical_or.reduce([_matches(band, color) for color in colors])
        while others.any():
            if len(colors) == 2:
                return None
            colors.append(band[others.argmax()])
            others &= ~_matches(band, colors[-1])
    return np.array(sorted(colors, key=lambda color: to_values(color).sum())) if len(colors) == 2 else None
