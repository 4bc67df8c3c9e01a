"""PDF files, drawn a page at a time by PDFium, in a helper process."""

from typing import IO

import numpy as np

from lshsk.core.picture import MAX_PIXELS, Picture, check_size
from lshsk.files.readers.pixels import Decoded
from lshsk.files.source import Source
from lshsk.run.isolation import isolated

DEFAULT_DPI = 200


def count_pages(source: Source) -> int:
    edition = source.edition()
    return int(isolated("lshsk.files.readers.pdfium:count_pages", edition.size, tuple(edition)))


def read(file: IO[bytes], source: Source) -> Picture:
    edition, dpi = source.edition(), source.dpi or DEFAULT_DPI
    request = tuple(edition), source.page_among(count_pages(source)), dpi, MAX_PIXELS
    rgbx, width, height = isolated("lshsk.files.readers.pdfium:draw_page", edition.size, *request)
    check_size(width, height, "lower --dpi")
    return Decoded(np.frombuffer(rgbx, np.uint8).reshape(height, width, 4), dpi=dpi).picture(may_be_mask=False)
