"""Training: a pilot sample picks the features and fills the dictionaries, then every example is encoded and fitted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.features.dictionary import Matrix
from lshsk.classification.features.families import FAMILIES, Encoder, observe
from lshsk.classification.learning.calibration import fit_sharpness, guess_sharpness
from lshsk.classification.learning.classifier import Classifier, Confusion
from lshsk.classification.learning.projection import Projection
from lshsk.classification.learning.ridge import Classes, solve
from lshsk.classification.learning.selection import ICONS, Choice, choose, first_guess, worth_trying
from lshsk.classification.runner import Runner, batches, portraits_of, typical
from lshsk.errors import InputError, LimitError

MAX_LABELS = 4_000
GLANCE = 40
PILOT_EACH = 10
PILOT_RANGE = 250, 1_500
PROJECTION_SAMPLE = 6_000
CONFUSIONS = 5

Encoded = Iterator[tuple[int, Matrix]]


def train_classifier(labels: list[str], classes: Classes, run: Runner, features: Sequence[str] = ()) -> Classifier:
    """Input number i is an example of `labels[classes[i]]`. With no `features`, the examples decide."""
    _check(labels, classes, features)
    order = _in_turns(classes)
    pilot = _pilot(order, classes)
    encoder, encoded = _study(pilot, classes, run, tuple(dict.fromkeys(features)))
    rest = order[~np.isin(order, pilot)].tolist()
    projection, numbers, vectors = _project(chain(encoded, run(rest, encoder.encode)))
    classes = classes[numbers]
    counts = _counts(labels, classes, "has no example that can be read")
    solution = solve(vectors, classes)
    is_fair = counts[classes[solution.held_out]] > 1  # Left out, a label's only example cannot be right.
    truths, scores = classes[solution.held_out][is_fair], solution.scores[is_fair]
    pairs = zip(truths.tolist(), scores.argmax(axis=1).tolist(), strict=True)
    mistakes = Counter((truth, guess) for truth, guess in pairs if truth != guess)
    guessed = guess_sharpness(len(labels), by_outline=not encoder.learned.keys().isdisjoint(ICONS))
    return Classifier(
        labels=labels,
        counts=counts.tolist(),
        portraits=portraits_of(numbers[typical(vectors, classes)].tolist(), run),
        accuracy=round(1 - mistakes.total() / len(truths), 4) if len(truths) else None,
        confusions=[Confusion(labels[a], labels[b], times) for (a, b), times in mistakes.most_common(CONFUSIONS)],
        encoder=encoder,
        projection=projection,
        supports=solution.supports,
        weights=solution.weights,
        sharpness=fit_sharpness(scores, truths) if len(truths) else guessed,
    )


def _check(labels: list[str], classes: Classes, features: Sequence[str]) -> None:
    if unknown := [name for name in features if name not in FAMILIES]:
        raise InputError(f"there are no features called {unknown[0]!r}: choose from {', '.join(FAMILIES)}")
    if len(labels) < 2:
        found = f"only the label {labels[0]!r}" if labels else "no labels"
        raise InputError(f"found {found}: training needs two or more, each a subfolder of examples")
    if len(labels) > MAX_LABELS:
        raise LimitError(f"{len(labels):,} labels is past the limit of {MAX_LABELS:,}")
    _counts(labels, classes, "has no images")


def _counts(labels: list[str], classes: Classes, if_none: str) -> NDArray[np.intp]:
    counts = np.bincount(classes, minlength=len(labels))
    if not counts.all():
        raise InputError(f"the label {labels[counts.argmin()]!r} {if_none}")
    return counts


def _in_turns(classes: Classes) -> NDArray[np.intp]:
    """The examples shuffled, with the labels taking turns: any first part of this order is a fair sample."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    grouped = shuffled[np.argsort(classes[shuffled], kind="stable")]
    turns = np.arange(len(classes)) - np.searchsorted(classes[grouped], classes[grouped])
    return grouped[np.argsort(turns, kind="stable")]


def _pilot(order: NDArray[np.intp], classes: Classes) -> list[int]:
    """Of very many labels it takes only some, so that each still has a few examples to compare."""
    labels = int(classes.max()) + 1
    size = int(np.clip(PILOT_EACH * labels, *PILOT_RANGE))
    taken = order if len(order) <= size else order[classes[order] < size // 3]
    return list(taken[:size].tolist())


def _study(pilot: list[int], classes: Classes, run: Runner, features: Choice) -> tuple[Encoder, Encoded]:
    """The encoder that suits the pilot, and the pilot in that encoding."""
    start, readable = (features, pilot) if features else _glance(pilot, run)
    names = features or worth_trying(start)
    seen = dict(run(readable, partial(observe, names=names)))
    if not seen:
        raise InputError("none of the examples can be read")
    learned, vectors = {}, {}
    for name in names:
        observations = [each[name] for each in seen.values()]
        learned[name] = FAMILIES[name].learn(observations)
        vectors[name] = np.array([FAMILIES[name].encode(each, learned[name]) for each in observations])
    chosen = features or choose(vectors, classes[list(seen)], start)
    rows = np.hstack([vectors[name] for name in chosen])
    return Encoder({name: learned[name] for name in chosen}), zip(seen, rows, strict=True)


def _glance(pilot: list[int], run: Runner) -> tuple[Choice, list[int]]:
    """The commonest first guess among the first few examples, and the pilot less any of them that failed."""
    guesses = dict(run(pilot[:GLANCE], first_guess))
    return mode(guesses.values()) if guesses else ICONS, [*guesses, *pilot[GLANCE:]]


def _project(encoded: Encoded) -> tuple[Projection, NDArray[np.intp], Matrix]:
    """The projection, the examples' numbers and their short vectors. Only a sample is ever held at full length."""
    numbers, sample = _stacked(list(islice(encoded, PROJECTION_SAMPLE)))
    projection = Projection.fit(sample)
    parts = chain([(numbers, sample)], map(_stacked, batches(encoded, 500)))
    all_numbers, vectors = zip(*((numbers, projection.apply(rows)) for numbers, rows in parts), strict=True)
    return projection, np.concatenate(all_numbers), np.concatenate(vectors)


def _stacked(encoded: list[tuple[int, Matrix]]) -> tuple[NDArray[np.intp], Matrix]:
    return np.array([number for number, _ in encoded]), np.array([row for _, row in encoded])
