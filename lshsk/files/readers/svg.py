"""SVG files, drawn by resvg once their size is checked and their links to other files are cut."""

import gzip
import io
import os
import re
import zlib
from typing import IO, cast
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import resvg_py

from lshsk.core.picture import Picture, check_size
from lshsk.errors import InputError, LimitError
from lshsk.files.readers import png as png_reader
from lshsk.files.source import Source, read_text
from lshsk.notices import notice

MIN_SIDE, ICON_SIDE = 64, 256
"""A drawing under the first, or with no size, is drawn at the second: at 24 pixels its curves would be lost."""
MAX_DEPTH = 200
GZIP_MAGIC = b"\x1f\x8b"
PIXELS_PER = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "em": 16, "ex": 8}
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def read(file: IO[bytes], source: Source) -> Picture:
    data = read_text(file)
    try:
        if data.startswith(GZIP_MAGIC):
            data = read_text(cast(IO[bytes], gzip.GzipFile(fileobj=io.BytesIO(data))))
        root = ElementTree.fromstring(data.lstrip() if data.lstrip().startswith(b"<?xml") else data)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError("the compressed file is cut short or damaged") from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"the SVG is cut short or is not valid XML ({error})") from error
    if _name(root.tag) != "svg":
        raise InputError(f"not an SVG: it starts with <{_name(root.tag)}>")
    _check_depth(root)
    _cut_links(root)
    fit = None if _set_size(root) else ICON_SIDE
    try:
        png = resvg_py.svg_to_bytes(
            ElementTree.tostring(root, "unicode"),
            width=fit,
            height=fit,
            dpi=96,
            resources_dir=os.devnull,
            skip_system_fonts=not any(_name(element.tag) == "text" for element in root.iter()),
        )
    except ValueError as error:
        raise InputError(f"the SVG cannot be drawn ({error})") from error
    return png_reader.read(io.BytesIO(png), source)


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _check_depth(root: Element) -> None:
    level = [root]
    for _ in range(MAX_DEPTH):
        if not (level := [child for element in level for child in element]):
            return
    raise LimitError(f"the SVG is nested more than {MAX_DEPTH} deep")


def _cut_links(root: Element) -> None:
    """resvg opens any file that an image element names."""
    for element in root.iter():
        allowed = {"image": ("data:",), "feImage": ("data:", "#")}.get(_name(element.tag))
        for key, link in list(element.items()) if allowed else ():
            if allowed and _name(key) == "href" and not link.lstrip().startswith(allowed):
                del element.attrib[key]
                notice(f"the linked image {link[:80]} is left out: an SVG may not read other files")


def _set_size(root: Element) -> bool:
    """State the size in whole pixels, so that resvg draws what was checked. False if the SVG names none."""
    width, height = _pixels(root.get("width")), _pixels(root.get("height"))
    view = [float(number) for number in re.findall(NUMBER, root.get("viewBox", ""))]
    if len(view) == 4 and min(view[2:]) > 0:
        aspect = view[2] / view[3]
        width, height = (
            width or (height * aspect if height else view[2]),
            height or (width / aspect if width else view[3]),
        )
    elif width and height:
        root.set("viewBox", f"0 0 {width} {height}")
    else:
        return False
    check_size(max(width, 1), max(height, 1))
    zoom = ICON_SIDE / max(width, height) if max(width, height) < MIN_SIDE else 1
    root.set("width", str(max(1, round(width * zoom))))
    root.set("height", str(max(1, round(height * zoom))))
    return True


def _pixels(length: str | None) -> float | None:
    match = re.fullmatch(rf"({NUMBER})\s*([a-z]*)", (length or "").strip())
    return float(match[1]) * PIXELS_PER[match[2]] if match and match[2] in PIXELS_PER and float(match[1]) > 0 else None
