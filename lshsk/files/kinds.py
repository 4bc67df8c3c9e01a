"""The kinds of file that can be read. To add one, write its module and give it a row in `READERS`."""

import os
import re
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

INDEX_MARKER = "lshsk-index.json"
HEAD_BYTES = 1024
BLANKS = rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?(\0?\s)*\0?"
"""What may stand before the first character of a text in UTF-8 or UTF-16."""


class Reader(NamedTuple):
    name: str
    """Its module, which has `read(file, source)` and is imported when first needed."""
    signature: bytes
    """A pattern for the start of the file."""
    suffixes: str
    """The names that a folder search takes."""
    is_paged: bool = False
    """Then the module has `count_pages(source)`."""
    is_drawn: bool = False
    """Then its pixels depend on the dpi."""
    shares_suffix: bool = False
    """With other programs' files. Then the module has `is_ours(file)`."""

    @property
    def module(self) -> ModuleType:
        return import_module(f"lshsk.files.{self.name}")


STORED = Reader("stored.sketch_file", rb"PK\x03\x04", "npz", shares_suffix=True)
SPEC = Reader("spec.parsing", BLANKS + rb"[{[]", "json", shares_suffix=True)
ARRAY = Reader("readers.npy", rb"\x93NUMPY", "npy", shares_suffix=True)
RASTER = Reader(
    "readers.raster",
    b"",
    "jpg jpeg jpe jfif gif webp avif bmp dib ico cur icns pbm pgm ppm pnm pfm jp2 j2k jpx "
    "tga pcx psd qoi dds sgi ras xbm xpm",
)
READERS = (
    STORED,
    ARRAY,
    Reader("readers.png", rb"\x89PNG\r\n\x1a\n", "png apng"),
    Reader("readers.svg", BLANKS + rb"<|\x1f\x8b", "svg svgz", is_drawn=True),
    Reader("readers.tiff", rb"II[*+]\0|MM\0[*+]", "tif tiff", is_paged=True),
    SPEC,
    Reader("readers.pdf", rb"(?s).*?%PDF-", "pdf", is_paged=True, is_drawn=True),
    RASTER,
)
BY_SUFFIX = {f".{suffix}": reader for reader in READERS for suffix in reader.suffixes.split()}
IMAGE_SUFFIXES = tuple(suffix for suffix, reader in BY_SUFFIX.items() if not reader.shares_suffix)


def by_name(name: str) -> Reader | None:
    return BY_SUFFIX.get(name[name.rfind(".") :].lower())


def sniff(head: bytes, name: str) -> Reader:
    """A file is judged by its contents. Only a spec, which people type, can be too wrong at its start for that."""
    reader = next(reader for reader in READERS if re.match(reader.signature, head))
    return SPEC if reader is RASTER and by_name(name) is SPEC else reader


def is_index(path: str | os.PathLike[str]) -> bool:
    return Path(path, INDEX_MARKER).is_file()
