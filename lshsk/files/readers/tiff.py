"""What TIFF needs beyond Pillow: quick access to any page, and libtiff's complaints as errors."""

import io
import os
import re
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any, NamedTuple

from lshsk.errors import InputError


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


def count_pages(file: IO[bytes]) -> int:
    """0 for a file that is not a TIFF. A page that is linked to but cut off counts, so that it is reported."""
    layout = LAYOUTS.get(file.read(4))
    return sum(1 for _ in _page_offsets(file, layout)) if layout else 0


def starting_at_page(file: IO[bytes], page: int) -> IO[bytes]:
    """The same file, seen with a header that points straight to `page`.

    Pillow reaches a page by parsing all those before it, which makes a long document take quadratic time.
    """
    layout = LAYOUTS.get(file.read(4))
    offset = next(islice(_page_offsets(file, layout), page - 1, None), None) if layout else None
    if not layout or offset is None:
        raise InputError(f"there is no page {page}")
    file.seek(0)
    header = file.read(layout.first_link) + layout.link.pack(offset)
    file.seek(0)
    return io.BufferedReader(_WithHeader(file, header))


@contextmanager
def heeding_libtiff() -> Iterator[None]:
    """libtiff reports a damaged fax only by writing to standard error, and then returns wrong pixels."""
    import tempfile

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


def _page_offsets(file: IO[bytes], layout: _Layout) -> Iterator[int]:
    def read(at: int, field: struct.Struct) -> int:
        file.seek(at)
        return int(field.unpack(file.read(field.size))[0])

    seen = {0}
    try:
        offset = read(layout.first_link, layout.link)
        while offset not in seen:
            seen.add(offset)
            yield offset
            tags = read(offset, layout.tag_count)
            offset = read(offset + layout.tag_count.size + tags * layout.tag_bytes, layout.link)
    except (struct.error, OSError, OverflowError, ValueError):
        return


class _WithHeader(io.RawIOBase):
    def __init__(self, file: IO[bytes], header: bytes) -> None:
        self.file, self.header = file, header

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.file.fileno()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self.file.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        header = self.header[self.file.tell() :]
        data = self.file.read(len(buffer))
        buffer[: len(data)] = header[: len(data)] + data[len(header) :]
        return len(data)
