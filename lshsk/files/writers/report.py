"""One self-contained web page: rows of pictures with their names. It has no script and loads nothing."""

import base64
import io
import os
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from lshsk.core.picture import Box

SIDE = 176
"""Of a picture on the page, in CSS pixels."""
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = Path(__file__).with_suffix(".css").read_text()


class View(NamedTuple):
    """A small picture of a `window` on an image, and the place to outline, both in the image's pixels."""

    webp: bytes
    window: Box
    mark: Box | None
    side: int


class Card(NamedTuple):
    path: str
    details: list[str]
    views: list[View]
    """A second one is set in the corner of the first."""


class Row(NamedTuple):
    lead: Card
    cards: list[Card]
    remarks: list[str]


def view_of(image: Image.Image, window: Box, mark: Box | None, side: int) -> View:
    """The window is in whole pixels."""
    zoom = side / max(window.width, window.height)
    size = max(1, round(window.width * zoom)), max(1, round(window.height * zoom))
    part = image.crop((window.x, window.y, window.x + window.width, window.y + window.height))
    packed = io.BytesIO()
    part.resize(size, reducing_gap=3).save(packed, "WEBP", quality=80, method=0)
    return View(packed.getvalue(), window, mark, side)


def dumps(title: str, summary: str, rows: Sequence[Row]) -> bytes:
    lacking = sum(not row.cards for row in rows)
    switch = f'<label><input type="checkbox" id="lacking"> Only the {lacking} with no hit</label>' if lacking else ""
    head = (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{_text(title)}</title><style>:root {{ --side: {SIDE}px }}{STYLE}</style></head>\n"
        f"<body><header>{switch}<h1>{_text(title)}</h1><p>{_text(summary)}</p></header>\n"
    )
    return "".join([head, *map(_row, rows), "</body></html>\n"]).encode()


def _row(row: Row) -> str:
    rest = "".join([*map(_card, row.cards), *(f"<p>{_text(remark)}</p>" for remark in row.remarks)])
    return f'<section class="{"found" if row.cards else "lacking"}">{_card(row.lead)}<div>{rest}</div></section>\n'


def _card(card: Card) -> str:
    folder, name = os.path.split(card.path)
    details = "".join(f"<small>{_text(line)}</small>" for line in card.details)
    return (
        f'<figure><div class="frame">{"".join(map(_view, card.views))}</div>'
        f'<figcaption title="{_text(card.path)}"><bdi>{_text(name)}</bdi>'
        f'<small class="folder"><span dir="ltr">{_text(folder)}</span></small>{details}</figcaption></figure>'
    )


def _view(view: View) -> str:
    x, y, width, height = view.window
    zoom = view.side / max(width, height)
    mark = ""
    if box := view.mark:
        left, top = max(box.x - x, 0), max(box.y - y, 0)
        right, bottom = min(box.x + box.width - x, width), min(box.y + box.height - y, height)
        place = f"left:{left * zoom:.1f}px;top:{top * zoom:.1f}px;{_size((right - left) * zoom, (bottom - top) * zoom)}"
        mark = f'<div class="mark" style="{place}"></div>'
    source = "data:image/webp;base64," + base64.b64encode(view.webp).decode()
    return f'<div class="view" style="{_size(width * zoom, height * zoom)}"><img alt="" src="{source}">{mark}</div>'


def _size(width: float, height: float) -> str:
    return f"width:{max(width, 1):.1f}px;height:{max(height, 1):.1f}px"


def _text(text: str) -> str:
    """Bytes of a file name that are not UTF-8 show as \\xff and the like."""
    return escape(os.fsencode(text).decode(errors="backslashreplace"))
