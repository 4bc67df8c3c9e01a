"""A worker's share of the comparing: some files, each against the keepers of its look-alikes."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from lshsk.duplicates.difference import Difference
from lshsk.duplicates.files import Contents, File, contents_of
from lshsk.errors import LshskError, explain
from lshsk.notices import notice

Comparer = Callable[[File, Contents, File, Contents], Difference]
CLEAR_LEAD = 2
"""Of two pictures that a copy fits, it shows the one only if it differs this many times as much from the other."""
MAX_KEEPERS = 8
MIN_CHUNK_PIXELS = 1 << 20
MAX_CHUNK_FILES = 128
MAX_HELD_PIXELS = 1 << 25


class Question(NamedTuple):
    number: int
    files: dict[int, File]
    """This file and its look-alikes, by their numbers."""
    look_alikes: list[int]


class Link(NamedTuple):
    keeper: int
    difference: Difference


def in_chunks(questions: Iterable[Question]) -> Iterator[list[Question]]:
    """Files that need each other stay together where they can, so that each is read once."""
    chunk: list[Question] = []
    needed: set[int] = set()
    pixels = 0
    for question in questions:
        if len(chunk) >= MAX_CHUNK_FILES or (pixels >= MIN_CHUNK_PIXELS and needed.isdisjoint(question.files)):
            yield chunk
            chunk, needed, pixels = [], set(), 0
        chunk.append(question)
        needed.update(question.files)
        pixels += math.prod(question.files[question.number].size)
    if chunk:
        yield chunk


def match(compare: Comparer, tolerance: float, questions: list[Question]) -> dict[int, list[Link]]:
    """All the keepers that each file fits, closest first. A look-alike that fits some itself stands for those."""
    files = {number: file for question in questions for number, file in question.files.items()}
    shelf = _Shelf()
    fits: dict[int, list[Link]] = {}
    for number, _, look_alikes in questions:
        keepers = (k for other in look_alikes for k in [fit.keeper for fit in fits.get(other, ())] or [other])
        found = []
        for keeper in list(dict.fromkeys(keepers))[:MAX_KEEPERS]:
            better, copy = files[keeper], files[number]
            kept, copied = shelf.take(better.to_compare_with(copy)), shelf.take(copy.to_compare_with(better))
            if kept.frames and copied.frames and (gap := compare(better, kept, copy, copied)).size <= tolerance:
                found.append(Link(keeper, gap))
        if found:
            fits[number] = sorted(found, key=lambda fit: fit.difference.size)
    return fits


def sure_links(fits: Mapping[int, list[Link]]) -> dict[int, Link]:
    """Each file's closest fit. A copy that is too coarse to tell two pictures apart joins neither."""
    links: dict[int, Link] = {}
    keepers: dict[int, int] = {}
    for number in sorted(fits):
        best, *others = fits[number]
        keeper = keepers.get(best.keeper, best.keeper)
        rivals = (fit for fit in others if keepers.get(fit.keeper, fit.keeper) != keeper)
        if all(fit.difference.size > CLEAR_LEAD * best.difference.size for fit in rivals):
            links[number], keepers[number] = best, keeper
    return links


class _Shelf:
    """The files that were read most recently."""

    def __init__(self) -> None:
        self._held: dict[File, Contents] = {}
        self._pixels = 0

    def take(self, file: File) -> Contents:
        if contents := self._held.pop(file, None):
            self._pixels -= _pixels(contents)
        try:
            contents = contents or contents_of(file)
        except (LshskError, OSError) as error:
            notice(f"{file.source}: left out: {explain(error)}")
            contents = Contents([])
        while self._pixels > MAX_HELD_PIXELS:
            self._pixels -= _pixels(self._held.pop(next(iter(self._held))))
        self._held[file] = contents
        self._pixels += _pixels(contents)
        return contents


def _pixels(contents: Contents) -> int:
    return sum(math.prod(frame.size) for frame in contents.frames)
