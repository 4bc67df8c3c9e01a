"""What a helper process does with PDFium, which is not safe among threads and trusts a page to end."""

import ctypes
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

from pypdfium2 import PdfDocument, PdfiumError, raw

from lshsk.errors import InputError
from lshsk.run import isolation

Edition = tuple[str | bytes, int, int]
"""A `source.Edition`, as a plain tuple."""
POINTS_AN_INCH = 72
TAIL_BYTES = 1024
WHITE = 0xFFFFFFFF


def count_pages(edition: Edition) -> int:
    return len(_document(edition))


def draw_page(edition: Edition, number: int, dpi: float, max_pixels: int) -> tuple[bytearray, int, int]:
    """RGBX on white paper, as a viewer shows it, with the width and the height. Past `max_pixels`, only those."""
    try:
        page = _document(edition)[number - 1]
    except PdfiumError:
        raise InputError("the PDF's page is damaged") from None
    with closing(page):
        width, height = (max(1, round(side * dpi / POINTS_AN_INCH)) for side in page.get_size())
        if width * height > max_pixels:
            return bytearray(), width, height
        isolation.allow(edition[1], width * height)
        return _pixels(page, width, height), width, height


def _pixels(page: Any, width: int, height: int) -> bytearray:
    pixels = bytearray(4 * width * height)
    buffer = (ctypes.c_ubyte * len(pixels)).from_buffer(pixels)
    bitmap = raw.FPDFBitmap_CreateEx(width, height, raw.FPDFBitmap_BGRx, buffer, 4 * width)
    if not bitmap:
        raise MemoryError
    raw.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE)
    view = page, 0, 0, width, height, 0, raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER
    raw.FPDF_RenderPageBitmap(bitmap, *view)
    if page.formenv:
        raw.FPDF_FFLDraw(page.formenv, bitmap, *view)
    raw.FPDFBitmap_Destroy(bitmap)
    return pixels


@lru_cache(maxsize=1)
def _document(edition: Edition) -> Any:
    """Kept open, since opening costs as much as the file has pages."""
    try:
        document = PdfDocument(edition[0])
        document.init_forms()
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("the PDF is encrypted: save a copy without its password") from None
        raise InputError("the PDF is cut short or damaged, or has no pages") from None
    # PDFium mends what it can, and would draw the pages that are gone as blank ones.
    if not raw.FPDF_DocumentHasValidCrossReferenceTable(document) and b"%%EOF" not in _tail(edition):
        raise InputError("the PDF is cut short")
    return document


def _tail(edition: Edition) -> bytes:
    content, size, _ = edition
    if isinstance(content, bytes):
        return content[-TAIL_BYTES:]
    with Path(content).open("rb") as file:
        file.seek(max(size - TAIL_BYTES, 0))
        return file.read()
