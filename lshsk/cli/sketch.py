"""`lshsk sketch`."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from lshsk.api.sketching import Summary, check_options, dumps, summarized_simple_sketch, summarized_sketch
from lshsk.api.sources import AnySketch
from lshsk.cli.options import AsJson, FilesFrom, Force, Inputs, Jobs, Null, Output, Region, Scheduler, gather
from lshsk.cli.outputs import Destination, Outputs, Product
from lshsk.core.simple.sketch import Layout
from lshsk.errors import InputError
from lshsk.files.finding import IMAGE_SUFFIXES
from lshsk.files.source import Source
from lshsk.run.batch import Outcome, run_batch

Sketcher = Callable[[Source], tuple[AnySketch, Summary]]


class Method(StrEnum):
    recursive = "recursive"
    simple = "simple"


class Family(StrEnum):
    axis = "axis"
    hyperplane = "hyperplane"


def _option(metavar: str | None, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def sketch(
    inputs: Inputs = None,
    output: Output = None,
    tolerance: Annotated[
        float | None, _option("LEVELS", "Largest error of any pixel, of 255; 0 is lossless. Default: adapts.")
    ] = None,
    degree: Annotated[int | None, _option("N", "Highest degree of the curves, 1 to 5. Default: 2.")] = None,
    region: Region = None,
    method: Annotated[Method, typer.Option(help="Curves in tiles, or one value a bucket.")] = Method.recursive,
    lsh: Annotated[Family | None, _option(None, "Simple method: the hash family. Default: axis.")] = None,
    tables: Annotated[int | None, _option("N", f"Simple method: hash tables. Default: {Layout.tables}.")] = None,
    bucket_width: Annotated[
        float | None, _option("SHARE", f"Simple method: as a share of the side. Default: {Layout.width}.")
    ] = None,
    samples: Annotated[float | None, _option("SHARE", "Simple method: fit on this share of the pixels.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Simple method: picks the hashes and the samples.")] = 0,
    force: Force = False,
    files_from: FilesFrom = None,
    null: Null = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Turn images into sketches (.npz).

    Example: lshsk sketch icons/ -o sketches/
    """
    sketcher: Sketcher
    if method is Method.simple:
        _refuse_with(method, tolerance=tolerance, degree=degree)
        chosen: dict[str, Any] = {"family": lsh and lsh.value, "tables": tables, "width": bucket_width, "seed": seed}
        layout = Layout(**{name: value for name, value in chosen.items() if value is not None})
        share = 1.0 if samples is None else samples
        sketcher = partial(summarized_simple_sketch, layout=layout, samples=share, region=region)
    else:
        _refuse_with(method, lsh=lsh, tables=tables, bucket_width=bucket_width, samples=samples)
        check_options(tolerance, degree)
        sketcher = partial(summarized_sketch, tolerance=tolerance, degree=degree, region=region)
    destination = Destination.choose(output, inputs, files_from)
    if destination.file and destination.file.lower().endswith(IMAGE_SUFFIXES):
        raise InputError(f"a sketch is an .npz file; for {destination.file}, use lshsk reconstruct")
    sources = gather(inputs, files_from, null, skip=[destination.folder] if destination.folder else [])
    run = partial(_run, sketcher, jobs, scheduler)
    Outputs(sources, destination, ".npz", force).produce(run, as_json, ["bytes", "curves", "mean_error", "max_error"])


def _refuse_with(method: Method, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            other = Method.simple if method is Method.recursive else Method.recursive
            raise InputError(f"--{name.replace('_', '-')} goes with --method {other}")


def _run(
    sketcher: Sketcher, jobs: int | None, scheduler: str | None, sources: Iterator[Source]
) -> Iterator[Outcome[Source, Product]]:
    if scheduler is None:
        yield from run_batch(sources, partial(_make, sketcher), jobs)
        return
    from lshsk.run.cluster import connect

    with connect(scheduler) as (executor, workers):
        yield from run_batch(sources, partial(_make_from, Path.cwd(), sketcher), workers, executor)


def _make(sketcher: Sketcher, source: Source) -> Product:
    made, summary = sketcher(source)
    details = {name: round(value, 4) if value else value for name, value in summary._asdict().items()}
    return dumps(made), details


def _make_from(folder: Path, sketcher: Sketcher, source: Source) -> Product:
    """A cluster's workers have working folders of their own."""
    return _make(sketcher, source._replace(name=str(folder / source.name)))
