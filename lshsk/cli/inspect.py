"""`lshsk inspect`."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from lshsk.api import inspection
from lshsk.cli.options import AsJson, FilesFrom, Jobs, Null, gather
from lshsk.cli.printing import Printer, cell
from lshsk.core.sketch.describe import sentence
from lshsk.errors import InputError
from lshsk.files.atomic import write_file
from lshsk.files.finding import identity
from lshsk.files.source import Source
from lshsk.files.writers.png import encode_png
from lshsk.run.batch import run_batch


def inspect(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SKETCH|INDEX|MODEL...",
            show_default=False,
            help="Also folders of sketches, or - for standard input. An image is sketched first.",
        ),
    ] = None,
    plot: Annotated[
        str | None,
        typer.Option(
            metavar="OUT.png", help="Draw a sketch's tiles and curves, an index's shapes or a model's labels."
        ),
    ] = None,
    degree: Annotated[
        int, typer.Option(min=0, max=8, metavar="N", help="Of the polynomial recovered from a simple sketch.")
    ] = 3,
    files_from: FilesFrom = None,
    null: Null = False,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Show what a sketch, an index or a model holds.

    Example: lshsk inspect logo.npz --plot tiles.png
    """
    sources = gather(inputs, files_from, null, sketches_only=True)
    if plot is not None:
        sources = iter(_only_source(sources, plot))
    with Printer(as_json, ("input", "property", "value")) as printer:
        for source, record in printer.successes(run_batch(sources, partial(_look, degree, plot), jobs)):
            name = str(source)
            rows = [("" if line and sys.stdout.isatty() else name, *row) for line, row in enumerate(_rows(record))]
            printer.print(source.record() | record, rows)


def _only_source(sources: Iterator[Source], plot: str) -> list[Source]:
    found = list(islice(sources, 2))
    if Path(plot).suffix.lower() != ".png":
        raise InputError(f"{plot} would hold PNG: end its name in .png")
    if len(found) != 1:
        raise InputError("--plot takes one sketch, index or model")
    if Path(plot).exists() and identity(plot) == identity(found[0].name):
        raise InputError(f"{plot} is the input: choose another name for --plot")
    return found


def _look(degree: int, plot: str | None, source: Source) -> inspection.Record:
    subject = inspection.open_subject(source)
    record = inspection.describe(subject, degree=degree)
    if plot is not None:
        write_file(plot, encode_png(inspection.plot(subject)))
    return record


def _rows(record: inspection.Record) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        name = key.replace("_", " ")
        if key == "curves":
            yield from ((curve["type"], sentence(curve)) for curve in value)
        elif key == "confusions":
            yield from (("confusion", "{label} taken for {taken_for}: {times}".format_map(pair)) for pair in value)
        elif key == "size":
            yield name, "x".join(map(str, value))
        elif isinstance(value, dict):
            yield from ((f"{name}: {part}", cell(amount)) for part, amount in value.items())
        elif value is not None:
            yield name, ", ".join(map(cell, value)) if isinstance(value, list) else cell(value)
