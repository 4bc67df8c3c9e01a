"""Paints as SVG fills: a color, a linear or radial gradient, or for a shading that is neither, a small image."""

import base64
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.polygons import Points, contains
from lshsk.core.picture import Box, Picture, premultiply, straighten
from lshsk.core.polynomials import pixel_centers
from lshsk.core.sketch.faces import Region
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketch.shading import shade
from lshsk.files.writers.png import encode_png, to_image
from lshsk.files.writers.svg_paths import number

GRID_SIDES = 64, 512
MIN_SAMPLES, MAX_SAMPLES = 32, 8192
MAX_ERROR = 3.0
"""In levels, of a gradient that stands for a shading."""
MARGIN = 0.01
"""A gradient reaches this share past the outermost samples, as the region does."""
STOP_COUNTS = (2, 3, 5, 9, 17, 33)

Floats = NDArray[np.float64]


class Ramp(NamedTuple):
    """A gradient's geometry, and the offset from 0 to 1 that it gives each sampled point."""

    tag: str
    attributes: dict[str, float]
    offsets: Floats


def color_attributes(rgba: NDArray[np.uint8], color: str = "fill", opacity: str = "fill-opacity") -> str:
    """Opacity stands apart, since editors do not all read #rrggbbaa."""
    digits = rgba[:3].tobytes().hex()
    text = f' {color}="#{digits[::2] if digits[::2] == digits[1::2] else digits}"'
    return text if rgba[3] == 255 else f'{text} {opacity}="{number(rgba[3] / 255, 3)}"'


def image_element(png: bytes, box: Box) -> str:
    """With xlink:href, which older editors still need."""
    return (
        f'<image{attributes(box._asdict())} preserveAspectRatio="none" xmlns:xlink="http://www.w3.org/1999/xlink"'
        f' xlink:href="data:image/png;base64,{base64.b64encode(png).decode()}"/>'
    )


def attributes(values: dict[str, float]) -> str:
    return "".join(f' {name}="{number(value, 3)}"' for name, value in values.items())


def paint_server(sketch: Sketch, paint: int, regions: list[Region], name: str) -> str:
    """The element, for <defs>, that paints a shading over these regions."""
    shading = sketch.shadings[paint]
    box = shading.box
    columns, rows = (int(np.clip(side / 2, *GRID_SIDES)) if shading.details else GRID_SIDES[0] for side in box[2:])
    xs, ys = pixel_centers(columns, box.x, box.x + box.width), pixel_centers(rows, box.y, box.y + box.height)
    levels = premultiply(sketch.paints[paint]) + shade(shading, xs, ys)
    colors = straighten(levels)
    grid = (xs + 1j * ys[:, None]).ravel()
    loops = [loop for region in regions for loop in (region.outer, *region.holes)]
    inside = reduce(np.logical_xor, (contains(loop.polygon, grid) for loop in loops))
    if inside.sum() >= MIN_SAMPLES:
        rgba = np.asarray(to_image(Picture(colors)).convert("RGBA"), float).reshape(-1, 4)
        slopes = np.stack(np.gradient(levels, ys, xs, axis=(0, 1), edge_order=2)[::-1], axis=-1)
        if gradient := _best_gradient(grid[inside], rgba[inside], slopes.reshape(len(grid), -1, 2)[inside], name):
            return gradient
    return _pattern(colors, box, name)


def _best_gradient(points: Points, colors: Floats, slopes: Floats, name: str) -> str | None:
    """The one with the fewest stops that is close enough."""
    thinned = slice(None, None, 1 + len(points) // MAX_SAMPLES)
    ramps = list(_ramps(points, slopes))
    for count in STOP_COUNTS:
        for ramp in ramps:
            weights = np.maximum(0, 1 - abs(ramp.offsets[thinned, None] * (count - 1) - np.arange(count)))
            stops = np.linalg.lstsq(weights, colors[thinned])[0].clip(0, 255)
            if abs(weights @ stops - colors[thinned]).max() <= MAX_ERROR:
                return _gradient(ramp, stops.round().astype(np.uint8), name)
    return None


def _pattern(colors: NDArray[np.uint8], box: Box, name: str) -> str:
    """One cell wider than the box all round, since a pattern repeats."""
    across, down = box.width / colors.shape[1], box.height / colors.shape[0]
    tile = Box(box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down)
    png = encode_png(to_image(Picture(np.pad(colors, ((1, 1), (1, 1), (0, 0)), "edge"))))
    image = image_element(png, tile._replace(x=0, y=0))
    return f'<pattern id="{name}" patternUnits="userSpaceOnUse"{attributes(tile._asdict())}>{image}</pattern>'


def _ramps(points: Points, slopes: Floats) -> Iterator[Ramp]:
    """The linear gradient along the colors' main slope; the radial one about the point that the slopes aim at."""
    way = complex(*np.linalg.svd(slopes.reshape(-1, 2), full_matrices=False)[2][0])
    along = (points / way).real
    middle = 1j * (points / way).imag.mean()
    low, high = along.min() - MARGIN * np.ptp(along), along.max() + MARGIN * np.ptp(along) + 1e-9
    start, end = (low + middle) * way, (high + middle) * way
    ends = {"x1": start.real, "y1": start.imag, "x2": end.real, "y2": end.imag}
    yield Ramp("linearGradient", ends, (along - low) / (high - low))

    across = slopes[..., ::-1] * [1, -1]
    levels = across[..., 0] * points.real[:, None] + across[..., 1] * points.imag[:, None]
    center = complex(*np.linalg.lstsq(across.reshape(-1, 2), levels.ravel())[0])
    radii = abs(points - center)
    reach = radii.max() + MARGIN * np.ptp(radii)
    yield Ramp("radialGradient", {"cx": center.real, "cy": center.imag, "r": reach}, radii / reach)


def _gradient(ramp: Ramp, stops: NDArray[np.uint8], name: str) -> str:
    elements = "".join(
        f'<stop offset="{number(offset)}"{color_attributes(color, "stop-color", "stop-opacity")}/>'
        for offset, color in zip(np.linspace(0, 1, len(stops)), stops, strict=True)
    )
    return (
        f'<{ramp.tag} id="{name}" gradientUnits="userSpaceOnUse"{attributes(ramp.attributes)}>{elements}</{ramp.tag}>'
    )
