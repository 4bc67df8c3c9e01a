"""What TIFF needs beyond Pillow: quick access to any page, and libtiff's complaints as errors."""

import os
import re
import struct
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any, NamedTuple, cast

from PIL import Image

from lshsk.core.picture import Picture, check_size
from lshsk.errors import InputError
from lshsk.files.readers.pixels import decode
from lshsk.files.readers.raster import in_our_words
from lshsk.files.source import Source
from lshsk.notices import notice


class _Layout(NamedTuple):
    first_link: int
    """Where the header holds the first page's offset."""
    link: struct.Struct
    tag_count: struct.Struct
    tag_bytes: int


LAYOUTS = {
    b"II*\0": _Layout(4, struct.Struct("<I"), struct.Struct("<H"), 12),
    b"MM\0*": _Layout(4, struct.Struct(">I"), struct.Struct(">H"), 12),
    b"II+\0": _Layout(8, struct.Struct("<Q"), struct.Struct("<Q"), 20),
    b"MM\0+": _Layout(8, struct.Struct(">Q"), struct.Struct(">Q"), 20),
}
COMPLAINT = re.compile(rb"^[\w.]+: .*\.\r?\n", re.MULTILINE)
_standard_error = threading.Lock()


def read(file: IO[bytes], source: Source) -> Picture:
    with in_our_words():
        image = Image.open(cast(IO[bytes], _StartingAt(file, source.page)) if source.page else file)
        check_size(*image.size)
        if source.page is None and getattr(image, "is_animated", False):
            notice("a TIFF of several pages: only its first page is read")
        with _heeding_libtiff():
            image.load()
        decoded = decode(image)
    del image
    return decoded.picture()


def count_pages(file: IO[bytes]) -> int:
    """0 for a file that is not a TIFF. A page that is linked to but cut off counts, so that it is reported."""
    return sum(1 for _ in _page_offsets(file))


class _StartingAt:
    """The file, seen with a header that points straight to a page: Pillow would parse all those before it."""

    def __init__(self, file: IO[bytes], page: int) -> None:
        if (offset := next(islice(_page_offsets(file), page - 1, None), None)) is None:
            raise InputError(f"there is no page {page}")
        file.seek(0)
        layout = LAYOUTS[(start := file.read(8))[:4]]
        self.file, self.header = file, start[: layout.first_link] + layout.link.pack(offset)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)

    def read(self, size: int = -1) -> bytes:
        header, data = self.header[self.file.tell() :], self.file.read(size)
        return header[: len(data)] + data[len(header) :]


@contextmanager
def _heeding_libtiff() -> Iterator[None]:
    """libtiff reports a damaged fax only by writing to standard error, and then returns wrong pixels."""
    with _standard_error, tempfile.TemporaryFile() as log, os.fdopen(os.dup(2), "wb") as original:
        os.dup2(log.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original.fileno(), 2)
            log.seek(0)
            said = log.read()
            original.write(COMPLAINT.sub(b"", said))  # What other threads wrote meanwhile.
    for complaint in COMPLAINT.findall(said):
        if b"Decode" in complaint:
            raise ValueError(complaint.decode(errors="replace").strip())


def _page_offsets(file: IO[bytes]) -> Iterator[int]:
    def read(at: int, field: struct.Struct) -> int:
        file.seek(at)
        return int(field.unpack(file.read(field.size))[0])

    seen = {0}
    try:
        layout = LAYOUTS[file.read(4)]
        offset = read(layout.first_link, layout.link)
        while offset not in seen:
            seen.add(offset)
            yield offset
            tags = read(offset, layout.tag_count)
            offset = read(offset + layout.tag_count.size + tags * layout.tag_bytes, layout.link)
    except (struct.error, KeyError, OSError, OverflowError, ValueError):
        return
