"""Paints as SVG fills: a color, a linear or radial gradient, or for a shading that is neither, a small image."""

import base64
import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Box
from lshsk.core.polynomials import evaluate, pixel_centers
from lshsk.core.regions import Points, Region, contains
from lshsk.core.sketch import Sketch
from lshsk.formats.svg_paths import number

GRID = 48
MOST_ERROR = 2.0
"""In levels, of a gradient that stands for a shading."""
STOP_COUNTS = (2, 3, 5, 9, 17)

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


def image_element(pixels: NDArray[np.uint8], box: Box) -> str:
    from PIL import Image

    png = io.BytesIO()
    Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).save(png, "PNG")
    return (
        f'<image{attributes(box._asdict())} preserveAspectRatio="none"'
        f' href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'
    )


def attributes(values: dict[str, float]) -> str:
    return "".join(f' {name}="{number(value, 3)}"' for name, value in values.items())


def paint_server(sketch: Sketch, paint: int, regions: list[Region], name: str) -> str:
    """The element, for <defs>, that paints a shading over these regions."""
    outlines = np.concatenate([region.outer.polygon for region in regions])
    box = Box(outlines.real.min() - 2, outlines.imag.min() - 2, np.ptp(outlines.real) + 4, np.ptp(outlines.imag) + 4)
    grid = pixel_centers(GRID, box.x, box.x + box.width) + 1j * pixel_centers(GRID, box.y, box.y + box.height)[:, None]
    inside = np.logical_or.reduce([contains(region.outer.polygon, grid.ravel()) for region in regions])
    points = np.concatenate([grid.ravel()[inside], outlines[:: 1 + len(outlines) // GRID**2]])
    colors = _colors_at(sketch, paint, points)
    slopes = np.stack([_colors_at(sketch, paint, points + step) - colors for step in (0.01, 0.01j)], axis=-1)
    for count in STOP_COUNTS:
        for ramp in _ramps(points, slopes):
            weights = np.maximum(0, 1 - abs(ramp.offsets[:, None] * (count - 1) - np.arange(count)))
            stops = np.linalg.lstsq(weights, colors)[0].clip(0, 255)
            if abs(weights @ stops - colors).max() <= MOST_ERROR:
                return _gradient(ramp, stops.round().astype(np.uint8), name)
    image = image_element(_colors_at(sketch, paint, grid).round().astype(np.uint8), box._replace(x=0, y=0))
    return f'<pattern id="{name}" patternUnits="userSpaceOnUse"{attributes(box._asdict())}>{image}</pattern>'


def _colors_at(sketch: Sketch, paint: int, points: Points) -> Floats:
    """(..., RGBA) in levels, with straight alpha."""
    box, coefficients = sketch.shadings[paint].box, sketch.shadings[paint].coefficients
    shade = evaluate(
        coefficients, 2 * (points.real - box.x) / box.width - 1, 2 * (points.imag - box.y) / box.height - 1
    )
    base = sketch.colors[paint].astype(float)
    alpha = base[3] + (shade[..., -1:] if sketch.channels % 2 == 0 else np.zeros((*points.shape, 1)))
    premultiplied = base[:3] * base[3] / 255 + shade[..., : 3 if sketch.channels >= 3 else 1]
    return np.asarray(np.concatenate([premultiplied * 255 / alpha.clip(1, 255), alpha], axis=-1).clip(0, 255))


def _ramps(points: Points, slopes: Floats) -> Iterator[Ramp]:
    """The linear gradient along the colors' main slope; the radial one about the point that the slopes aim at."""
    way = complex(*np.linalg.svd(slopes.reshape(-1, 2), full_matrices=False)[2][0])
    along = (points / way).real
    middle = 1j * (points / way).imag.mean()
    start, end = (along.min() + middle) * way, (along.max() + middle) * way
    ends = {"x1": start.real, "y1": start.imag, "x2": end.real, "y2": end.imag}
    yield Ramp("linearGradient", ends, (along - along.min()) / (np.ptp(along) + 1e-9))

    across = slopes[..., ::-1] * [1, -1]
    levels = across[..., 0] * points.real[:, None] + across[..., 1] * points.imag[:, None]
    center = complex(*np.linalg.lstsq(across.reshape(-1, 2), levels.ravel())[0])
    radii = abs(points - center)
    yield Ramp("radialGradient", {"cx": center.real, "cy": center.imag, "r": radii.max()}, radii / radii.max())


def _gradient(ramp: Ramp, stops: NDArray[np.uint8], name: str) -> str:
    elements = "".join(
        f'<stop offset="{number(offset)}"{color_attributes(color, "stop-color", "stop-opacity")}/>'
        for offset, color in zip(np.linspace(0, 1, len(stops)), stops, strict=True)
    )
    return (
        f'<{ramp.tag} id="{name}" gradientUnits="userSpaceOnUse"{attributes(ramp.attributes)}>{elements}</{ramp.tag}>'
    )
