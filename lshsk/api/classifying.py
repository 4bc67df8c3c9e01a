"""Name shapes, train a classifier, discover concepts, and keep the models."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, overload

import numpy as np

from lshsk.api.sources import Input, as_picture, as_sketch, read
from lshsk.classification import model_file
from lshsk.classification.discovery.concepts import Concepts, Discovery, find_concepts
from lshsk.classification.features.detail import SIZE
from lshsk.classification.learning.classifier import Classifier
from lshsk.classification.learning.training import train_classifier
from lshsk.classification.model_file import Model
from lshsk.classification.prediction import Prediction
from lshsk.classification.runner import batches, portraits_of
from lshsk.classification.shapes.naming import Naming, name_shapes
from lshsk.classification.specimen import Specimen
from lshsk.core.sketch.model import Sketch
from lshsk.errors import InputError, LshskError
from lshsk.files.atomic import write_file
from lshsk.files.finding import IMAGE_SUFFIXES, PathLike, find_sources
from lshsk.files.source import Source
from lshsk.notices import notice
from lshsk.run.batch import Outcome, run_batch

Item = TypeVar("Item", bound=Input)
Value = TypeVar("Value")
Watcher = Callable[[Iterable[Outcome[Any, Any]], int], Iterable[tuple[Any, Any]]]
"""Given outcomes and their count, deals with the failures and passes on each success as (item, value)."""

PREDICTION_BATCH = 256


@overload
def classify(image: Input, model: None = None) -> Naming: ...
@overload
def classify(image: Input, model: Model | PathLike) -> Prediction: ...
def classify(image: Input, model: Model | PathLike | None = None) -> Naming | Prediction:
    """With no model, the shape's name and parameters. With one, its label."""
    if model is None:
        return name_shapes(as_sketch(image))
    model = _as_model(model)
    return model.predict(model.encoder.encode(_specimen(image))[None])[0]


def classify_all(images: Iterable[Input], model: Model | PathLike, jobs: int | None = 1) -> list[Prediction]:
    """Several times as fast as `classify` on each. `jobs=None` uses every core."""
    return [prediction for _, prediction in _raise_failures(predict_batch(images, _as_model(model), jobs))]


def predict_batch(images: Iterable[Item], model: Model, jobs: int | None) -> Iterator[Outcome[Item, Prediction]]:
    """Workers encode the images, and the model takes their vectors many at a time."""
    encoded: Iterator[Outcome[Item, Any]] = run_batch(images, partial(_on_specimen, model.encoder.encode), jobs)
    for batch in batches(encoded, PREDICTION_BATCH):
        vectors = [outcome.value for outcome in batch if outcome.error is None]
        predictions = iter(model.predict(np.array(vectors)) if vectors else ())
        yield from (
            replace(outcome, value=next(predictions)) if outcome.error is None else outcome for outcome in batch
        )


def train(
    examples: PathLike | Mapping[str, Iterable[Input]],
    features: Sequence[str] = (),
    jobs: int | None = 1,
    watch: Watcher | None = None,
) -> Classifier:
    """`examples` is a folder with a subfolder for each label, or each label's images.

    `features` are any of silhouette, detail, picture, color and layout; by default the examples decide.
    """
    by_label = examples if isinstance(examples, Mapping) else _examples_in(examples)
    groups = [list(images) for images in by_label.values()]
    classes = np.repeat(np.arange(len(groups)), [len(group) for group in groups]) if groups else np.zeros(0, int)
    run = _Runner([image for group in groups for image in group], jobs, watch or _raise_failures)
    return train_classifier(list(map(str, by_label)), classes, run, features)


def discover(images: Iterable[Input], jobs: int | None = 1) -> Discovery:
    """Group the images into concepts, with no labels and no count given."""
    inputs = list(images)
    encoded = run_batch(inputs, encode_for_discovery, jobs)
    return discover_encoded(inputs, [vector for _, vector in _raise_failures(encoded)], jobs)


def encode_for_discovery(image: Input) -> Any:
    return Concepts.encoder.encode(_specimen(image))


def discover_encoded(images: Sequence[Input], vectors: Sequence[Any], jobs: int | None) -> Discovery:
    draw = partial(portraits_of, run=_Runner(images, jobs, _raise_failures))
    return find_concepts(np.array(vectors, np.float32).reshape(-1, SIZE), draw)


def save_model(model: Model, path: PathLike) -> None:
    write_file(path, model_file.dumps(model))


def load_model(path: PathLike) -> Model:
    try:
        return model_file.loads(Path(path).read_bytes())
    except LshskError as error:
        raise type(error)(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _as_model(model: Model | PathLike) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def _examples_in(folder: PathLike) -> dict[str, list[Source]]:
    try:
        entries = sorted(path for path in Path(folder).iterdir() if not path.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise InputError(f"{os.fspath(folder)}: {error.strerror}") from error
    if loose := sum(path.suffix.lower() in IMAGE_SUFFIXES and path.is_file() for path in entries):
        notice(f"images outside any label's subfolder are left out: {loose}")
    return {path.name: list(find_sources([path])) for path in entries if path.is_dir()}


def _specimen(image: Input) -> Specimen:
    found = read(image)
    return Specimen(found if isinstance(found, Sketch) else as_picture(found))


def _on_specimen(work: Callable[[Specimen], Value], image: Input) -> Value:
    return work(_specimen(image))


def _raise_failures(outcomes: Iterable[Outcome[Any, Value]], total: int = 0) -> Iterator[tuple[Any, Value]]:
    for outcome in outcomes:
        if outcome.error is not None:
            raise InputError(f"{outcome.item}: {outcome.error}" if isinstance(outcome.item, Source) else outcome.error)
        yield outcome.item, outcome.value


@dataclass(frozen=True)
class _Runner:
    inputs: Sequence[Input]
    jobs: int | None
    watch: Watcher

    def __call__(self, numbers: Sequence[int], work: Callable[[Specimen], Value]) -> Iterator[tuple[int, Value]]:
        outcomes = run_batch((self.inputs[number] for number in numbers), partial(_on_specimen, work), self.jobs)
        numbered = (Outcome(o.item, (n, o.value), o.error, o.notices) for o, n in zip(outcomes, numbers, strict=True))
        return (value for _, value in self.watch(numbered, len(numbers)))
