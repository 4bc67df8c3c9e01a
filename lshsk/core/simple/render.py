"""From a simple sketch to pixels, at any size."""

import numpy as np

from lshsk.core.picture import Box, Picture, check_size, premultiply
from lshsk.core.polynomials import pixel_centers
from lshsk.core.simple.levels import to_pixels
from lshsk.core.simple.pieces import BAND_ENTRIES, cut_grid
from lshsk.core.simple.sketch import SimpleSketch


def render_simple(sketch: SimpleSketch, size: tuple[int, int] | None = None, region: Box | None = None) -> Picture:
    """Each pixel is the mean of the buckets that its center hashes to. Past the frame, the edge goes on."""
    box = region or Box(0, 0, *sketch.size)
    width, height = size or (max(1, round(box.width)), max(1, round(box.height)))
    check_size(width, height)
    xs = pixel_centers(width, box.x / sketch.size[0], (box.x + box.width) / sketch.size[0]).clip(0, 1)
    ys = pixel_centers(height, box.y / sketch.size[1], (box.y + box.height) / sketch.size[1]).clip(0, 1)
    pixels = np.empty((height, width, sketch.channels), np.uint8)
    for band, buckets in cut_grid(sketch.layout, xs, ys):
        means = np.stack([channel[buckets].mean(axis=1, dtype=float) for channel in sketch.values.T], axis=1)
        rows = pixels[band.rows].reshape(-1, sketch.channels)
        lengths = np.diff(band.starts, append=len(rows))
        rows[:] = to_pixels(means, sketch.palette)[band.pieces].repeat(lengths, axis=0)
    return Picture(pixels, sketch.labels)


def errors(sketch: SimpleSketch, picture: Picture) -> tuple[float, int]:
    """The mean and the largest error, in premultiplied levels, of the sketch rebuilt at the picture's size."""
    rebuilt, original = (each.pixels.reshape(-1, sketch.channels) for each in (render_simple(sketch), picture))
    total = largest = 0.0
    for start in range(0, len(original), BAND_ENTRIES):
        part = slice(start, start + BAND_ENTRIES)
        gaps = np.abs(premultiply(rebuilt[part]) - premultiply(original[part]))
        total, largest = total + float(gaps.sum()), max(largest, float(gaps.max()))
    return round(total / original.size, 4), round(largest)
