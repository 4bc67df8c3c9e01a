"""What a helper process does with Pillow's libtiff, which reports a damaged fax only by writing to standard error."""

import io
from pathlib import Path
from typing import IO, Any, cast

from PIL import Image

from lshsk.run import isolation


def decode_page(content: str | bytes, header: bytes) -> tuple[str, tuple[int, int], bytes]:
    """The mode, size and pixels, upright, of the page that `header` points to."""
    Image.MAX_IMAGE_PIXELS = None
    with Path(content).open("rb") if isinstance(content, str) else io.BytesIO(content) as file:
        image = Image.open(cast(IO[bytes], _WithHeader(file, header)), formats=["TIFF"])
        isolation.allow(0, image.width * image.height)
        image.load()
    if complaint := next((line for line in isolation.printed().splitlines() if "Decode" in line), None):
        raise ValueError(complaint)
    plain = image if image.mode in ("1", "L") else image.convert("RGB")
    return plain.mode, plain.size, plain.tobytes()


class _WithHeader:
    """Pillow would reach a page by parsing all those before it."""

    def __init__(self, file: IO[bytes], header: bytes) -> None:
        self.file, self.header = file, header

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)

    def read(self, size: int = -1) -> bytes:
        header, data = self.header[self.file.tell() :], self.file.read(size)
        return header[: len(data)] + data[len(header) :]
