"""Shape specs: JSON that lists shapes to paint in order."""

import json
import re
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
from PIL import ImageColor

from lshsk.core.geometry.polygons import Points, chord_count, round_corners
from lshsk.core.picture import Picture, check_size
from lshsk.errors import InputError
from lshsk.files.readers.pixels import Decoded
from lshsk.files.source import Source, read_text
from lshsk.files.spec.fields import Field
from lshsk.files.spec.painting import Color, Layer, paint
from lshsk.files.spec.shapes import FLATNESS, Axes, Ellipse, Intersection, Polygon, Polynomial, Region, Stroke

DEFAULT_SIZE = (256, 256)
MAX_DEGREE = 32
"""Past this, powers of pixel coordinates overflow."""
GEOMETRY = {
    "circle": ("center", "radius"),
    "ellipse": ("center", "radii", "angle"),
    "parabola": ("vertex", "focal_length", "angle"),
    "hyperbola": ("center", "radii", "angle"),
    "halfplane": ("point", "angle"),
    "rectangle": ("center", "size", "angle"),
    "triangle": ("points",),
    "quadrilateral": ("points",),
    "polygon": ("points",),
    "ptf": ("terms",),
    "intersection": ("of",),
    "polynomial": ("terms",),
}
CORNERS = {
    "triangle": ("three points", 3, 3),
    "quadrilateral": ("four points", 4, 4),
    "polygon": ("three or more points", 3, None),
}
CORNERED = "rectangle", *CORNERS
CLOSED = "circle", "ellipse", *CORNERED
SPEC_SIGN = re.compile(r'"shapes"\s*:\s*\[(\s*\]|.*"type")', re.DOTALL)
FACTOR = re.compile(r"([xy])(?:(?:\^|\*\*)(\d{1,9}))?\*?")


def is_ours(file: IO[bytes]) -> bool:
    """Judged without parsing, so that a spec with a slip in it is reported and package.json is not."""
    head = file.read(16384)
    return bool(SPEC_SIGN.search(head.decode(json.detect_encoding(head), "ignore")))


def read(file: IO[bytes], source: Source) -> Picture:
    try:
        return draw_spec(json.loads(read_text(file), object_pairs_hook=_without_repeats, parse_int=_whole))
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})") from error
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start}: not {error.encoding.upper()} text") from error
    except RecursionError as error:
        raise InputError("the spec is nested too deeply") from error


def draw_spec(document: Mapping[str, Any]) -> Picture:
    spec = Field(document)
    shapes = spec["shapes"].items("a list of shapes")
    spec.allow_keys(("size", "background", "antialias", "shapes"))
    size = _size(spec.get("size", DEFAULT_SIZE))
    layers = [
        Layer(None, _color(spec.get("background", "white"))),
        *(layer for shape in shapes for layer in _layers(shape)),
    ]
    return Decoded(paint(layers, size, spec.get("antialias", True).flag()), has_alpha=True).picture()


def _whole(digits: str) -> float:
    """Python refuses to read thousands of digits as an int."""
    return int(digits) if len(digits) < 20 else float(digits)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f'the key "{key}" stands twice in one object')
        found[key] = value
    return found


def _size(field: Field) -> tuple[int, int]:
    width, height = field.lengths()
    if width % 1 or height % 1:
        field.expected("whole pixels")
    check_size(width, height)
    return int(width), int(height)


def region_of(shape: Mapping[str, Any], is_stroke: bool) -> Region:
    """A shape's inside, or its stroke."""
    return _stroke(Field(shape)) if is_stroke else _region(Field(shape), "stroke_width")


def path_of(shape: Mapping[str, Any]) -> Points:
    """A polygon along the edge of one of the CLOSED shapes."""
    return _path(Field(shape))


def _layers(shape: Field) -> list[Layer]:
    if shape["type"].value == "polynomial":
        shape.allow_keys(("type", "terms"))
        return [Layer(None, _polynomial(shape["terms"]))]
    inside = _region(shape, "fill", *(("stroke", "stroke_width") if shape["type"].value in CLOSED else ()))
    if not {"stroke", "stroke_width"} & set(shape.keys()):
        return [Layer(inside, _color(shape.get("fill", "black")))]
    filled = [Layer(inside, _color(shape["fill"]))] if "fill" in shape.value else []
    return [*filled, Layer(_stroke(shape), _color(shape.get("stroke", "black")))]


