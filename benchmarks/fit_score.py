"""Fit the verifier's score on labelled pairs, and write its weights into the package. It takes 35 minutes of CPU time.

    OMP_NUM_THREADS=1 python benchmarks/fit_score.py

The pairs are the candidates that search itself finds for the queries of `search_corpus.py`. They depend on the tracer
and on `fit_saliency.py`, not on an earlier score. All is seeded, so the same code gives the same weights again.
The shipped ones are those of the commit that last changed them. Each fit moves a few doubtful pairs across 0.5, so
run the tests, `search_icons.py` and `search_plans.py` before keeping a new one.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, islice, product
from typing import NamedTuple

import monotone
import numpy as np
import search_corpus
import span_fit
from numpy.lib.recfunctions import structured_to_unstructured
from search_corpus import are_twins
from search_pairs import Sighting

from lshsk.api.sources import as_picture
from lshsk.core.arrays import Lists, join
from lshsk.search.describe.pictures import outlines_in
from lshsk.search.describe.tokens import probes_of
from lshsk.search.describe.variants import variants_of, why_unsearchable
from lshsk.search.library import Outlines
from lshsk.search.memory import MemoryLibrary
from lshsk.search.records import GLANCE
from lshsk.search.retrieve.candidates import candidates_for
from lshsk.search.verify.judge import MIN_PROMISE, Batch
from lshsk.search.verify.score import GLANCE_WEIGHTS, TERMS, WEIGHTS, inputs_of
from lshsk.search.verify.span_network import Pairs
from lshsk.search.verify.verifier import Verifier

LIBRARIES, QUERIES, FITS = 14, 3000, 3
MEMBER = "a member"
"""A library's own image, as a query: one artist's look-alikes are the hardest wrong pairs."""
PAGE = "a page"
"""A library's screen or sheet, as a query: each mark is a small share of it. It is sought among the single marks."""
VARIANTS, FINALISTS = 4, 12
RISING, FALLING = {"part", "whole", "tight", "votes", "lead"}, {"stretch"}
"""Of a glance's terms. The others are free."""
MIN_REDRAWN = 0.55
"""Two drawings of one name are different marks if a smaller share of the part matches."""
CLUTTERED, MIN_CLUTTERED = ["covered", "on_a_card", "on_a_photograph", MEMBER, PAGE], 0.5
"""In clutter a mark may be at its place, but turned wrongly. It then matches less than this share, and is left out."""
MISSES = {"covered": 4, "in_its_own_pen": 3, "in_other_inks": 3, "blemished": 2, "on_a_badge": 1.6, "redrawn": 1.6}
MISSES |= dict.fromkeys(["copied", "scanned", "compressed", "recolored", "stretched", "small"], 2)
MISSES |= {f"by another artist, {edit.__name__}": 1.6 for edit in search_corpus.REDRAWN_EDITS}
ALARMS = {"as_held": 4, "covered": 2, "copied": 2, "turned": 2, "recolored": 2, MEMBER: 2}
"""Costs, by edit. People mind most a copy that is missed, and a clean look-alike that is taken for one."""


class Query(NamedTuple):
    edit: str
    outlines: Outlines
    sightings: list[Sighting]
    own: int = -1
    """The library's number for it, if it is one of the library's images. It is then sought among the others."""


def label_of(candidate, asked: list[Sighting], held: list[Sighting]) -> float:
    """1 if it lays a mark on the same mark, 0 if it is not at one, and NaN if it is in a wrong pose, or on a twin."""
    ((xx, xy, x), (yx, yy, y), _), (left, top, right, bottom) = candidate["transform"]["m"], candidate["box"].item()
    label = 0.0
    for ours, theirs in product(asked, held):
        is_there = len(held) == 1 or abs(complex(left + right, top + bottom) / 2 - theirs.center) < theirs.size / 2
        if is_there and ours.mark.name == theirs.mark.name:
            u, v = theirs.center.real, theirs.center.imag
            gap = abs(complex(xx * u + xy * v + x, yx * u + yy * v + y) - ours.center) / ours.size
            growth = abs(np.log(abs(xx * yy - xy * yx) ** 0.5 * theirs.size / ours.size))
            # Another artist leaves other margins, and may add a badge, but keeps a mark upright.
            is_upright = min(xx, yy) > 4 * max(abs(xy), abs(yx))
            slack = 1 if ours.mark == theirs.mark else 2.3 * is_upright
            label = 1.0 if gap < 0.15 * slack and growth < 0.35 * slack else np.nan
        elif is_there and are_twins(ours.mark, theirs.mark):
            label = np.nan
    return label


