"""`lshsk sketch`."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from lshsk import (
    IMAGE_SUFFIXES,
    InputError,
    Outcome,
    SimpleSketcher,
    Sketcher,
    Source,
    dumps,
    run_batch,
)
from lshsk.cli.options import (
    AsJson,
    Centerline,
    Colors,
    Degree,
    Despeckle,
    Dpi,
    FilesFrom,
    Force,
    Inputs,
    Jobs,
    Null,
    Output,
    Pages,
    Palette,
    Region,
    Scheduler,
    Tolerance,
    gather,
)
from lshsk.cli.outputs import Destination, Outputs, Product

AnySketcher = Callable[[Source], tuple[Any, Any]]
"""From an input to its sketch and a summary."""
FIGURES, SHOWN = ("curves", "leaves", "mean_error", "max_error"), ("curves", "mean_error", "max_error")
"""Of a summary: in JSON, and on a terminal. What is not printed is not counted."""


class Method(StrEnum):
    recursive = "recursive"
    simple = "simple"
    tree = "tree"


class Family(StrEnum):
    axis = "axis"
    hyperplane = "hyperplane"


def _option(metavar: str | None, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def sketch(
    inputs: Inputs = None,
    output: Output = None,
    tolerance: Tolerance = None,
    degree: Degree = None,
    colors: Colors = None,
    palette: Palette = None,
    despeckle: Despeckle = None,
    centerline: Centerline = False,
    region: Region = None,
    method: Annotated[Method, typer.Option(help="Curves, one value a bucket, or a tree of tiles.")] = Method.recursive,
    table: Annotated[
        str | None, _option("TABLE.npz", "Tree method: keep the nodes in a table that sketches share.")
    ] = None,
    volume: Annotated[
        bool, typer.Option("--volume", help="Tree method: a TIFF's pages are the slices of a volume.")
    ] = False,
    lsh: Annotated[Family | None, _option(None, "Simple method: the hash family. Default: axis.")] = None,
    tables: Annotated[
        int | None, _option("N", f"Simple method: hash tables. Default: {SimpleSketcher.tables}.")
    ] = None,
    bucket_width: Annotated[
        float | None,
        _option("SHARE", f"Simple method: as a share of the side. Default: {SimpleSketcher.bucket_width}."),
    ] = None,
    samples: Annotated[float | None, _option("SHARE", "Simple method: fit on this share of the pixels.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Simple method: picks the hashes and the samples.")] = 0,
    force: Force = False,
    dpi: Dpi = None,
    pages: Pages = None,
    files_from: FilesFrom = None,
    null: Null = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Turn images into sketches (.npz).

    Example: lshsk sketch icons/ -o sketches/
    """
    sketcher: AnySketcher
    tracing = _given(
        tolerance=tolerance,
        centerline=centerline or None,
        degree=degree,
        colors=colors,
        palette=palette,
        despeckle=despeckle,
    )
    if method is not Method.simple:
        _only_with(Method.simple, lsh=lsh, tables=tables, bucket_width=bucket_width, samples=samples)
    if method is not Method.tree:
        _only_with(Method.tree, table=table, volume=volume or None)
    if volume and pages is not None:
        raise InputError("--volume takes every page, so it does not go with --pages")
    if method is Method.simple:
        _only_with(Method.recursive, **tracing)
        chosen = _given(lsh=lsh and lsh.value, tables=tables, bucket_width=bucket_width, samples=samples)
        sketcher = SimpleSketcher(seed=seed, region=region, **chosen)
    elif method is Method.tree:
        from lshsk import TreeSketcher

        _only_with(Method.recursive, **tracing | {"tolerance": None, "degree": None})
        sketcher = TreeSketcher(tolerance, degree, region, volume)
    else:
        sketcher = Sketcher(region=region, **tracing)
    destination = Destination.choose(output, inputs, files_from)
    if destination.file and destination.file.lower().endswith(IMAGE_SUFFIXES):
        raise InputError(f"a sketch is an .npz file; for {destination.file}, use lshsk reconstruct")
    skip = [destination.folder] if destination.folder else []
    sources = gather(inputs, files_from, null, skip, dpi=dpi, pages=pages, arrays=method is Method.tree)
    if volume:
        sources = (source._replace(page=None, page_count=0) for source in sources if source.page in (None, 1))
    outputs = Outputs(sources, destination, ".npz", force)
    wanted = FIGURES if as_json else SHOWN if outputs.stream.isatty() else ()

    def run(sources: Iterator[Source]) -> Iterator[Outcome[Source, Product]]:
        made = run_batch(sources, partial(_make, sketcher, wanted, Path.cwd() if scheduler else None), jobs, scheduler)
        if table is None:
            return made
        from lshsk.cli.tables import through_table

        return through_table(table, outputs.name_for, made)

    outputs.produce(run, as_json, ["bytes", *SHOWN])


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _only_with(method: Method, **options: object) -> None:
    for name in _given(**options):
        raise InputError(f"--{name.replace('_', '-')} goes with --method {method}")


def _make(sketcher: AnySketcher, wanted: tuple[str, ...], folder: Path | None, source: Source) -> Product:
    """A cluster's workers have working folders of their own, so they are told ours."""
    made, summary = sketcher(source._replace(name=str(folder / source.name)) if folder else source)
    details = {name: (value := getattr(summary, name)) and round(value, 4) for name in wanted}
    return dumps(made), details