def _stroke(shape: Field) -> Stroke:
    is_mitered = shape["type"].value in CORNERED and "corner_radius" not in shape.value
    return Stroke(_path(shape), shape.get("stroke_width", 1).length(), is_mitered)


def _path(shape: Field) -> Points:
    kind = shape["type"].value
    if kind in CORNERS:
        points = np.array([complex(*point.point()) for point in shape["points"].items(*CORNERS[kind])])
        corners = points[(points != np.roll(points, 1)) | (points == points[0]).all()]
    elif kind == "rectangle":
        a, b = shape["size"].lengths()
        corners = _axes(shape, "center").placed(np.array([-a - b * 1j, a - b * 1j, a + b * 1j, -a + b * 1j]) / 2)
    else:
        a, b = shape["radii"].lengths() if kind == "ellipse" else [shape["radius"].length()] * 2
        angles = np.linspace(0, 2 * np.pi, 4 * chord_count(np.pi / 2, max(a, b), FLATNESS), endpoint=False)
        return _axes(shape, "center").placed(a * np.cos(angles) + 1j * b * np.sin(angles))
    radius = shape.get("corner_radius", 0)
    return round_corners(corners, radius.length() if radius.number() else 0, FLATNESS)


def _axes(shape: Field, origin: str) -> Axes:
    return Axes(shape[origin].point(), shape.get("angle", 0).number())


def _region(shape: Field, *other_keys: str) -> Region:
    kind = shape["type"].choice(GEOMETRY)
    shape.allow_keys(("type", *GEOMETRY[kind], *(("corner_radius",) if kind in CORNERED else ()), *other_keys))
    if kind in CORNERED:
        return Polygon(_path(shape))
    match kind:
        case "circle":
            return Ellipse([shape["radius"].length()] * 2, _axes(shape, "center"))
        case "ellipse":
            return Ellipse(shape["radii"].lengths(), _axes(shape, "center"))
        case "hyperbola":
            a, b = shape["radii"].lengths()
            return Polynomial({(0, 0): -1, (2, 0): a**-2, (0, 2): -(b**-2)}, _axes(shape, "center"))
        case "parabola":
            return Polynomial({(1, 0): 4 * shape["focal_length"].length(), (0, 2): -1}, _axes(shape, "vertex"))
        case "halfplane":
            return Polynomial({(1, 0): 1}, _axes(shape, "point"))
        case "ptf":
            return _polynomial(shape["terms"])
        case "intersection":
            return Intersection([_region(part) for part in shape["of"].items("a list of one or more shapes", 1)])
    return shape.fail('a "polynomial" is a gray value and has no inside: use "ptf"')


def _polynomial(field: Field) -> Polynomial:
    terms: dict[tuple[int, int], float] = {}
    for key in field.keys() or field.expected("one or more terms"):
        term = "" if str(key).strip() == "1" else str(key).replace(" ", "") or "?"
        if FACTOR.sub("", term):
            field.fail(f'"{key}" is not a term such as "1", "x", "y^2" or "x^2*y"')
        i, j = (sum(int(power or 1) for name, power in FACTOR.findall(term) if name == axis) for axis in "xy")
        if i + j > MAX_DEGREE:
            field.fail(f'"{key}" is past the limit of degree {MAX_DEGREE}')
        terms[i, j] = terms.get((i, j), 0) + field[key].number()
    return Polynomial(terms, Axes())


def _color(field: Field) -> Color:
    what = 'a color such as "teal", "#c33", "#cc333380", "transparent" or [204, 51, 51]'
    levels: tuple[float, ...]
    if not isinstance(field.value, str):
        is_gray = isinstance(field.value, int | float)
        levels = tuple(item.number() for item in ([field] * 3 if is_gray else field.items(what, 3, 4)))
    elif field.value.strip().lower() in ("transparent", "none"):
        levels = (0, 0, 0, 0)
    else:
        try:
            levels = ImageColor.getrgb(field.value.strip())
        except ValueError:
            field.expected(what)
    if not all(0 <= level <= 255 for level in levels):
        field.expected("levels from 0 to 255")
    red, green, blue, alpha = (*levels, 255)[:4]
    return red, green, blue, alpha
