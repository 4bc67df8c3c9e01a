"""Training: a pilot sample picks the features and fills the dictionaries, then every example is encoded and fitted."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.features import drawing
from lshsk.classification.features.dictionary import Matrix
from lshsk.classification.features.families import FAMILIES, Encoder, observe
from lshsk.classification.learning.calibration import fit_sharpness
from lshsk.classification.learning.classifier import Classifier, Confusion
from lshsk.classification.learning.familiarity import Familiarity
from lshsk.classification.learning.neighbors import Neighbors, neighbors_in, vote_for
from lshsk.classification.learning.projection import Projection, Short
from lshsk.classification.learning.ridge import Classes, solve
from lshsk.classification.learning.selection import (
    PILOT_RANGE,
    Choice,
    choose,
    first_guess,
    has_twins,
    plan,
    worth_trying,
)
from lshsk.classification.runner import Runner, batches, portraits_of, typical
from lshsk.errors import InputError, LimitError

MAX_LABELS = 4_000
GLANCE = 40
PILOT_EACH = 10
PROJECTION_SAMPLE = 3_000
MAX_TRIALS = 1_000
"""So many examples are enough to tell known inputs from strangers by."""
CONFUSIONS = 5
GUESS_WEIGHT = 0.7
"""Near copies are never mistaken, and so tell little of the sharpness. Then its first guess keeps this weight."""

Encoded = Iterator[tuple[int, Matrix]]


def train_classifier(labels: list[str], classes: Classes, run: Runner, features: Sequence[str] = ()) -> Classifier:
    """Input number i is an example of `labels[classes[i]]`. With no `features`, the examples decide."""
    _check(labels, classes, features)
    order = _in_turns(classes)
    encoder, pilot, encoded = _study(order, classes, run, tuple(dict.fromkeys(features)))
    rest = order[~np.isin(order, pilot)].tolist()
    projection, numbers, short = _project(chain(encoded, run(rest, encoder.encode)))
    counts = _counts(labels, classes[numbers], "has no example that can be read")
    # The supports are the first examples, and must hold every label even if some could not be read.
    fair = np.argsort(_turns(classes[numbers]) > 0, kind="stable")
    numbers, short, classes = numbers[fair], short.take(fair), classes[numbers[fair]]
    solution = solve(short.rows, classes)
    supports = np.argsort(classes[: len(solution.weights)], kind="stable")
    support_counts = np.bincount(classes[supports]).tolist()
    model = Classifier(
        labels=labels,
        counts=counts.tolist(),
        portraits=portraits_of(numbers[typical(short.rows, classes)].tolist(), run),
        accuracy=None,
        confusions=[],
        encoder=encoder,
        projection=projection,
        supports=short.take(supports),
        weights=solution.weights[supports],
        sharpness=fmean(FAMILIES[name].sharpness for name in encoder.learned) * math.sqrt(len(labels)),
        support_counts=support_counts,
        vote=vote_for(float(np.median(counts))),
    )
    trials = solution.held_out[: None if model.vote else MAX_TRIALS]
    products = short.rows[trials] @ model.supports.rows.T
    products[trials[:, None] == supports] = -1  # No short vectors have a lesser product, so each is left out.
    neighbors = neighbors_in(products, support_counts)
    scores = solution.scores.copy()
    scores[: len(trials)] += model.vote * neighbors.products
    familiarity = _familiarity(model, short.take(trials), neighbors, classes[trials], scores[: len(trials)])
    return _assessed(replace(model, familiarity=familiarity), scores, classes[solution.held_out])


def _assessed(model: Classifier, scores: Matrix, truths: Classes) -> Classifier:
    """With what the left-out examples' scores show of it. Left out, a label's only example cannot be right."""
    is_fair = np.take(model.counts, truths) > 1
    if not is_fair.any():
        return model
    scores, truths = scores[is_fair], truths[is_fair]
    pairs = zip(truths.tolist(), scores.argmax(axis=1).tolist(), strict=True)
    mistakes = Counter((model.labels[truth], model.labels[guess]) for truth, guess in pairs if truth != guess)
    doubt = GUESS_WEIGHT / (1 + mistakes.total())
    return replace(
        model,
        accuracy=round(1 - mistakes.total() / len(truths), 4),
        confusions=[Confusion(*pair, times) for pair, times in mistakes.most_common(CONFUSIONS)],
        sharpness=fit_sharpness(scores, truths) ** (1 - doubt) * model.sharpness**doubt,
    )


def _familiarity(
    model: Classifier, trials: Short, neighbors: Neighbors, truths: Classes, scores: Matrix
) -> Familiarity:
    known, strange = (model.standings_of(trials, each) for each in (neighbors, neighbors.without(truths)))
    is_fair = np.take(model.counts, truths) > 1
    return Familiarity.fit(known[is_fair], (scores.argmax(axis=1) == truths)[is_fair], strange, model.counts)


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
    return shuffled[np.lexsort((classes[shuffled], _turns(classes[shuffled])))]


def _turns(classes: Classes) -> NDArray[np.intp]:
    """For each example, how many of its label come before it."""
    grouped = np.argsort(classes, kind="stable")
    return np.asarray(
        (np.arange(len(classes)) - np.searchsorted(classes[grouped], classes[grouped]))[grouped.argsort()]
    )


def _pilot(order: NDArray[np.intp], classes: Classes, names: Choice) -> list[int]:
    """Of very many labels it takes only some, so that each still has a few examples to compare."""
    if "drawing" in names:
        return list(order[: drawing.MAX_EXAMPLES].tolist())
    labels = int(classes.max()) + 1
    size = int(np.clip(PILOT_EACH * labels, *PILOT_RANGE))
    taken = order if len(order) <= size else order[classes[order] < size // 3]
    return list(taken[:size].tolist())


def _study(
    order: NDArray[np.intp], classes: Classes, run: Runner, features: Choice
) -> tuple[Encoder, list[int], Encoded]:
    """The encoder that suits a pilot sample, the inputs that were read to find it, and the pilot in that encoding."""
    glanced = [] if features else order[:GLANCE].tolist()
    guesses = dict(run(glanced, first_guess)) if glanced else {}
    labels = int(classes.max()) + 1
    start = features or plan(guesses.values(), labels, len(classes))
    pilot = _pilot(order, classes, start)
    readable = [*guesses, *(number for number in pilot if number not in glanced)]
    tried = features or worth_trying(start, labels)
    # With one example a label no mistake can show, so other families are needed only if some labels are twins.
    for names in [start, tried] if len(classes) == labels and not features else [tried]:
        seen = dict(run(readable, partial(observe, names=names)))
        if not seen:
            raise InputError("none of the examples can be read")
        readable, learned, vectors = list(seen), {}, {}
        for name in names:
            learned[name], vectors[name] = FAMILIES[name].study(
                [each[name] for each in seen.values()], classes[readable]
            )
        if names == tried or not has_twins(vectors, classes[readable]):
            break
    chosen = features or (choose(vectors, classes[readable], start) if names == tried else start)
    encoder = Encoder({name: learned[name] for name in chosen})
    return encoder, glanced + pilot, zip(seen, encoder.join(vectors), strict=True)


def _project(encoded: Encoded) -> tuple[Projection, NDArray[np.intp], Short]:
    """The projection, the examples' numbers and their short vectors. Only a sample is ever held at full length."""
    numbers, sample = _stacked(list(islice(encoded, PROJECTION_SAMPLE)))
    projection = Projection.fit(sample)
    parts = chain([(numbers, sample)], map(_stacked, batches(encoded, 500)))
    columns = zip(*((numbers, *projection.apply(rows)) for numbers, rows in parts), strict=True)
    all_numbers, rows, scales = map(np.concatenate, columns)
    return projection, all_numbers, Short(rows, scales)


def _stacked(encoded: list[tuple[int, Matrix]]) -> tuple[NDArray[np.intp], Matrix]:
    return np.array([number for number, _ in encoded]), np.array([row for _, row in encoded])
