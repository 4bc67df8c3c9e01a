"""PDF: one page, the size of the drawing."""

import math
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from PIL import Image

from lshsk.core.arrays import Lists, grown
from lshsk.core.geometry.cubics import cubics
from lshsk.core.geometry.curves import ends, starts
from lshsk.core.picture import Box, Picture
from lshsk.core.sketch.insets import open_inset
from lshsk.core.sketch.model import Shadow, Sketch
from lshsk.core.sketch.shadows import depth_of
from lshsk.files.writers.drawing import Drawing, drawing_of
from lshsk.files.writers.fills import Color, Gradient, Texture
from lshsk.files.writers.png import to_image
from lshsk.files.writers.spelling import number
from lshsk.files.writers.table import View
from lshsk.notices import notice

POINTS_AN_INCH, PIXELS_AN_INCH = 72, 96
"""A pixel with no physical size is as large as in an SVG."""
MAX_PAGE_UNITS = 14_400
"""Acrobat cuts off a longer side, so a banner of over 5,080 mm needs a larger unit."""
TOLERANCE = 0.02
"""In pixels."""
PIXELS_A_SIGMA = 4
"""Of a shadow's image, which is no finer than the sketch."""
SPACES = {1: "/DeviceGray", 3: "/DeviceRGB"}


def write(sketch: Sketch, view: View) -> bytes:
    drawing, document = drawing_of(sketch, view), Document()
    width, height = (POINTS_AN_INCH * side for side in view.inches or [side / PIXELS_AN_INCH for side in view.size])
    unit = math.ceil(max(width, height) / MAX_PAGE_UNITS)
    width, height = width / unit, height / unit
    x, y, across, down = drawing.window
    placing = _numbers(
        width / across, 0, 0, -height / down, -x * width / across, height + y * height / down, decimals=6
    )
    content = "\n".join([f"{placing} cm", *_operations(drawing, document)])
    return document.finish(content, width, height, unit)


class Document:
    """Numbered objects, and the names by which the page knows some of them."""

    def __init__(self) -> None:
        self.objects: list[bytes] = []
        self.resources: dict[str, dict[str, str]] = {}

    def add(self, entries: str, stream: bytes | None = None) -> str:
        """A dictionary, with or without a stream. Returns a reference to it."""
        if stream is None:
            self.objects.append(f"<<{entries}>>".encode())
        else:
            packed = zlib.compress(stream)
            head = f"<<{entries}/Filter/FlateDecode/Length {len(packed)}>>\nstream\n"
            self.objects.append(head.encode() + packed + b"\nendstream")
        return f"{len(self.objects)} 0 R"

    def name(self, kind: str, value: str) -> str:
        names = self.resources.setdefault(kind, {})
        return names.setdefault(value, f"/{kind[0]}{len(names)}")

    def finish(self, content: str, width: float, height: float, unit: int) -> bytes:
        """The page's `unit` is so many points."""
        resources = "".join(
            f"/{kind}<<{''.join(f'{name} {value}' for value, name in names.items())}>>"
            for kind, names in self.resources.items()
        )
        contents = self.add("", content.encode())
        page = f"/Type/Page/Parent {len(self.objects) + 2} 0 R/MediaBox[0 0 {_numbers(width, height)}]"
        page += f"/UserUnit {unit}" * (unit > 1)
        pages = self.add(
            f"/Type/Pages/Count 1/Kids[{self.add(f'{page}/Contents {contents}/Resources<<{resources}>>')}]"
        )
        root = self.add(f"/Type/Catalog/Pages {pages}")
        file, table = bytearray(b"%%PDF-1.%d\n%%\xe2\xe3\xcf\xd3\n" % (6 if unit > 1 else 4)), ["0000000000 65535 f \n"]
        for body in self.objects:
            table.append(f"{len(file):010} 00000 n \n")
            file += b"%d 0 obj\n%s\nendobj\n" % (len(table) - 1, body)
        trailer = f"trailer\n<</Size {len(table)}/Root {root}>>\nstartxref\n{len(file)}\n%%EOF\n"
        return bytes(file + f"xref\n0 {len(table)}\n{''.join(table)}{trailer}".encode())


def _operations(drawing: Drawing, document: Document) -> Iterator[str]:
    frame = "0 0 {} {} re".format(*drawing.size)
    paintings = {paint: _shading(fill, drawing.size, document) for paint, fill in drawing.shadings.items()}

    def filled(paint: int, path: str) -> str:
        if paint in paintings:
            return f"q {path} W n {paintings[paint]} Q"
        return f"{_color(drawing.colors[paint], False, document)} {path} f"

    yield "q"
    if len(drawing.cleared):
        yield f"{frame} {_paths(Lists.of(drawing.cleared, [len(drawing.cleared)]))[0]} W* n"
    if drawing.has_backdrop:
        yield filled(0, frame)
    if drawing.shadow:
        notice("its drop shadow is embedded as pixels: --colors N makes it all curves")
        yield _image(_shadow(drawing.shadow, drawing), Box(0, 0, *drawing.size), document)
    yield from (f"q {each} Q" for each in map(filled, drawing.regions.paints, _paths(drawing.regions.curves)))
    yield "1 J 1 j" if drawing.has_round_pen else "4 M"
    for paint, width, path in zip(*drawing.strokes[1:], _paths(drawing.strokes.curves), strict=True):
        yield f"q {_color(drawing.colors[paint], True, document)} {number(width)} w {path} S Q"
    yield "Q"
    yield from (f"q {each} Q" for each in map(filled, drawing.patches.paints, _paths(drawing.patches.curves)))
    yield from (_image(open_inset(inset), inset.box, document) for inset in drawing.insets)


