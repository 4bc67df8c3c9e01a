"""The one way from a file to pixels. A file is judged by its contents, whatever its name says."""

import codecs
from typing import IO

from lshsk.core.picture import Picture
from lshsk.errors import InputError, LimitError
from lshsk.files.readers.raster import read_raster
from lshsk.files.source import Source

GZIP_MAGIC = b"\x1f\x8b"
MAX_TEXT_BYTES = 100_000_000
# What may stand before the first character of a text in UTF-8, -16 or -32.
BLANKS = codecs.BOM_UTF8 + codecs.BOM_UTF16 + b"\0 \t\r\n"


def read_picture(source: Source, file: IO[bytes]) -> Picture:
    """`file` is the source, opened."""
    head = file.read(1024)
    file.seek(0)
    first = head.lstrip(BLANKS)[:1]
    if not head:
        raise InputError("the file is empty")
    if first == b"<" or head.startswith(GZIP_MAGIC):
        from lshsk.files.readers.svg import read_svg

        return read_svg(_read_text(file, head))
    if first in (b"{", b"[") or source.name.lower().endswith(".json"):
        from lshsk.files.spec.parsing import read_spec

        return read_spec(_read_text(file, head))
    return read_raster(file, source.page)


def _read_text(file: IO[bytes], head: bytes) -> bytes:
    import gzip
    import zlib

    try:
        data = (gzip.GzipFile(fileobj=file) if head.startswith(GZIP_MAGIC) else file).read(MAX_TEXT_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError("the compressed file is cut short or damaged") from error
    if len(data) > MAX_TEXT_BYTES:
        raise LimitError(f"an SVG or a shape spec may hold at most {MAX_TEXT_BYTES // 10**6} MB")
    return data
