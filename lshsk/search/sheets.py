"""A query that is a symbol, on the indexed images that are sheets.

Text, wires and a sheet's other symbols mislead a comparison of outlines, and a small symbol has little outline. So
sheets are drawn again from the index and judged by `detect`'s verifier: whole, for a symbol that is small or was cut
from a drawing, and else only where the curves are in doubt.
"""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from lshsk.core.groups import label_pixels
from lshsk.core.picture import Box, Picture, along_frame
from lshsk.search.hits import SAME_PLACE, Hit, Places, overlap
from lshsk.search.library import Library, Outlines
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
SMALL_HIT, SMALL_QUERY = 56, 128
"""In pixels, on a sheet and as asked. Curves miss about a third of such small symbols."""
MAX_SHEET_PIXELS = 100_000_000
PIXELS_A_HIT = 2_000_000
"""For each hit that is asked for, so much is searched of the sheets that no token points to."""
MIN_DOUBTFUL = 0.03
"""Pixels review the scores from this to CONVINCING."""
MAX_ASPECT = 3
"""The lines of a longer symbol, such as a window, run together in a patch. Pixels may then only speak for a hit."""
MIN_OPINION, MAX_OPINION = -1.5, 5
"""Log odds by pixels. Another pen or a cut frame misleads them against a hit, but seldom for one."""
PROPOSED = 1
"""Log odds too. A place that curves have proposed is likelier right than one that a probe has."""


def reviewed(
    hits: list[Hit], images: Mapping[Hit, int], library: Library, query: Outlines, request: Request
) -> list[Hit]:
    """Best first. `images` has the library's number for each hit that is on a sheet.

    A doubtful one gets the mean of its log odds by curves and by pixels.
    """
    doubtful = {hit for hit in hits if hit in images and MIN_DOUBTFUL < hit.score < CONVINCING}
    if not doubtful or request.constraints.exact:
        return hits
    from lshsk.search.detect.redraw import drawing_of, mark_in
    from lshsk.search.detect.review import odds_at

    mark = mark_in(query, request.origin)
    sheet_of = cache(lambda image: drawing_of(library.outlines(np.array([image]))))

    def review(hit: Hit) -> Hit:
        if not (mark and overlap(hit.query_box, _box_of(mark)) > SAME_POSE and (sheet := sheet_of(images[hit]))):
            return hit
        short, long = sorted(_box_of(mark)[2:])
        if long > MAX_ASPECT * short and hit.score >= SURE:
            return hit
        opinion = min(max(odds_at(hit, mark, sheet) + PROPOSED, MIN_OPINION), MAX_OPINION)
        return hit._replace(score=1 / (1 + math.sqrt((1 / hit.score - 1) * math.exp(-opinion))))

    return _ranked([review(hit) if hit in doubtful else hit for hit in hits])


def with_symbols(
    hits: list[Hit], images: Mapping[Hit, int], library: Library, query: Picture, request: Request
) -> list[Hit]:
    """Best first. `hits` are those of the outline, however low their scores, and `images` is as for `reviewed`.

    If the symbol is surely on some sheet, what is found here replaces them on every sheet that is searched.
    """
    if request.constraints.exact:
        return hits
    mark, sheets = _symbol_and_sheets(images, library, query, request.origin)
    if not (mark and sheets):
        return hits
    from lshsk.search.detect.legend import Legend
    from lshsk.search.detect.redraw import drawing_of

    legend, budget = Legend([mark], request.constraints), PIXELS_A_HIT * (request.top or np.inf)
    pointed = {(hit.path, hit.page or 0) for hit in hits}
    named, found, searched = [(library.identify(image), image) for image in sheets], [], set()
    for (name, page), image in sorted(named, key=lambda sheet: (sheet[0] not in pointed, sheet[0])):
        if (budget > 0 or (name, page) in pointed) and (sheet := drawing_of(library.outlines(np.array([image])))):
            budget -= math.prod(sheet.frame[2:])
            searched.add((name, page or None))
            occurrences = legend.find(sheet.picture(), request.min_score)
            found += [Hit._make((name, page or None, *one[1:], _box_of(mark))) for one in occurrences]
    if not any(hit.score >= SURE for hit in found):
        searched = {(hit.path, hit.page) for hit in found} - {(hit.path, hit.page) for hit in hits if hit.score >= SURE}
    kept = [hit for hit in hits if (hit.path, hit.page) not in searched]
    exact = Places()
    for hit in hits:
        if hit.score > CONVINCING:
            exact.add(hit)
    kept += [_posed_by(exact, hit) for hit in found if (hit.path, hit.page) in searched]
    return _ranked(kept)


def _ranked(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.path, hit.page or 0, hit.box))


def _posed_by(exact: Places, hit: Hit) -> Hit:
    """Curves place a copy more finely than pixels do, so a sure symbol gives way to its outline's hit."""
    return next(exact.at(hit, SAME_POSE), hit) if hit.score >= SURE else hit


def _symbol_and_sheets(
    images: Mapping[Hit, int], library: Library, query: Picture, origin: tuple[float, float]
) -> "tuple[Mark | None, list[int]]":
    """A symbol that was cut from a drawing may be on any sheet. Any other is sought where curves have seen it small."""
    numbers, sizes = library.sizes()
    areas = sizes[:, 0] * sizes[:, 1]
    is_sheet = (np.maximum(*sizes.T) > MIN_SHEET_SIDE) & (areas <= MAX_SHEET_PIXELS)
    is_larger = is_sheet & (areas >= MIN_SHEET * np.prod(query.size))
    has_margin = (along_frame(query.pixels) == query.pixels[0, 0]).all()
    may_be_cut = not has_margin and max(query.size) <= MAX_SYMBOL_SIDE and is_larger.any()
    is_small = _is_small(images, query)
    if not (may_be_cut or is_small):
        return None, []
    from lshsk.search.detect.blobs import edge_mask
    from lshsk.search.detect.marks import mark_of

    mark = mark_of(query, origin)
    if not mark or len(label_pixels(edge_mask(mark.body.images[0]))[1]) > MAX_PIECES:
        return None, []
    if may_be_cut and mark.meets_frame:
        return mark, numbers[is_larger].tolist()
    seen = [image for hit, image in images.items() if is_small and overlap(hit.query_box, _box_of(mark)) > SAME_PLACE]
    return mark, numbers[is_sheet & np.isin(numbers, seen)].tolist()


def _is_small(hits: Iterable[Hit], query: Picture) -> bool:
    if max(query.size) <= SMALL_QUERY:
        return any(hit.score > MIN_DOUBTFUL for hit in hits)
    return max((max(hit.box[2:]) for hit in hits if hit.score >= SURE), default=math.inf) <= SMALL_HIT


def _box_of(mark: "Mark") -> Box:
    """Its extent, in the image that it came from."""
    (zoom, _, left), (_, _, top), _ = mark.placement.tolist()
    x, y, width, height = mark.extent
    return Box((x - left) / zoom, (y - top) / zoom, width / zoom, height / zoom)
