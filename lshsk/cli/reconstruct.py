"""`lshsk reconstruct`."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from lshsk import FORMATS, IMAGE_SUFFIXES, Exporter, InputError, Sketcher, Source, run_batch
from lshsk.cli.options import (
    AsJson,
    Degree,
    Dpi,
    FilesFrom,
    Force,
    Jobs,
    Null,
    Output,
    Pages,
    Region,
    Tolerance,
    gather,
)
from lshsk.cli.outputs import Destination, Outputs, Product

Format = Annotated[str | None, typer.Option("--format", metavar="|".join(FORMATS), help="Default: as -o ends, or png.")]


def reconstruct(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SKETCH",
            show_default=False,
            help="Sketches, folders of them, or - for standard input. An image is sketched first.",
        ),
    ] = None,
    output: Output = None,
    scale: Annotated[float | None, typer.Option(metavar="F", help="Enlarge by this factor.")] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="In pixels, or WxHxD; one number is the longest side.")
    ] = None,
    region: Region = None,
    kind: Format = None,
    tolerance: Tolerance = None,
    degree: Degree = None,
    force: Force = False,
    dpi: Dpi = None,
    pages: Pages = None,
    files_from: FilesFrom = None,
    null: Null = False,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Rebuild sketches as PNG, SVG or arrays, at any size.

    Example: lshsk reconstruct logo.npz -o big.png --scale 4
    """
    destination = Destination.choose(output, inputs, files_from)
    kind = _choose_format(kind, destination.file)
    sketcher = Sketcher(tolerance=tolerance, degree=degree)
    pixels = None if size is None else _parse_size(size)
    work = partial(_make, Exporter(kind, scale=scale, size=pixels, region=region, sketcher=sketcher))
    outputs = Outputs(
        gather(inputs, files_from, null, sketches_only=True, dpi=dpi, pages=pages), destination, f".{kind}", force
    )
    outputs.produce(partial(run_batch, work=work, jobs=jobs), as_json, ["bytes"])


def _parse_size(text: str) -> tuple[int, ...] | int:
    if not re.fullmatch(r"\d{1,12}([xX]\d{1,12}){0,2}", text):
        raise InputError(f"--size takes pixels such as 1024x768 or 1024, not {text}")
    sides = tuple(map(int, text.lower().split("x")))
    return sides if len(sides) > 1 else sides[0]


def _choose_format(asked: str | None, file: str | None) -> str:
    suffix = Path(file or "").suffix.lower()
    kind = asked or (suffix[1:] if suffix[1:] in FORMATS else "png")
    if suffix in (*IMAGE_SUFFIXES, ".npz", ".pdf", ".eps") and suffix != f".{kind}":
        raise InputError(f"{file} would hold {kind.upper()}: end its name in .{kind}")
    return kind


def _make(export: Exporter, source: Source) -> Product:
    return export(source), {}
