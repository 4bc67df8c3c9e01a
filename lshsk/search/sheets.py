"""A query that is a symbol cut from a drawing, on the indexed images that are sheets.

Text, wires and a sheet's other symbols defeat a comparison of whole outlines. So each sheet is drawn again from the
index, and searched as `detect` would search it.
"""

from typing import TYPE_CHECKING

import numpy as np

from lshsk.core.picture import Box, Picture
from lshsk.search.hits import Hit, Places
from lshsk.search.library import Library
from lshsk.search.verify.judge import CONVINCING, SAME_POSE, Request
from lshsk.search.verify.score import SURE

if TYPE_CHECKING:
    from lshsk.search.detect.marks import Mark

MAX_SYMBOL_SIDE = 512
MAX_PIECES = 20
"""A crop with more pieces of ink is a part of a page, not a symbol."""
MIN_SHEET = 12
"""A sheet has at least this many times a symbol's pixels..."""
MIN_SHEET_SIDE = 256
"""...and is larger than an icon."""
MAX_SHEET_PIXELS = 100_000_000
PIXELS_A_HIT = 2_000_000
"""For each hit that is asked for, so much is searched of the sheets that no token points to."""


def with_symbols(hits: list[Hit], library: Library, query: Picture, request: Request) -> list[Hit]:
    """Best first. `hits` are those of the outline, however low their scores.

    If the symbol is surely on some sheet, what is found here replaces them on every sheet that is searched.
    """
    if request.constraints.exact or max(query.size) > MAX_SYMBOL_SIDE or _has_margin(query):
        return hits
    images, sizes = library.sizes()
    areas = sizes[:, 0] * sizes[:, 1]
    is_sheet = (np.maximum(*sizes.T) > MIN_SHEET_SIDE) & (areas >= MIN_SHEET * np.prod(query.size))
    is_sheet &= areas <= MAX_SHEET_PIXELS
    if not is_sheet.any() or not (mark := _symbol_in(query, request.origin)):
        return hits
    from lshsk.search.detect.legend import Legend
    from lshsk.search.detect.redraw import redraw

    legend, budget = Legend([mark], request.constraints), PIXELS_A_HIT * (request.top or np.inf)
    pointed = {(hit.path, hit.page or 0) for hit in hits}
    sheets = zip(map(library.identify, images[is_sheet].tolist()), images[is_sheet], areas[is_sheet], strict=True)
    found, searched = [], set()
    for (name, page), image, area in sorted(sheets, key=lambda sheet: (sheet[0] not in pointed, sheet[0])):
        if (budget > 0 or (name, page) in pointed) and (sheet := redraw(library.outlines(np.array([image])))):
            budget -= area
            searched.add((name, page or None))
            occurrences = legend.find(sheet, request.min_score)
            found += [Hit._make((name, page or None, *one[1:], _box_of(mark))) for one in occurrences]
    if not any(hit.score >= SURE for hit in found):
        searched = {(hit.path, hit.page) for hit in found} - {(hit.path, hit.page) for hit in hits if hit.score >= SURE}
    kept = [hit for hit in hits if (hit.path, hit.page) not in searched]
    exact = Places()
    for hit in hits:
        if hit.score > CONVINCING:
            exact.add(hit)
    kept += [_posed_by(exact, hit) for hit in found if (hit.path, hit.page) in searched]
    return sorted(kept, key=lambda hit: (-hit.score, hit.path, hit.page or 0, hit.box))


def _posed_by(exact: Places, hit: Hit) -> Hit:
    """Curves place a copy more finely than pixels do, so a sure symbol gives way to its outline's hit."""
    return next(exact.at(hit, SAME_POSE), hit) if hit.score >= SURE else hit


def _has_margin(query: Picture) -> bool:
    pixels = query.pixels
    return all((side == pixels[0, 0]).all() for side in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]))


def _symbol_in(query: Picture, origin: tuple[float, float]) -> "Mark | None":
    from lshsk.search.detect.blobs import edge_mask, label
    from lshsk.search.detect.marks import mark_of

    mark = mark_of(query, origin)
    return mark if mark and mark.is_cut and len(label(edge_mask(mark.body.images[0]))[1]) <= MAX_PIECES else None


def _box_of(mark: "Mark") -> Box:
    """Its extent, in the image that it came from."""
    (zoom, _, left), (_, _, top), _ = mark.placement.tolist()
    x, y, width, height = mark.extent
    return Box((x - left) / zoom, (y - top) / zoom, width / zoom, height / zoom)