def _shadow(shadow: Shadow, drawing: Drawing) -> Image.Image:
    """PDF has no blur."""
    step = max(shadow.sigma / PIXELS_A_SIGMA, 1)
    size = math.ceil(drawing.size[0] / step), math.ceil(drawing.size[1] / step)
    depth = depth_of(shadow, drawing.silhouette, len(drawing.colors), Box(0, 0, *drawing.size), size)
    image = Image.new("RGB", size, shadow.color[:3])
    image.putalpha(Image.fromarray((depth * (shadow.color[3] / 255)).round().astype(np.uint8)))
    return image


def _paths(shapes: Lists) -> list[str]:
    curves, words = shapes.values, []
    beziers = cubics(curves, TOLERANCE)
    arcs = [
        "{:.2f} {:.2f} {:.2f} {:.2f} {:.2f} {:.2f} c".format(*row[2:]) for row in beziers.values.view(float).tolist()
    ]
    is_last = np.append(np.diff(curves["path"]) != 0, True)[: len(curves)].tolist()
    rows = zip(starts(curves).tolist(), ends(curves).tolist(), pairwise(beziers.starts.tolist()), is_last, strict=True)
    origin = None
    for start, end, (first, stop), ends_path in rows:
        word = " ".join(arcs[first:stop]) or f"{end.real:.2f} {end.imag:.2f} l"
        if origin is None:
            origin, word = start, f"{start.real:.2f} {start.imag:.2f} m {word}"
        if ends_path:
            origin, word = None, f"{word} h" if end == origin else word
        words.append(word)
    return ["\n".join(words[first:stop]) for first, stop in pairwise(shapes.starts.tolist())]


def _color(rgba: Color, is_stroke: bool, document: Document) -> str:
    """A gray is set as one, so that a press prints black with black ink alone."""
    is_gray = len(set(rgba[:3])) == 1
    operation = f"{_levels(rgba[:1])} g" if is_gray else f"{_levels(rgba[:3])} rg"
    operation = operation.upper() if is_stroke else operation
    if rgba[3] == 255:
        return operation
    return f"{document.name('ExtGState', '<</ca {0}/CA {0}>>'.format(_levels(rgba[3:])))} gs {operation}"


def _shading(fill: Gradient | Texture, size: tuple[int, int], document: Document) -> str:
    """The operations that paint it wherever the clip lets them."""
    if isinstance(fill, Texture):
        return _image(to_image(Picture(fill.pixels)), fill.box, document)
    painting = f"{document.name('Shading', _gradient(fill, slice(3), document))} sh"
    if all(color[3] == 255 for _, color in fill.stops):
        return painting
    form = f"/Subtype/Form/BBox[0 0 {size[0]} {size[1]}]/Group<</S/Transparency/CS/DeviceGray>>"
    mask = document.add(f"{form}/Resources<</Shading<</A {_gradient(fill, slice(3, 4), document)}>>>>", b"/A sh")
    return f"{document.name('ExtGState', f'<</SMask<</S/Luminosity/G {mask}>>>>')} gs {painting}"


def _gradient(fill: Gradient, channels: slice, document: Document) -> str:
    offsets, colors = [offset for offset, _ in fill.stops], [color[channels] for _, color in fill.stops]
    blends = [f"<</FunctionType 2/Domain[0 1]/N 1/C0[{_levels(a)}]/C1[{_levels(b)}]>>" for a, b in pairwise(colors)]
    function = f"/Functions[{''.join(blends)}]/Bounds[{_numbers(*offsets[1:-1])}]/Encode[{'0 1 ' * len(blends)}]"
    start, end = (fill.start.real, fill.start.imag), (fill.end.real, fill.end.imag)
    course = _numbers(*start, 0, *start, abs(fill.end - fill.start)) if fill.is_radial else _numbers(*start, *end)
    return document.add(
        f"/ShadingType {2 + fill.is_radial}/ColorSpace{SPACES[len(colors[0])]}/Coords[{course}]/Extend[true true]"
        f"/Function<</FunctionType 3/Domain[0 1]{function}>>"
    )


def _image(image: Image.Image, box: Box, document: Document) -> str:
    def add(plane: Image.Image, more: str) -> str:
        size = f"/Width {plane.width}/Height {plane.height}/BitsPerComponent 8"
        return document.add(f"/Subtype/Image{size}/ColorSpace{SPACES[len(plane.mode)]}{more}", plane.tobytes())

    mask = f"/SMask {add(image.getchannel('A'), '')}" if "A" in image.mode else ""
    colors = _bled(image) if mask else image
    name = document.name("XObject", add(colors.convert("L" if image.mode[0] == "L" else "RGB"), mask))
    return f"q {_numbers(box.width, 0, 0, -box.height, box.x, box.y + box.height)} cm {name} Do Q"


def _bled(image: Image.Image) -> Image.Image:
    """Clear pixels take their neighbors' colors. Viewers blend colors apart from their mask, and black would fringe."""
    pixels = np.array(image)
    is_clear, colors = pixels[..., -1] == 0, pixels[..., :-1]
    colors[is_clear] = 0
    for channel in np.moveaxis(colors, -1, 0):
        np.copyto(channel, grown(channel), where=is_clear)
    return Image.fromarray(pixels)


def _levels(levels: Sequence[int]) -> str:
    return _numbers(*(level / 255 for level in levels), decimals=4)


def _numbers(*values: float, decimals: int = 3) -> str:
    return " ".join(number(value, decimals) for value in values)
