"""Thin lines and dots on a picture, for plots. A sheet has too many to go through SVG."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.geometry.curves import CurveArray, sample
from lshsk.core.geometry.polygons import Points

STEP = 0.7
"""Between the samples of a curve, in the plot's pixels."""
TRACKS = (-0.5, 0, 0.5)
"""Beside the curve. Together they fill a line two pixels wide."""
DOT = np.array([complex(x, y) for x in np.arange(-1.5, 2) for y in np.arange(-1.5, 2) if abs(x * y) < 2])


def draw_curves(image: Image.Image, curves: CurveArray, color: str, zoom: float, corner: complex = 0j) -> None:
    """`corner` is the point that the image's top left shows."""
    samples = sample(curves, STEP / zoom)
    middles, normals = (samples["x"] + 1j * samples["y"] - corner) * zoom, samples["nx"] + 1j * samples["ny"]
    points = np.concatenate([middles + side * normals for side in TRACKS])
    _spread(image, points, np.tile(samples["length"] * zoom, len(TRACKS)), color)


def draw_dots(image: Image.Image, points: Points, color: str) -> None:
    _spread(image, (points[:, None] + DOT).ravel(), 1, color)


def _spread(image: Image.Image, points: Points, amounts: NDArray[Any] | float, color: str) -> None:
    """Share each point's ink among the four pixels around it."""
    if not len(points):
        return
    width, height = image.width + 2, image.height + 2
    columns, right = np.divmod((points.real + 1 / 2).clip(0, image.width), 1)
    rows, down = np.divmod((points.imag + 1 / 2).clip(0, image.height), 1)
    first, cover = (rows * width + columns).astype(np.intp), np.zeros(width * height, np.float32)
    for step, share in (0, 1 - down), (width, down):
        np.add.at(cover, first + step, (amounts * share * (1 - right)).astype(np.float32))
        np.add.at(cover, first + step + 1, (amounts * share * right).astype(np.float32))
    mask = np.rint(np.minimum(cover, 1) * 255).astype(np.uint8).reshape(height, width)
    image.paste(color, mask=Image.fromarray(mask[1:-1, 1:-1]))
