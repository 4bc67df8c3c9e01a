"""Misses, false alarms and calibration of search, on icons that its score was not fitted on.

    python benchmarks/search_icons.py [IMAGES]

The library has 1,000 of the Material Design Icons (Pictogrammers, Apache-2.0), one from each family of names and plain
ones too. Icons of Tabler and Phosphor (both MIT) fill it up to IMAGES.
"""

import random
import sys
from functools import partial
from itertools import pairwise

import numpy as np
import search_pairs as pairs
from icon_packs import families, icons_of
from photographs import held_out
from search_corpus import altered

from lshsk.api.sources import as_picture
from lshsk.search.describe.pictures import outlines_in
from lshsk.search.memory import MemoryLibrary
from lshsk.search.query import SURE, Request, search

PACK, FILLERS = "mdi@1.2.3", ("tabler@1.2.23", "ph@1.2.2")
HELD, QUERIES, ABSENT = 1000, 200, 300
SIDES = 256, 160, 110, 64, 40, 24
THRESHOLDS = 0.2, SURE, 0.9
EDITS = {
    "scaled, turned or mirrored": pairs.turned,
    "JPEG": pairs.compressed,
    "16 to 48 px": pairs.small,
    "cropped": pairs.cut,
    "covered": pairs.covered,
    "redrawn": pairs.redrawn,
    "on a badge": pairs.on_a_badge,
    "with a name": pairs.with_its_name,
    "stretched": pairs.stretched,
    "in a photograph": partial(pairs.on_a_photograph, ground=held_out),
}


def outline_of(drawing):
    return outlines_in(as_picture(drawing.image))


def plain(mark, side=256):
    return outline_of(pairs.alone(mark, pairs.inked(mark), side))


def coarsened(marks, rng):
    """The scores of marks that have one stroke more or less than the one indexed: a column for each of SIDES."""
    for mark in marks:
        library, other = MemoryLibrary([plain(mark)]), altered(mark, rng)
        answers = (search(library, plain(other, side), Request(1, 0)) for side in SIDES)
        yield [max((hit.score for hit in answer.hits), default=0) for answer in answers]


def main() -> None:
    images, rng, icons = int(sys.argv[1]) if sys.argv[1:] else HELD, random.Random(7), icons_of(PACK)
    marks = [pairs.Mark(name, icons[name], "solid") for name, *_ in rng.sample(families(icons), HELD + ABSENT)]
    fillers = [pairs.Mark(*icon, "solid") for pack in FILLERS * (images > HELD) for icon in icons_of(pack).items()]
    fillers = random.Random(0).sample(fillers, images - HELD)
    library = MemoryLibrary([*map(plain, marks[:HELD]), *(plain(mark, 128) for mark in fillers)])
    firsts = []

    def first_score(query, source=None):
        """Of the source, if it is first or tied with a twin; with no source, of the first hit."""
        hits = search(library, query, Request(3, min(THRESHOLDS))).hits
        right = [hit.score for hit in hits if hit.path == str(source) and hit.score > hits[0].score - 0.01]
        firsts.extend((hit.score, bool(right)) for hit in hits[:1])
        return max(right if source is not None else [hit.score for hit in hits], default=0)

    print(f"{'least score':<36}", *(f"{threshold:8}" for threshold in THRESHOLDS))
    for name, edit in EDITS.items():
        drawn = ((i, edit(marks[i], pairs.inked(marks[i]), rng)) for i in rng.sample(range(HELD), QUERIES))
        scores = np.array([first_score(outline_of(drawing), i) for i, drawing in drawn])
        print(f"{'missed: ' + name:<36}", *(f"{np.mean(scores < least):8.1%}" for least in THRESHOLDS), flush=True)
    scores = np.array([first_score(plain(mark)) for mark in marks[HELD:]])
    print(f"{'false alarms':<36}", *(f"{np.mean(scores >= least):8.1%}" for least in THRESHOLDS))
    shares = (np.array(list(coarsened(marks[:100], rng))) >= SURE).mean(axis=0)
    print(
        "sure though a stroke differs:",
        *(f"{share:.0%} at {side} px" for share, side in zip(shares, SIDES, strict=True)),
    )
    for low, high in pairwise([*THRESHOLDS, 1]):
        scores, right = np.array([first for first in firsts if low <= first[0] < high]).T
        print(f"first hits of {low} to {high}: {len(right)}, mean score {scores.mean():.2f}, right {right.mean():.0%}")


if __name__ == "__main__":
    main()
