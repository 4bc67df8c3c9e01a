"""From an SVG's bytes to a PNG's, with a remark on whatever a browser would show and this does not."""

import math
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import resvg_py

from lshsk.errors import InputError
from lshsk.files import svg
from lshsk.files.svg.document import SVG, Respelling, parse
from lshsk.files.svg.sizing import CSS_DPI, ICON_SIDE, set_size
from lshsk.run import isolation

Drawing = tuple[bytes, int, tuple[float, float], float | None, list[str]]
"""A PNG, how many times too fine it is, the size that it stands for, its dpi, and the remarks."""

MAX_FINENESS, MAX_FINE_PIXELS = 4, 2**22
MAX_REMARKS = 5
WARNINGS = {
    r"Failed to parse ([\w-]+) value: '(?!null|undef|NaN|initial|none)([^'\n]{1,60})": "the {} {!r} is not understood",
    r"No fonts with a .*?/(U\+\w+)": "some text is left out: no font here has the character {}",
    r"Image has an invalid size|Failed to (?:decode|load) .*image": "an embedded image is damaged, and is left out",
}
"""What resvg says of a loss, and what we say."""


def draw(data: bytes, dpi: float | None, min_side: int, max_pixels: int, is_thorough: bool = False) -> Drawing:
    """Past `max_pixels`, only the size is given."""
    root = parse(data)
    size, physical_dpi = set_size(root, dpi, min_side)
    width, height = size or (ICON_SIDE, ICON_SIDE)
    if not width * height <= max_pixels:
        return b"", 1, (width, height), None, []
    isolation.allow(len(data), width * height)
    respelling = Respelling(is_thorough)
    root = respelling(root)
    fineness = _fineness(respelling.raster_sizes, width, height)
    png = _render(root, fineness * int(width), fineness * int(height), respelling.has_text)
    said = isolation.printed()
    if "Failed to parse" in said and not is_thorough:
        return draw(data, dpi, min_side, max_pixels, is_thorough=True)
    losses = [text.format(*match.groups()) for sign, text in WARNINGS.items() if (match := re.search(sign, said))]
    return png, fineness, (width, height), physical_dpi, list(dict.fromkeys(respelling.remarks + losses))[:MAX_REMARKS]


def _fineness(raster_sizes: list[tuple[int, int]], width: float, height: float) -> int:
    """resvg skips pixels when it shrinks an image, so a drawing that holds a larger one is drawn larger first."""
    excess = max((max(across / width, down / height) for across, down in raster_sizes), default=1)
    return max(1, min(round(excess), MAX_FINENESS, math.isqrt(int(MAX_FINE_PIXELS / (width * height)))))


def _render(root: Element, width: int, height: int, has_text: bool) -> bytes:
    fonts = {}
    if has_text:
        from lshsk.files.svg.fonts import font_options

        fonts = font_options()
        SubElement(root, f"{SVG}text")  # Or resvg loads no fonts for the text of an embedded SVG.
    try:
        return resvg_py.svg_to_bytes(
            ElementTree.tostring(root, "unicode"),
            width=width,
            height=height,
            dpi=CSS_DPI,
            resources_dir=svg.__path__[0],  # A link to no element is tried as a file: here, there is none.
            skip_system_fonts=not has_text,
            log_information=True,
            **fonts,
        )
    except ValueError as error:
        raise InputError(f"the SVG cannot be drawn ({error})") from None
