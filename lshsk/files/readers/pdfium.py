"""What a helper process does with PDFium, which is not safe among threads and trusts a page to end."""

import ctypes
from functools import lru_cache
from typing import Any

from lshsk.errors import InputError

Edition = tuple[str | bytes, int, int]
"""A `source.Edition`, as a plain tuple."""
WHITE = 0xFFFFFFFF


def count_pages(edition: Edition) -> int:
    return len(_document(edition))


def page_size(edition: Edition, number: int) -> tuple[float, float]:
    """In points, as the page is shown: cropped and turned."""
    width, height = _page(edition, number).get_size()
    return width, height


def draw_page(edition: Edition, number: int, width: int, height: int) -> bytearray:
    """Rows of RGBX on white paper, with the annotations and the filled fields that a viewer shows."""
    from pypdfium2 import raw

    page, pixels = _page(edition, number), bytearray(4 * width * height)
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
    _page.cache_clear()
    return pixels


@lru_cache(maxsize=1)
def _page(edition: Edition, number: int) -> Any:
    from pypdfium2 import PdfiumError

    try:
        return _document(edition)[number - 1]
    except PdfiumError:
        raise InputError("the PDF's page is damaged") from None


@lru_cache(maxsize=1)
def _document(edition: Edition) -> Any:
    """Kept open, since opening costs as much as the file has pages."""
    from pypdfium2 import PdfDocument, PdfiumError, raw

    try:
        document = PdfDocument(edition[0])
        document.init_forms()
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("the PDF is encrypted: save a copy without its password") from None
        raise InputError("the PDF is cut short or damaged, or has no pages") from None
    return document
