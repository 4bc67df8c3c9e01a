"""`lshsk detect`."""

import io
import os
from collections.abc import Iterable
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from lshsk import STANDARD_STREAM, Box, Detection, Detector, Example, InputError, Source, run_batch
from lshsk.cli import options
from lshsk.cli.options import AsJson, Dpi, Exact, FilesFrom, Force, Inputs, Jobs, Null, Pages, SameColor, Scale, Upright
from lshsk.cli.outputs import Destination, Outputs
from lshsk.cli.printing import NO_HIT, Printer, placement_record

COLUMNS = ("input", "page", "label", "score", "box", "scale", "angle", "mirrored")
COUNT_COLUMNS = ("input", "page", "label", "count")


class NamedBox(NamedTuple):
    box: Box
    name: str


def _parse_example(text: str) -> NamedBox:
    parts = text.split(",", 4)
    return NamedBox(options.parse_region(",".join(parts[:4])), "".join(parts[4:]).strip())


def detect(
    inputs: Inputs = None,
    marks: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="What to look for: an image, a folder or an index.")
    ] = None,
    examples: Annotated[
        list[NamedBox] | None,
        typer.Option("--example", parser=_parse_example, metavar="X,Y,W,H[,NAME]", help="A mark on the first input."),
    ] = None,
    count: Annotated[bool, typer.Option("--count", help="Print how many there are of each label.")] = False,
    draw: Annotated[
        str | None,
        typer.Option(metavar="OUT", help="Also write each input with its marks outlined: a PNG or a folder."),
    ] = None,
    force: Force = False,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="S", help="Default: only sure marks.")
    ] = None,
    exact: Exact = False,
    upright: Upright = False,
    same_color: SameColor = False,
    scale: Scale = None,
    dpi: Dpi = None,
    pages: Pages = None,
    files_from: FilesFrom = None,
    null: Null = False,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Find and count a legend's symbols on drawings, or a library's icons on screens.

    Example: lshsk detect plan.pdf --marks legend/ --count --draw marked/
    """
    if not marks and not examples:
        raise InputError("say what to look for: give --marks PATH, or --example X,Y,W,H")
    destination = None if draw is None else _destination(draw, inputs, files_from)
    skip = [*(marks or ()), *([draw] if draw else ())]
    sources = options.gather(inputs, files_from, null, skip, dpi=dpi, pages=pages)
    first = list(islice(sources, 1))
    sources = chain(first, sources)
    if not first:
        return
    boxed = [Example(first[0], box, name or f"example{i}") for i, (box, name) in enumerate(examples or (), 1)]
    detector = Detector(
        *(marks or ()),
        *boxed,
        min_score=min_score,
        exact=exact,
        upright=upright,
        same_color=same_color,
        scale=scale,
        dpi=dpi,
        jobs=jobs,
    )
    listed: Iterable[Source] = sources if destination is None else list(sources)
    outputs = None if destination is None else Outputs(listed, destination, ".png", force, "--draw", detector.paths)
    found = False
    with Printer(as_json, COUNT_COLUMNS if count else COLUMNS, piped=4 if count else 5) as printer:
        for source, (detections, png) in printer.successes(
            run_batch(listed, partial(_find, detector, bool(outputs)), jobs)
        ):
            found |= bool(detections)
            record = source.record() | (
                {"counts": detector.count(detections)} if count else {"marks": list(map(_record, detections))}
            )
            try:
                record |= {"output": outputs.write(source, png)} if outputs else {}
            except InputError as error:
                printer.fail(source, error)
            else:
                printer.print(record, _rows(source, record))
    if not found:
        raise typer.Exit(NO_HIT)


def _destination(draw: str, inputs: list[str] | None, files_from: str | None) -> Destination:
    if draw in ("", STANDARD_STREAM):
        raise InputError("--draw takes a .png file or a folder")
    suffix = Path(draw).suffix.lower()
    if not suffix or Path(draw).is_dir():
        return Destination.choose(draw.removesuffix(os.sep) + os.sep, inputs, files_from)
    destination = Destination.choose(draw, inputs, files_from)
    if destination.file and suffix != ".png":
        raise InputError(f"{draw}: --draw writes PNG, so name a .png file or a folder")
    return destination


def _find(detector: Detector, is_drawn: bool, source: Source) -> tuple[list[Detection], bytes]:
    detections, png = detector.detect(source), io.BytesIO()
    if is_drawn:
        detector.draw(source, detections).save(png, "PNG", compress_level=1)
    return detections, png.getvalue()


def _record(detection: Detection) -> dict[str, Any]:
    return {"path": detection.path, "label": detection.label, **placement_record(detection)}


def _rows(source: Source, record: dict[str, Any]) -> list[tuple[object, ...]]:
    if "counts" in record:
        return [(source.name, source.page, *pair) for pair in record["counts"].items()]
    return [(source.name, source.page, *(mark[name] for name in COLUMNS[2:])) for mark in record["marks"]]
