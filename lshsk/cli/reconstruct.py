"""`lshsk reconstruct`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from lshsk import FORMATS, IMAGE_SUFFIXES, Exporter, InputError, Sketcher, Source, find_sources, run_batch
from lshsk.cli.options import (
    AsJson,
    Centerline,
    Colors,
    Degree,
    Despeckle,
    Dpi,
    FilesFrom,
    Force,
    Jobs,
    Null,
    Output,
    Pages,
    Palette,
    Region,
    Tolerance,
    gather,
)
from lshsk.cli.outputs import Destination, Outputs, Product

SUFFIXES = {f".{kind}": kind for kind in FORMATS} | {".json": "geojson"}
Format = Annotated[
    str | None, typer.Option("--format", metavar="KIND", help=f"{', '.join(FORMATS)}. Default: as -o ends, or png.")
]


def reconstruct(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SKETCH",
            show_default=False,
            help="Sketches, images, folders of either, or - for standard input.",
        ),
    ] = None,
    output: Output = None,
    scale: Annotated[float | None, typer.Option(metavar="F", help="Enlarge by this factor.")] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="Pixels, or such as 50mm or 2in. One number is the longest side.")
    ] = None,
    region: Region = None,
    kind: Format = None,
    no_background: Annotated[bool, typer.Option("--no-background", help="Leave the ground clear.")] = False,
    cut: Annotated[bool, typer.Option("--cut", help="For cutters: no overlaps, and one layer a color.")] = False,
    pixelated: Annotated[bool, typer.Option("--pixelated", help="Keep every pixel a square.")] = False,
    tolerance: Tolerance = None,
    degree: Degree = None,
    colors: Colors = None,
    palette: Palette = None,
    despeckle: Despeckle = None,
    centerline: Centerline = False,
    force: Force = False,
    dpi: Dpi = None,
    pages: Pages = None,
    files_from: FilesFrom = None,
    null: Null = False,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Rebuild sketches as pictures, vector files or arrays, at any size.

    Example: lshsk reconstruct logo.npz -o big.png --scale 4
    """
    destination = Destination.choose(output, inputs, files_from)
    kind = _choose_format(kind, destination.file)
    sketcher = Sketcher(
        tolerance=tolerance, centerline=centerline, degree=degree, colors=colors, palette=palette, despeckle=despeckle
    )
    export = Exporter(
        kind,
        scale=scale,
        size=size,
        region=region,
        dpi=dpi,
        background=not no_background,
        cut=cut,
        pixelated=pixelated,
        sketcher=sketcher,
    )
    # Images are taken from folders only if there are no sketches, and if the outputs will not lie among them.
    folders = [name for name in inputs or () if Path(name).is_dir()]
    skip = [destination.folder] if destination.folder else []
    sketches_only = not (skip and folders) or any(find_sources(folders, sketches_only=True))
    sources = gather(inputs, files_from, null, () if sketches_only else skip, sketches_only, dpi=dpi, pages=pages)
    outputs = Outputs(sources, destination, f".{kind}", force)
    outputs.produce(partial(run_batch, work=partial(_make, export), jobs=jobs), as_json, ["bytes"])


def _choose_format(asked: str | None, file: str | None) -> str:
    suffix = Path(file or "").suffix.lower()
    named = SUFFIXES.get(suffix)
    if suffix and not (asked or named):
        raise InputError(f"{suffix} cannot be written: end the name in .{', .'.join(FORMATS)}")
    kind = (asked or named or "png").lower()
    if kind in FORMATS and named != kind and (named or suffix in (*IMAGE_SUFFIXES, ".npz", ".eps")):
        raise InputError(f"{file} would hold {kind.upper()}: end its name in .{kind}")
    return kind


def _make(export: Exporter, source: Source) -> Product:
    return export(source), {}
