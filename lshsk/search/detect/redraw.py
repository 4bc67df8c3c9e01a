"""An indexed image as pixels again."""

import numpy as np

from lshsk.core.geometry.curves import CurveArray, ends, lines, starts
from lshsk.core.picture import Picture, bands, premultiply
from lshsk.core.sketch.frame import along_frame
from lshsk.core.sketch.raster import changes_along_rows, sum_to_pixels
from lshsk.search.library import Outlines


def redraw(image: Outlines, zoom: float = 1) -> Picture:
    """From a batch of one: flat paints, in RGB, or RGBA if any is clear."""
    width, height = map(int, image.sizes[0])
    curves, paints = _closed(image.curves, width, height), premultiply(image.colors)
    used = np.append(curves["left"], curves["right"])
    paints = np.ascontiguousarray(paints[:, : 3 + bool((image.colors[used, 3] < 255).any())])
    pixels = np.empty((max(1, round(height * zoom)), max(1, round(width * zoom)), paints.shape[1]), np.uint8)
    for band in bands(*pixels.shape[:2]):
        view = {"x": 0, "y": band.start / zoom, "scale_x": zoom, "scale_y": zoom}
        rows = pixels[band]
        sum_to_pixels(changes_along_rows(curves, paints, view, rows.shape[1], rows.shape[0], False), rows)
    return Picture(pixels)


def _closed(curves: CurveArray, width: int, height: int) -> CurveArray:
    """An outline lacks the paths along the frame. Rows are drawn from the left, so those on the left are put back.

    Each curve that ends there runs on down the frame, and one more line brings in the paint of the top-left corner.
    """
    tips = np.append(starts(curves), ends(curves))
    before, after = np.append(curves["right"], curves["left"]), np.append(curves["left"], curves["right"])
    on_frame = np.flatnonzero((tips.real == 0) | (tips.imag == 0) | (tips.real == width) | (tips.imag == height))
    places = along_frame(tips[on_frame], (width, height))
    _, spots, counts = np.unique(places, return_inverse=True, return_counts=True)
    crossings = on_frame[np.lexsort((places, places == 0, counts[spots] > 1))]
    left = on_frame[(tips.real[on_frame] == 0) & (tips.imag[on_frame] > 0)]
    tops = np.append(tips[left], 0)
    rays = lines(tops, np.full(len(tops), 1j * height))
    rays["left"] = np.append(before[left], before[crossings[0]] if len(crossings) else 0)
    rays["right"] = np.append(after[left], 0)
    return np.concatenate([curves, rays], dtype=curves.dtype)
