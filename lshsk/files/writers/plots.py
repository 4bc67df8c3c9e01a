"""Pictures that show what a sketch, an index or a model holds."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from lshsk.core.geometry.curves import CURVE, CurveArray, Kind, extent, starts
from lshsk.core.picture import Box, Picture
from lshsk.core.simple.render import render_simple
from lshsk.core.simple.sketch import SimpleSketch
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketch.quadtree import LeafKind, leaves
from lshsk.core.sketch.render import render
from lshsk.core.tree.boxes import Extent
from lshsk.core.tree.model import TreeSketch
from lshsk.core.tree.render import as_picture, sample_codes
from lshsk.files.writers.ink import draw_curves, draw_dots
from lshsk.files.writers.png import to_image

SIDES = 1024, 4096
"""A sketch is plotted at its own size, but with its longer side within these."""
SLICE_SIDE = 640
CELL, GAP, CAPTION, MARGIN = 160, 16, 40, 11
COLUMNS = 6
TABLES_SHOWN, SHAPES_SHOWN, LABELS_SHOWN = 5, 24, 400
SPECK = 4
SHOWN_PERCENTILES = 5, 95
"""Of a simple sketch's values: those that a table shows as black and as white."""
INK, FAINT_INK = "#222222", "#8a93a0"
CURVE_STYLES = {
    Kind.LINE: ("line", "#0b6bcb"),
    Kind.ARC: ("circular arc", "#d1290f"),
    Kind.CONIC: ("conic", "#0a8a4a"),
    Kind.POLYNOMIAL: ("polynomial", "#9130c9"),
}
TILE_COLORS = {
    "edge": "#ffe9a8",
    "corner": "#ffb27a",
    "stroke": "#a8dcff",
    "junction": "#ff9ad5",
    "shade": "#b5e8b0",
    "block": "#c3b1ff",
}
TILE_OUTLINE = (138, 147, 160, 150)
TINT = 80
PALENESS = 0.3
"""The opacity of a tile's color, of 255, and of the image under the tiles."""


class Cell(NamedTuple):
    """One picture of a gallery: pixels, or curves to outline."""

    content: Picture | CurveArray
    title: str
    note: str = ""


def plot_sketch(sketch: Sketch, side: int | None = None) -> Image.Image:
    """The curves, and the tiles that they would need, over a pale copy of the image."""
    zoom = _zoom(sketch.size, side)
    image, curves, tiles = _pale(render(sketch, _scaled(sketch.size, zoom))), sketch.outline(), leaves(sketch)
    names = [kind.name.lower() for kind in LeafKind]
    squares = tiles[["x", "y", "size", "kind"]].tolist()
    used = _draw_tiles(image, (((x, y, x + size, y + size), names[kind]) for x, y, size, kind in squares), zoom)
    for kind, (_, color) in CURVE_STYLES.items():
        draw_curves(image, curves[curves["kind"] == kind], color, zoom)
    draw_dots(image, starts(curves) * zoom, INK)
    return _with_legend(image, [style for kind, style in CURVE_STYLES.items() if kind in curves["kind"]] + used)


