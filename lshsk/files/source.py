"""One input, not yet read."""

import io
import os
from pathlib import Path
from typing import IO, Any, NamedTuple

from lshsk.errors import InputError, LimitError
from lshsk.notices import notice

STANDARD_STREAM = "-"
MAX_TEXT_BYTES = 100_000_000


class Edition(NamedTuple):
    """A file as it is now: what was learned of it holds for as long as this stays equal."""

    content: str | bytes
    """Its absolute path, or else its bytes."""
    size: int
    changed: int


class Source(NamedTuple):
    name: str
    """The path as it was given or found."""
    page: int | None = None
    """From 1, for the pages of a PDF or a TIFF."""
    data: bytes | None = None
    """The contents of an input that can be read only once, such as a pipe."""
    folder: str | None = None
    """The folder that was searched, if the input was found in one."""
    dpi: float | None = None
    """How finely to draw a PDF, or an SVG that has physical units."""
    page_count: int = 0
    """Of the whole file, if it was counted."""
    min_side: int = 0
    """An SVG is drawn with its longer side at least this many pixels."""

    def __str__(self) -> str:
        return f"{self.name}, page {self.page}" if self.page and self.page > 1 else self.name

    @property
    def path(self) -> Path:
        return Path(self.name)

    def record(self) -> dict[str, Any]:
        """How every JSON record of this input starts."""
        return {"input": self.name, "page": self.page} if self.page else {"input": self.name}

    def open(self) -> IO[bytes]:
        return open(self.name, "rb") if self.data is None else io.BytesIO(self.data)

    def edition(self) -> Edition:
        if self.data is not None:
            return Edition(self.data, len(self.data), 0)
        status = os.stat(self.name)
        return Edition(os.path.realpath(self.name), status.st_size, max(status.st_mtime_ns, status.st_ctime_ns))

    def page_among(self, count: int) -> int:
        """The page to read of a file that has so many."""
        if self.page is None and count > 1:
            notice(f"only the first of its {count} pages is read")
        page = 1 if self.page is None else self.page
        if not 1 <= page <= count:
            raise InputError(f"there is no page {page}: the file has {count}")
        return page


def read_text(file: IO[bytes] | io.BufferedIOBase) -> bytes:
    """In blocks, since one read would take the memory of the whole limit first."""
    data = bytearray()
    while block := file.read(1 << 16):
        data += block
        if len(data) > MAX_TEXT_BYTES:
            raise LimitError(f"an SVG or a shape spec may hold at most {MAX_TEXT_BYTES // 10**6} MB")
    return bytes(data)
