"""Pictures that show what a sketch, an index or a model holds."""

import io
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import resvg_py
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from lshsk.core.geometry.curves import CURVE, CurveArray, Kind, ends, extent, starts
from lshsk.core.geometry.paths import split_paths
from lshsk.core.picture import Box, Picture
from lshsk.core.simple.render import render_simple
from lshsk.core.simple.sketch import SimpleSketch
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketch.quadtree import LeafKind, leaves
from lshsk.core.sketch.render import render
from lshsk.files.writers.png import to_image
from lshsk.files.writers.svg_paths import path_data

SIDES = 1024, 4096
"""A sketch is plotted at its own size, but with its longer side within these."""
CELL, GAP, CAPTION = 160, 16, 40
COLUMNS = 6
TABLES_SHOWN, SHAPES_SHOWN, LABELS_SHOWN = 5, 24, 400
SPECK = 4
INK, FAINT_INK = "#222222", "#8a93a0"
CURVE_STYLES = {
    Kind.LINE: ("line", "#0b6bcb"),
    Kind.ARC: ("circular arc", "#d1290f"),
    Kind.CONIC: ("conic", "#0a8a4a"),
    Kind.POLYNOMIAL: ("polynomial", "#9130c9"),
}
TILE_STYLES = {
    LeafKind.FLAT: ("flat tile", "#ffffff"),
    LeafKind.EDGE: ("edge tile", "#ffe9a8"),
    LeafKind.CORNER: ("corner tile", "#ffb27a"),
    LeafKind.STROKE: ("stroke tile", "#a8dcff"),
    LeafKind.JUNCTION: ("junction tile", "#ff9ad5"),
}


class Cell(NamedTuple):
    """One picture of a gallery: pixels, or curves to outline."""

    content: Picture | CurveArray
    title: str
    note: str = ""


def plot_sketch(sketch: Sketch, side: int | None = None) -> Image.Image:
    """The leaves of the tile tree and the curves, over a pale copy of the image, as in the paper's Figure 3."""
    zoom = (side or min(max(*sketch.size, SIDES[0]), SIDES[1])) / max(sketch.size)
    size = _scaled(sketch.size, zoom)
    pale = Image.blend(_on_white(render(sketch, size)), Image.new("RGB", size, "white"), 0.7)
    curves, tiles = sketch.outline(), leaves(sketch)
    marks = _tiles(tiles, zoom) + "".join(
        _strokes(curves[curves["kind"] == kind], color, zoom) for kind, (_, color) in CURVE_STYLES.items()
    )
    overlay = _rasterize(marks + _ends(curves, zoom), Box(0, 0, *sketch.size), size)
    pale.paste(overlay, mask=overlay)
    used = [style for kind, style in CURVE_STYLES.items() if kind in curves["kind"]]
    return _with_legend(pale, used + [style for kind, style in TILE_STYLES.items() if kind and kind in tiles["kind"]])


def plot_simple(sketch: SimpleSketch) -> Image.Image:
    """The rebuilt image beside the first few of the tables whose mean it is."""
    size, layout = _scaled(sketch.size, CELL / max(sketch.size)), sketch.layout
    cells = [Cell(render_simple(sketch, size), "rebuilt", f"the mean of {layout.tables} tables")]
    counts = layout.spans.prod(axis=1)
    owners = np.repeat(np.arange(layout.tables), counts)
    low, high = np.percentile(sketch.values, [5, 95])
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
    view = Box(x - 0.08 * side, y - 0.08 * side, 1.16 * side, 1.16 * side)
    return _rasterize(_strokes(content, INK, CELL / view.width), view, (CELL, CELL), "white")


def _square_around(curves: CurveArray) -> Box:
    low, high = extent(curves) if len(curves) else (0j, 0j)
    side, middle = max(1, (high - low).real, (high - low).imag), (low + high) / 2
    return Box(middle.real - side / 2, middle.imag - side / 2, side, side)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _tiles(tiles: NDArray[Any], zoom: float) -> str:
    markup = ""
    for kind, (_, color) in TILE_STYLES.items():
        squares = tiles[tiles["kind"] == kind][["x", "y", "size"]].tolist()
        data = "".join(f"M{x} {y}h{size}v{size}h-{size}z" for x, y, size in squares)
        fill = "none" if kind == LeafKind.FLAT else color
        markup += f'<path d="{data}" fill="{fill}" fill-opacity=".3" stroke="{FAINT_INK}" stroke-width="{0.8 / zoom}"/>'
    return markup


def _strokes(curves: CurveArray, color: str, zoom: float) -> str:
    is_break = starts(curves) != np.roll(ends(curves), 1)
    runs = curves.copy()
    runs["path"] = is_break.cumsum()
    data = path_data(split_paths(runs))
    return f'<path d="{data}" fill="none" stroke="{color}" stroke-width="{2 / zoom}" stroke-linejoin="round"/>'


def _ends(curves: CurveArray, zoom: float) -> str:
    dots = "".join(f"M{x:.2f} {y:.2f}z" for x, y in curves[["x0", "y0"]].tolist())
    return f'<path d="{dots}" stroke="{INK}" stroke-width="{4.5 / zoom}" stroke-linecap="round"/>'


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


def _rasterize(markup: str, view: Box, size: tuple[int, int], background: str | None = None) -> Image.Image:
    document = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}" height="{size[1]}"'
        f' viewBox="{" ".join(map(str, view))}" preserveAspectRatio="none">{markup}</svg>'
    )
    png = resvg_py.svg_to_bytes(svg_string=document, background=background, skip_system_fonts=True)
    return Image.open(io.BytesIO(png)).convert("RGBA")


def _on_white(picture: Picture) -> Image.Image:
    image = to_image(Picture(picture.pixels)).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def _scaled(size: tuple[int, int], zoom: float) -> tuple[int, int]:
    return max(1, round(size[0] * zoom)), max(1, round(size[1] * zoom))