def plot_tree(sketch: TreeSketch, side: int | None = None) -> Image.Image:
    """Its own tiles, as in the paper's Figure 3. A volume shows the middle slice across each axis."""
    dimensions, zoom = len(sketch.shape), _zoom(sketch.shape, side or SLICE_SIDE * sketch.is_volume)
    panels = []
    used: dict[str, str] = {}
    for down, across in combinations(range(dimensions), 2):
        spans = [(0, n) if axis in (down, across) else (n // 2, n // 2 + 1) for axis, n in enumerate(sketch.shape)]
        shape = [max(1, round(n * zoom)) if axis in (down, across) else 1 for axis, n in enumerate(sketch.shape)]
        codes = sample_codes(sketch, tuple(shape), spans).reshape(shape[down], shape[across], -1)
        panels.append(_pale(as_picture(sketch, codes)))
        tiles = ((*tile.extent, tile.kind) for tile in sketch.tiles(Extent(*zip(*spans, strict=True))))
        boxes = (((start[across], start[down], stop[across], stop[down]), kind) for start, stop, kind in tiles)
        used.update(_draw_tiles(panels[-1], boxes, zoom))
    lefts = list(accumulate((panel.width + GAP for panel in panels), initial=0))
    page = Image.new("RGB", (lefts[-1] - GAP, max(panel.height for panel in panels)), "white")
    for panel, left in zip(panels, lefts, strict=False):
        page.paste(panel, (left, 0))
    return _with_legend(page, list(used.items()))


def plot_simple(sketch: SimpleSketch) -> Image.Image:
    """The rebuilt image beside the first few of the tables whose mean it is."""
    size, layout = _scaled(sketch.size, CELL / max(sketch.size)), sketch.layout
    cells = [Cell(render_simple(sketch, size), "rebuilt", f"the mean of {layout.tables} tables")]
    counts = layout.spans.prod(axis=1)
    owners = np.repeat(np.arange(layout.tables), counts)
    low, high = np.percentile(sketch.values, SHOWN_PERCENTILES)
    shades = ((sketch.values - low) / (high - low or 1)).astype(np.float32)
    for table in range(min(TABLES_SHOWN, layout.tables)):
        alone = replace(sketch, values=shades * layout.tables * (owners == table)[:, None], palette=None)
        cells.append(Cell(render_simple(alone, size), f"table {table + 1}", f"{counts[table]} buckets"))
    return _gallery(cells)


def plot_shapes(shapes: Sequence[tuple[CurveArray, int, int]]) -> Image.Image:
    """The commonest of (curves, occurrences, images), less lone edges and specks unless there is nothing else."""
    telling = [shape for shape in shapes if len(shape[0]) > 1 and _square_around(shape[0]).width > SPECK]
    telling.sort(key=lambda shape: (-shape[1], -len(shape[0])))
    cells = [
        Cell(curves, f"{_count(times, 'time')} in {_count(images, 'image')}", f"{_square_around(curves).width:.0f} px")
        for curves, times, images in (telling or shapes)[:SHAPES_SHOWN]
    ]
    return _gallery(cells)


def plot_labels(labels: Sequence[str], counts: Sequence[int], portraits: NDArray[np.uint8]) -> Image.Image:
    """The labels with the most examples, if there are too many for one page."""
    shown = sorted(sorted(range(len(labels)), key=lambda number: -counts[number])[:LABELS_SHOWN])
    return _gallery([Cell(Picture(portraits[n, ..., None]), labels[n], _count(counts[n], "example")) for n in shown])


def _gallery(cells: Sequence[Cell]) -> Image.Image:
    cells = cells or [Cell(np.zeros(0, CURVE), "empty")]
    columns = min(len(cells), max(COLUMNS, math.isqrt(len(cells))))
    rows = math.ceil(len(cells) / columns)
    page = Image.new("RGB", (GAP + columns * (CELL + GAP), GAP + rows * (CELL + CAPTION + GAP)), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(13)
    for place, cell in enumerate(cells):
        left, top = GAP + place % columns * (CELL + GAP), GAP + place // columns * (CELL + CAPTION + GAP)
        image = _thumbnail(cell.content)
        page.paste(image, (left + (CELL - image.width) // 2, top + (CELL - image.height) // 2))
        pen.rectangle((left - 1, top - 1, left + CELL, top + CELL), outline="#d5d9df")
        for line, (text, color) in enumerate([(cell.title, INK), (cell.note, FAINT_INK)]):
            shown = " ".join(text.split())[:CELL]
            while pen.textlength(shown, font) > CELL:
                shown = shown[:-2] + "…"
            pen.text((left, top + CELL + 5 + 17 * line), shown, color, font)
    return page


def _thumbnail(content: Picture | CurveArray) -> Image.Image:
    if isinstance(content, Picture):
        return _on_white(content).resize(_scaled(content.size, CELL / max(content.size)), Image.Resampling.BILINEAR)
    x, y, side, _ = _square_around(content)
    image, zoom = Image.new("RGB", (CELL, CELL), "white"), (CELL - 2 * MARGIN) / side
    draw_curves(image, content, INK, zoom, complex(x - MARGIN / zoom, y - MARGIN / zoom))
    return image


def _square_around(curves: CurveArray) -> Box:
    low, high = extent(curves) if len(curves) else (0j, 0j)
    side, middle = max(1, (high - low).real, (high - low).imag), (low + high) / 2
    return Box(middle.real - side / 2, middle.imag - side / 2, side, side)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _zoom(sides: Sequence[int], side: int | None) -> float:
    return (side or min(max(*sides, SIDES[0]), SIDES[1])) / max(sides)


def _pale(picture: Picture) -> Image.Image:
    return _on_white(picture).point([round(255 - PALENESS * (255 - level)) for level in range(256)] * 3)


def _draw_tiles(image: Image.Image, tiles: Iterable[tuple[Sequence[int], str]], zoom: float) -> list[tuple[str, str]]:
    """Each is its left, top, right and bottom, and its kind. Returns the legend."""
    pen, seen = ImageDraw.Draw(image, "RGBA"), set()
    tints = {kind: (*ImageColor.getrgb(color), TINT) for kind, color in TILE_COLORS.items()}
    for sides, kind in tiles:
        pen.rectangle([round(at * zoom) for at in sides], tints.get(kind), TILE_OUTLINE)
        seen.add(kind)
    return [(f"{kind} tile", color) for kind, color in TILE_COLORS.items() if kind in seen]


def _with_legend(image: Image.Image, styles: list[tuple[str, str]]) -> Image.Image:
    font = ImageFont.load_default(13)
    widths = [round(font.getlength(name)) + 2 * GAP for name, _ in styles]
    page = Image.new("RGB", (max(image.width, sum(widths)), image.height + 2 * GAP), "white")
    page.paste(image)
    pen, left, middle = ImageDraw.Draw(page), 4, image.height + GAP
    for (name, color), width in zip(styles, widths, strict=True):
        pen.rectangle((left, middle - 5, left + 10, middle + 5), color)
        pen.text((left + GAP, middle), name, INK, font, anchor="lm")
        left += width
    return page


def _on_white(picture: Picture) -> Image.Image:
    image = to_image(Picture(picture.pixels))
    if picture.channels % 2:
        return image.convert("RGB")
    image = image.convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def _scaled(size: tuple[int, int], zoom: float) -> tuple[int, int]:
    return max(1, round(size[0] * zoom)), max(1, round(size[1] * zoom))
