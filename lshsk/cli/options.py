"""The arguments and options that several commands take."""

import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from lshsk import STANDARD_STREAM, Box, InputError, Source, find_sources, read_path_list


def parse_region(text: str) -> Box:
    try:
        region = Box(*map(float, text.split(",")))
    except (TypeError, ValueError):
        raise typer.BadParameter(f"{text!r} is not four numbers such as 10,20,64,48") from None
    if not (all(map(math.isfinite, region)) and region.width > 0 and region.height > 0):
        raise typer.BadParameter("the width and the height must be above 0")
    return region


class ScaleRange(NamedTuple):
    least: float
    most: float


def _parse_scale(text: str) -> ScaleRange:
    try:
        least, most = text.split(":")
        scale = ScaleRange(float(least or 0), float(most or math.inf))
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a range such as 0.5:2") from None
    if not 0 <= scale.least <= scale.most:
        raise typer.BadParameter("the least scale comes first, and is 0 or more")
    return scale


Inputs = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="INPUT", show_default=False, help="Images, PDFs, specs, sketches, folders, or - for standard input."
    ),
]
FilesFrom = Annotated[
    str | None, typer.Option(metavar="LIST", help="Also take the paths in this file, one a line; - is standard input.")
]
Null = Annotated[bool, typer.Option("--null", "-0", help="The paths in --files-from are NUL-separated.")]
Jobs = Annotated[int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Workers. Default: every core.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON line for each input.")]
Force = Annotated[bool, typer.Option("--force", "-f", help="Replace outputs that exist and differ.")]
Output = Annotated[
    str | None,
    typer.Option(
        "--output", "-o", metavar="OUT", help="A file, a folder, or - for standard output. Default: beside each input."
    ),
]
Region = Annotated[
    Box | None, typer.Option(parser=parse_region, metavar="X,Y,W,H", help="Use only this part of each input.")
]
Exact = Annotated[
    bool, typer.Option("--exact", help="Only the same drawing: upright, in its colors, stroke for stroke.")
]
Upright = Annotated[bool, typer.Option("--upright", help="No turned or mirrored hits.")]
SameColor = Annotated[bool, typer.Option("--same-color", help="No recolored or inverted hits.")]
Scale = Annotated[
    ScaleRange | None, typer.Option(parser=_parse_scale, metavar="MIN:MAX", help="Only hits of these relative sizes.")
]
Tolerance = Annotated[
    float | None,
    typer.Option(metavar="LEVELS", help="Largest error of any pixel, of 255; 0 is lossless. Default: adapts."),
]
Degree = Annotated[
    int | None, typer.Option(metavar="N", help="Highest degree of the curves, 1 to 5. Default: 2, or 4 in a tree.")
]
Colors = Annotated[int | None, typer.Option(metavar="N", help="At most this many colors, and nothing but curves.")]
Palette = Annotated[str | None, typer.Option(metavar="COLOR,...", help="Only these colors, such as navy,#f80,white.")]
Despeckle = Annotated[float | None, typer.Option(metavar="AREA", help="Drop regions of fewer square pixels.")]
Centerline = Annotated[bool, typer.Option("--centerline", help="Make lines of any width strokes along their middles.")]
Dpi = Annotated[
    float | None,
    typer.Option(metavar="N", help="For a PDF (default 200), or an SVG with physical units."),
]
Pages = Annotated[str | None, typer.Option(metavar="1-3,7", help="Only these pages of each PDF or TIFF.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster, which must see the same files.")
]


def gather(
    inputs: list[str] | None,
    files_from: str | None,
    null: bool,
    skip: Iterable[str | Path] = (),
    sketches_only: bool = False,
    *,
    dpi: float | None,
    pages: str | None,
    arrays: bool = False,
) -> Iterator[Source]:
    """Every input that the command line names, found as it is needed."""
    sources = find_sources(
        named_paths(inputs, files_from, null), skip, sketches_only, dpi=dpi, pages=pages, arrays=arrays
    )
    return _at_least_one(sources, inputs, "sketches" if sketches_only else "images")


def named_paths(inputs: list[str] | None, files_from: str | None, null: bool) -> Iterator[str]:
    """The paths themselves, before folders are searched."""
    if not inputs and files_from is None:
        raise InputError("no input: name a file or a folder, or see --help")
    if null and files_from is None:
        raise InputError("-0 goes with --files-from")
    if [*(inputs or ()), files_from].count(STANDARD_STREAM) > 1:
        raise InputError("standard input (-) can be read only once")
    return chain(inputs or (), () if files_from is None else _listed_paths(files_from, null))


def _listed_paths(name: str, null: bool) -> Iterator[str]:
    with nullcontext(sys.stdin.buffer) if name == STANDARD_STREAM else Path(name).open("rb") as file:
        yield from ("./-" if path == STANDARD_STREAM else path for path in read_path_list(file, null))


def _at_least_one(sources: Iterator[Source], folders: list[str] | None, kind: str) -> Iterator[Source]:
    """An empty list of paths is a batch with nothing to do, but an empty folder is likely the wrong folder."""
    if first := next(sources, None):
        yield first
        yield from sources
    elif folders:
        raise InputError(f"{', '.join(folders)}: no {kind} found")