def is_contained(evidence):
    """Packs repeat a drawing within larger icons. Those pairs are not wrong."""
    part, whole = evidence["part"], evidence["whole"]
    is_all = (part["inside"] > 0.95) & ((evidence["asked"] > 0) | (whole["inside"] > 0.9))
    return is_all & (np.minimum(part["close"], whole["close"]) > 0.96) & (evidence["stretch"] < 0.05)


def glanced(library, held, query: Query):
    """The candidates, roughly aligned, with their glances and labels: of each variant, until every mark is found."""
    verifier, due = Verifier(query.outlines), len(query.sightings)
    is_sought = np.array([i != query.own and min(due, len(marks)) == 1 for i, marks in enumerate(held)])
    for variant in islice(variants_of(query.outlines), VARIANTS * due):
        found = candidates_for(library, variant, probes_of(variant))
        found = found.compress(is_sought[found["image"]])
        candidates, sampler, _ = Batch.of(library, found)
        glances = verifier.align(sampler, candidates, variant, found["votes"].max(initial=0))
        candidates["image"], is_laid = found["image"], candidates["share"] > 0
        labels = np.array([label_of(one, query.sightings, held[one["image"]]) for one in candidates[is_laid]])
        yield candidates[is_laid], glances[is_laid], labels
        if 1 in labels and not (due := due - 1):
            return


def measured(library, held, query: Query, candidates):
    """The evidence, the spans and the label of each. Of several at one place, only the one that fits best."""
    verifier, best = Verifier(query.outlines), {}
    candidates, sampler, images = Batch.of(library, candidates)
    first = verifier.measure(sampler, candidates)
    plainer = verifier.plainer(sampler, candidates.compress(first[0]["part"]["close"] > 0.6))
    evidence, spans = map(join, zip(first, verifier.measure(sampler, plainer), strict=True))
    spans = Lists.of(spans, evidence["part"]["spans"] + evidence["whole"]["spans"]).split()
    fits = evidence["part"]["close"] * evidence["part"]["inside"] - 0.02 * (evidence["turn"] + evidence["mirrored"])
    is_alike = (evidence["part"]["loose"] > MIN_REDRAWN) | ("another artist" not in query.edit)
    contained, name = is_contained(evidence), query.sightings[0].mark.name.split(" altered")[0]
    for i, candidate in enumerate(join([candidates, plainer])):
        image, (left, top, right, bottom) = images[candidate["image"]], candidate["box"].item()
        label = label_of(candidate, query.sightings, held[image])
        is_excused = contained[i] and held[image][0].mark.name.split(" altered")[0] != name
        if evidence["coarseness"][i] and ((label == 1 and is_alike[i]) or (label == 0 and not is_excused)):
            place = min(held[image], key=lambda one: abs(one.center - complex(left + right, top + bottom) / 2))
            if (key := (image, place.center, label)) not in best or fits[i] > fits[best[key]]:
                best[key] = i
    return [(evidence[i], spans[i].copy(), label) for (*_, label), i in best.items()]


def rough_pairs(rough, rng):
    """The glances, their labels and how many each stands for. Most wrong ones are hopeless, and a few do for all."""
    glances, labels = (join([one[column] for one in rough]) for column in (2, 3))
    chances = np.where(labels == 0, np.where(glances["part"] > 0.7, 0.15, 0.03), labels == 1)
    kept = rng.random(len(labels)) < chances
    return structured_to_unstructured(glances[kept]), labels[kept], 1 / chances[kept]


def fitted_chooser(glances, labels, weights, units=32):
    """The network that picks finalists."""
    signs = [(name in RISING) - (name in FALLING) for name in GLANCE.names]
    return monotone.fit(glances, labels, signs, weights, units, decay=2e-6, steps=20 * units)


