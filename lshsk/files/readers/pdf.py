"""PDF files, drawn a page at a time by PDFium."""

from typing import IO

import numpy as np

from lshsk.core.picture import Picture, check_size
from lshsk.files.readers import pdfium
from lshsk.files.readers.pixels import Decoded
from lshsk.files.source import Source
from lshsk.run.isolation import Budget, isolated

DEFAULT_DPI = 200
POINTS_AN_INCH = 72


def count_pages(source: Source) -> int:
    edition = source.edition()
    return isolated(Budget.to_draw(0, edition.size), pdfium.count_pages, tuple(edition))


def read(file: IO[bytes], source: Source) -> Picture:
    edition, dpi = source.edition(), source.dpi or DEFAULT_DPI
    page = tuple(edition), source.page_among(count_pages(source))
    points = isolated(Budget.to_draw(0, edition.size), pdfium.page_size, *page)
    width, height = (max(1, round(side * dpi / POINTS_AN_INCH)) for side in points)
    check_size(width, height, "lower --dpi")
    rgbx = isolated(Budget.to_draw(width * height, edition.size), pdfium.draw_page, *page, width, height)
    return Decoded(np.frombuffer(rgbx, np.uint8).reshape(height, width, 4), dpi=dpi).picture(may_be_mask=False)
