"""Which pages of a file are wanted."""

import re
import sys
from collections.abc import Iterable

from lshsk.errors import InputError

Pages = str | int | Iterable[int]
"""Numbers from 1, or text as a print dialog takes it: "1-3,7" or "5-"."""
PART = re.compile(r"(\d{1,9})(?:(-)(\d{1,9})?)?")


def page_ranges(pages: Pages | None) -> list[range]:
    """None is all of them."""
    if pages is None:
        return [range(1, sys.maxsize)]
    text = str(pages) if isinstance(pages, str | int) else ",".join(map(str, pages))
    parts = re.sub(r"\s*[-\N{EN DASH}]\s*", "-", text).replace(",", " ").split()
    ranges = [_range(part) for part in parts]
    if not ranges or not all(part and part.start > 0 for part in ranges):
        raise InputError(f"pages are counted from 1 and given as in 1-3,7 or 5-, not {text!r}")
    return ranges


def _range(part: str) -> range:
    if not (match := PART.fullmatch(part)):
        return range(0)
    first, dash, last = match.groups()
    return range(int(first), sys.maxsize if dash and not last else int(last or first) + 1)