def fine_pairs(library, held, rough, chooser, rng):
    """The evidence, spans, label, edit and weight of each. Here too, a few hopeless pairs stand for all."""
    for query, candidates, glances, labels in (one for one in rough if len(one[1])):
        logits = chooser.logits(structured_to_unstructured(glances))
        logits[np.flatnonzero(labels == 1)[:1]] += 3
        count = np.clip(np.count_nonzero(logits > np.log(MIN_PROMISE)), 2, FINALISTS)
        chosen = np.union1d(np.argsort(-logits)[:count], rng.integers(len(logits), size=1))
        for evidence, spans, label in measured(library, held, query, candidates.take(chosen)):
            weight = 4 if not label and evidence["part"]["loose"] * evidence["part"]["inside"] < 0.6 else 1
            if rng.random() < 1 / weight:
                yield evidence, spans, label, query.edit, weight


def has_icons(sightings: list[Sighting]) -> bool:
    return len(sightings) > 1 and sightings[0].mark.kind != "symbol"


def labelled_pairs(seed: int, count: int = QUERIES):
    """The rough pairs and the fine pairs of one library, each as columns. Spans are kept in half the bytes."""
    images, queries = search_corpus.corpus(seed, count)
    outlines, held = zip(*((outlines_in(as_picture(image)), held) for image, held in images), strict=True)
    library, rough, rng = MemoryLibrary(outlines), [], np.random.default_rng(seed)
    edited = (Query(edit, outlines_in(as_picture(image)), asked) for edit, (image, asked) in queries)
    members = [Query(MEMBER, outlines[i], held[i], i) for i in range(len(held)) if len(held[i]) == 1][: count // 2]
    pages = [Query(PAGE, outlines[i], on_it, i) for i, on_it in enumerate(held) if has_icons(on_it)]
    for query in chain(edited, members, pages):
        if not why_unsearchable(query.outlines):
            rough.append((query, *map(join, zip(*glanced(library, held, query), strict=True))))
    glances = rough_pairs(rough, rng)
    evidence, spans, *more = zip(*fine_pairs(library, held, rough, fitted_chooser(*glances, 12), rng), strict=True)
    terms, spans, counts = inputs_of(np.array(evidence), join(spans))
    return glances, (terms, spans.astype(np.float16), counts, *map(np.array, more))


def without_wrong_turns(terms, spans, counts, labels, edits, weights):
    close, inside = (1 - terms[:, TERMS.index(f"part.{name}")] ** 2 for name in ("close", "inside"))
    kept, counts = (labels == 0) | (close * inside >= MIN_CLUTTERED) | ~np.isin(edits, CLUTTERED), counts.reshape(-1, 2)
    spans = spans[kept.repeat(counts.sum(axis=1))]
    return terms[kept], spans, counts[kept].ravel(), labels[kept], edits[kept], weights[kept]


def fitted(terms, spans, counts, labels, edits, weights, **settings):
    terms[:, (zoom := TERMS.index("zoom"))] = 0  # Size says nothing of whether a mark is the same.
    network = span_fit.fit(Pairs(terms, spans, counts), labels, weights * costs_of(edits, labels), **settings)
    network.context[zoom] = network.third[zoom - len(TERMS) - 1] = 0
    return network


def costs_of(edits, labels):
    misses = [MISSES.get(edit, 1) for edit in edits]
    return np.where(labels == 1, misses, [ALARMS.get(edit, 1) for edit in edits])


def main() -> None:
    with ProcessPoolExecutor(min(os.cpu_count(), 4)) as workers:
        rough, fine = zip(*workers.map(labelled_pairs, range(LIBRARIES)), strict=True)
    fitted_chooser(*map(np.concatenate, zip(*rough, strict=True))).save(GLANCE_WEIGHTS)
    columns = without_wrong_turns(*map(np.concatenate, zip(*fine, strict=True)))
    span_fit.mean_of([fitted(*columns, seed=seed) for seed in range(FITS)]).save(WEIGHTS)


if __name__ == "__main__":
    main()
