"""`lshsk classify`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import lshsk
from lshsk import Classifier, Concepts, InputError, LshskError, Outcome, Prediction, Source, Watcher, run_batch
from lshsk.cli.options import AsJson, Dpi, FilesFrom, Inputs, Jobs, Null, Pages, gather
from lshsk.cli.printing import Printer, cell

COLUMNS = ("input", "label", "confidence")


def classify(
    inputs: Inputs = None,
    model: Annotated[
        Path | None, typer.Option(metavar="MODEL.npz", help="The model to use; with --train or --discover, to write.")
    ] = None,
    train: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Learn from this folder, which has a subfolder for each label."),
    ] = None,
    features: Annotated[
        str | None,
        typer.Option(
            metavar="NAME,...", help="Any of drawing, silhouette, detail, picture, color, layout. Default: what suits."
        ),
    ] = None,
    discover: Annotated[bool, typer.Option("--discover", help="Group the inputs into concepts, unlabeled.")] = False,
    force: Annotated[bool, typer.Option("--force", "-f", help="Let --model replace a file of another kind.")] = False,
    dpi: Dpi = None,
    pages: Pages = None,
    files_from: FilesFrom = None,
    null: Null = False,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Name and measure shapes, learn labels from a folder, or discover concepts.

    With no model, the labels are circle, ellipse, parabola, hyperbola, halfplane, triangle, rectangle, quadrilateral,
    polygon and other.

    Example: lshsk classify --train examples/ --model m.npz && lshsk classify new/ --model m.npz
    """
    if train and (inputs or files_from or discover):
        raise InputError("--train takes no other inputs: train first, then classify with the --model")
    if features and not train:
        raise InputError("--features goes with --train")
    if model and (train or discover) and not force:
        _protect(model, Classifier if train else Concepts)
    if train:
        if not model:
            raise InputError("--train needs --model MODEL.npz, the file to write")
        names = (features or "").replace(",", " ").split()
        _train(partial(lshsk.train, train, names, jobs, dpi=dpi, pages=pages), model, as_json)
        return
    sources = gather(inputs, files_from, null, dpi=dpi, pages=pages)
    if discover:
        _discover(sources, model, jobs, as_json)
    elif model:
        predictions = lshsk.classify_each(sources, lshsk.load_model(model), jobs)
        with Printer(as_json, COLUMNS) as printer:
            _print_predictions(predictions, printer)
    else:
        _name(sources, jobs, as_json)


def _protect(path: Path, kind: type) -> None:
    """--model also names a file to read, so a slip must not cost a trained model, a sketch or an image."""
    if path.is_dir():
        raise InputError(f"{path} is a folder: --model names the file to write")
    try:
        is_free = not path.is_file() or not path.stat().st_size or isinstance(lshsk.load_model(path), kind)
    except LshskError:
        is_free = False
    if not is_free:
        raise InputError(f"{path} exists and is not a model of this kind: choose another name, or add --force")


def _name(sources: Iterable[Source], jobs: int | None, as_json: bool) -> None:
    with Printer(as_json, (*COLUMNS, "parameters"), piped=len(COLUMNS)) as printer:
        for source, naming in printer.successes(run_batch(sources, _naming_record, jobs)):
            rows = [(str(source.name), naming["label"], naming["confidence"], _in_words(naming))]
            printer.print({**source.record(), **naming}, rows)


def _naming_record(source: Source) -> dict[str, Any]:
    return asdict(lshsk.classify(source))


def _in_words(naming: dict[str, Any]) -> str:
    if len(naming["shapes"]) > 1:
        return "; ".join(f"{shape['label']} in {cell(shape['box'])}" for shape in naming["shapes"])
    return "  ".join(f"{key} {cell(value)}" for key, value in naming["parameters"].items())


def _print_predictions(outcomes: Iterable[Outcome[Source, Prediction]], printer: Printer) -> None:
    for source, prediction in printer.successes(outcomes):
        label, confidence, candidates = prediction
        record = {**source.record(), "label": label, "confidence": confidence, "parameters": {}}
        printer.print({**record, "candidates": [candidate._asdict() for candidate in candidates]})


def _train(learn: Callable[[Watcher], Classifier], path: Path, as_json: bool) -> None:
    with Printer(as_json, ("model", "examples", "accuracy", "features")) as printer:
        classifier = learn(printer)
        lshsk.save_model(classifier, path)
        printer.print({"model": str(path), **classifier.summary()})
        for line in [] if as_json else _remarks(classifier):
            printer.say(line)


def _remarks(classifier: Classifier) -> Iterator[str]:
    if classifier.accuracy is None:
        yield "with one example a label there is nothing to cross-validate, and confidences are rough"
        return
    yield f"cross-validated accuracy {classifier.accuracy:.1%} on {len(classifier.labels)} labels"
    yield from (f"{times} of {label} taken for {other}" for label, other, times in classifier.confusions)


class _Postponed(Watcher):
    """Shows progress now, and keeps the outcomes so that failures are printed in their turn."""

    def __init__(self, printer: Printer) -> None:
        self.printer = printer
        self.outcomes: list[Outcome[Source, Any]] = []

    def see(self, outcome: Outcome[Source, Any]) -> None:
        self.outcomes.append(outcome)

    def progress(self, done: int, total: int | None) -> None:
        self.printer.progress(done, total)


def _discover(sources: Iterable[Source], path: Path | None, jobs: int | None, as_json: bool) -> None:
    with Printer(as_json, COLUMNS) as printer:
        seen = _Postponed(printer)
        found = lshsk.discover(sources, jobs, seen)
        if path and not all(outcome.error for outcome in seen.outcomes):
            lshsk.save_model(found.concepts, path)
        pairs = zip(seen.outcomes, found.predictions, strict=True)
        _print_predictions((replace(outcome, value=prediction) for outcome, prediction in pairs), printer)
