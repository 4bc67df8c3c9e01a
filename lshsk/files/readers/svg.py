"""SVG files. A few hundred bytes can crash or hang the renderer, so they are drawn in a helper process."""

import io
from typing import IO

from PIL.PngImagePlugin import PngImageFile

from lshsk.core.picture import MAX_PIXELS, Picture, check_size
from lshsk.errors import InputError
from lshsk.files.readers.pixels import decode
from lshsk.files.readers.png import decode_png
from lshsk.files.source import Source, read_text
from lshsk.notices import notice
from lshsk.run.isolation import isolated

DRAW = "lshsk.files.svg.drawing:draw"
GZIP_MAGIC = b"\x1f\x8b"


def read(file: IO[bytes], source: Source) -> Picture:
    data = read_text(file)
    if data.startswith(GZIP_MAGIC):
        data = _unpacked(data)
    png, fineness, size, dpi, remarks = isolated(DRAW, len(data), data, source.dpi, source.min_side, MAX_PIXELS)
    check_size(*size)
    decoded = decode(PngImageFile(io.BytesIO(png)).reduce(fineness)) if fineness > 1 else decode_png(png)
    picture = decoded._replace(dpi=dpi).picture(may_be_mask=False)
    if picture.channels == 2 and not picture.pixels.any():
        remarks.append("the SVG draws nothing")
    for remark in remarks:
        notice(remark)
    return picture


def _unpacked(data: bytes) -> bytes:
    import gzip
    import zlib

    try:
        return read_text(gzip.GzipFile(fileobj=io.BytesIO(data)))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError("the compressed file is cut short or damaged") from error
