"""SVG: one path for each region or stroke."""

import base64
import math
from collections.abc import Iterator

from lshsk.core.arrays import Lists
from lshsk.core.picture import Box, Picture
from lshsk.core.sketch.model import Shadow, Sketch
from lshsk.files.writers.drawing import Drawing, Shapes, drawing_of
from lshsk.files.writers.fills import Color, Gradient, Texture
from lshsk.files.writers.png import encode_png, to_image
from lshsk.files.writers.spelling import MILLIMETERS_AN_INCH, hex_digits, number
from lshsk.files.writers.svg_paths import path_data
from lshsk.files.writers.table import View

SHADOW_REACH = 3
"""In sigmas."""
XLINK = 'xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href='
"""Older editors still need it in place of a plain href."""


def write(sketch: Sketch, view: View) -> bytes:
    """The paths' unit is the sketch's pixel, whatever the size."""
    drawing = drawing_of(sketch, view)
    window, (width, height) = drawing.window, view.inches or view.size
    scale, unit = (MILLIMETERS_AN_INCH, "mm") if view.inches else (1, "")
    root = f'<svg xmlns="http://www.w3.org/2000/svg" width="{number(width * scale)}{unit}"'
    root += f' height="{number(height * scale)}{unit}" viewBox="{" ".join(map(number, window))}"'
    if not math.isclose(width * window.height, height * window.width):
        root += ' preserveAspectRatio="none"'
    if drawing.has_round_pen:
        root += ' stroke-linecap="round" stroke-linejoin="round"'
    if drawing.is_pixelated:
        root += ' shape-rendering="crispEdges"'
    return "\n".join([f"{root}>", *_elements(drawing, view.cut), "</svg>\n"]).encode()


def _elements(drawing: Drawing, in_layers: bool) -> Iterator[str]:
    if drawing.shadings:
        servers = (_paint_server(fill, f"shade{paint}") for paint, fill in drawing.shadings.items())
        yield f"<defs>{''.join(servers)}</defs>"
    if len(drawing.cleared):
        data = path_data(Lists.of(drawing.cleared, [len(drawing.cleared)]))[0]
        frame = "M0 0h{0}v{1}h-{0}z".format(*drawing.size)
        yield f'<clipPath id="drawn"><path clip-rule="evenodd" d="{frame}{data}"/></clipPath>'
        yield '<g clip-path="url(#drawn)">'
    if drawing.has_backdrop:
        yield f'<rect width="{drawing.size[0]}" height="{drawing.size[1]}"{_paint(drawing, 0, "fill")}/>'
    if drawing.shadow:
        yield from (*_shadow(drawing.shadow, drawing.size), '<g id="figure">')
    for name, shapes in ("color", drawing.regions), ("stroke", drawing.strokes):
        yield from _layers(drawing, shapes, name) if in_layers else _paths(drawing, shapes)
    if drawing.shadow:
        yield "</g>"
    if len(drawing.cleared):
        yield "</g>"
    if drawing.patches.paints:
        yield from ('<g id="dots">', *_paths(drawing, drawing.patches), "</g>")
    yield from (_image(inset.png, inset.box) for inset in drawing.insets)


def _shadow(shadow: Shadow, size: tuple[int, int]) -> Iterator[str]:
    """A filtered copy of the figure, since a filter on the figure itself would make editors print that as pixels."""
    margin = math.ceil(SHADOW_REACH * shadow.sigma + max(abs(shadow.dx), abs(shadow.dy)))
    area = _numbers(1, x=-margin, y=-margin, width=size[0] + 2 * margin, height=size[1] + 2 * margin)
    yield (
        f'<filter id="shadow" filterUnits="userSpaceOnUse"{area} color-interpolation-filters="sRGB">'
        f"<feFlood{_color(shadow.color, 'flood-color', 'flood-opacity')}/>"
        '<feComposite in2="SourceAlpha" operator="in"/>'
        f"<feGaussianBlur{_numbers(2, stdDeviation=shadow.sigma)}/><feOffset{_numbers(2, dx=shadow.dx, dy=shadow.dy)}/>"
        "</filter>"
    )
    yield f'<use {XLINK}"#figure" filter="url(#shadow)"/>'


def _layers(drawing: Drawing, shapes: Shapes, name: str) -> Iterator[str]:
    """One group a color, which several paints may share."""
    layers: dict[str, list[str]] = {}
    for paint, path in zip(shapes.paints, _paths(drawing, shapes), strict=True):
        layers.setdefault(hex_digits(drawing.colors[paint]), []).append(path)
    for color, paths in layers.items():
        yield from (f'<g id="{name}-{color}">', *paths, "</g>")


def _paths(drawing: Drawing, shapes: Shapes) -> list[str]:
    if not shapes.paints:
        return []
    inks = {paint: _paint(drawing, paint, "stroke" if shapes.widths else "fill") for paint in set(shapes.paints)}
    styles = [inks[paint] for paint in shapes.paints]
    if shapes.widths:
        pens = zip(styles, shapes.widths, strict=True)
        styles = [f' fill="none"{ink} stroke-width="{number(width, 2)}"' for ink, width in pens]
    return [f'<path{style} d="{data}"/>' for style, data in zip(styles, path_data(shapes.curves), strict=True)]


def _paint(drawing: Drawing, paint: int, role: str) -> str:
    if paint in drawing.shadings and role == "fill":
        return f' {role}="url(#shade{paint})"'
    return _color(drawing.colors[paint], role, f"{role}-opacity")


def _color(rgba: Color, color: str, opacity: str) -> str:
    """Opacity stands apart, since editors do not all read #rrggbbaa."""
    digits = hex_digits(rgba)[:6]
    text = f' {color}="#{digits[::2] if digits[::2] == digits[1::2] else digits}"'
    return text if rgba[3] == 255 else f'{text} {opacity}="{number(rgba[3] / 255)}"'


def _paint_server(fill: Gradient | Texture, name: str) -> str:
    if isinstance(fill, Texture):
        image = _image(encode_png(to_image(Picture(fill.pixels))), fill.box._replace(x=0, y=0))
        return (
            f'<pattern id="{name}" patternUnits="userSpaceOnUse"{_numbers(3, **fill.box._asdict())}>{image}</pattern>'
        )
    start, end, tag = fill.start, fill.end, "radialGradient" if fill.is_radial else "linearGradient"
    if fill.is_radial:
        course = _numbers(1, cx=start.real, cy=start.imag, r=abs(end - start))
    else:
        course = _numbers(1, x1=start.real, y1=start.imag, x2=end.real, y2=end.imag)
    stops = (f'<stop offset="{number(at)}"{_color(color, "stop-color", "stop-opacity")}/>' for at, color in fill.stops)
    return f'<{tag} id="{name}" gradientUnits="userSpaceOnUse"{course}>{"".join(stops)}</{tag}>'


def _image(png: bytes, box: Box) -> str:
    link = f'{XLINK}"data:image/png;base64,{base64.b64encode(png).decode()}"'
    return f'<image{_numbers(3, **box._asdict())} preserveAspectRatio="none" {link}/>'


def _numbers(decimals: int, **values: float) -> str:
    return "".join(f' {name}="{number(value, decimals)}"' for name, value in values.items())
