"""One input, not yet read."""

import io
from pathlib import Path
from typing import IO, Any, NamedTuple

from lshsk.errors import LimitError

STANDARD_STREAM = "-"
MAX_TEXT_BYTES = 100_000_000


class Source(NamedTuple):
    name: str
    """The path as it was given or found."""
    page: int | None = None
    """From 1, for the pages of a TIFF."""
    data: bytes | None = None
    """The contents of an input that can be read only once, such as a pipe."""
    folder: str | None = None
    """The folder that was searched, if the input was found in one."""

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


def read_text(file: IO[bytes]) -> bytes:
    data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise LimitError(f"an SVG or a shape spec may hold at most {MAX_TEXT_BYTES // 10**6} MB")
    return data
