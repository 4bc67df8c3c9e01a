"""From an index's images to groups of copies. Files are numbered by rank, so a lower number is a better one to keep."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.duplicates import crowds, strict
from lshsk.duplicates.difference import EQUAL, Difference
from lshsk.duplicates.files import Contents, File, Indexed, contents_of, examine
from lshsk.duplicates.matching import Comparer, Link, Question, in_chunks, match, sure_links
from lshsk.duplicates.shortlist import NONE, families, nearest_earlier
from lshsk.duplicates.thumbnails import SIDE
from lshsk.errors import LshskError, explain
from lshsk.notices import notice
from lshsk.run.batch import Watcher, run_batch

CROWD = 8
"""With this many look-alikes, as forms have, a thumbnail cannot say which is the copy."""
TINY = 3 * SIDE
"""A picture this small looks like many others, and its thumbnail shows most of it."""
TRIES = 4
Shortlists = dict[int, list[int]]
Group = list[tuple[File, Difference]]
Kind = Callable[[File, File], object]
"""Of a copy, given its keeper. Copies of one kind show more to each other than to the keeper."""


class Grouping(NamedTuple):
    tolerance: float
    """The largest Difference that a copy may have."""
    jobs: int | None
    watcher: Watcher

    def groups(self, images: Sequence[Indexed], loose: bool) -> list[Group]:
        """Each starts with its keeper."""
        files, thumbnails = self._present(images)
        links = _same_bytes(files)
        distinct = [number for number in range(len(files)) if number not in links]
        stored = {number: np.frombuffer(thumbnails[number], np.uint8) for number in distinct}
        found = self._link(files, self._look_alikes(files, stored), strict.compare)
        for kind in _size, _beats_keeper:
            found = self._without_rivals(files, found, kind)
        links |= found
        if loose:
            links |= self._link_loosely(files, [number for number in distinct if number not in links])
        groups: dict[int, Group] = {}
        for number in sorted(links):
            keeper, gap = _follow(links, number)
            groups.setdefault(keeper, [(files[keeper], EQUAL)]).append((files[number], gap))
        return sorted(groups.values(), key=lambda group: (group[0][0].source.name, group[0][0].source.page or 0))

    def _present(self, images: Sequence[Indexed]) -> tuple[list[File], list[bytes]]:
        """The files that are as they were indexed, each once however many links it has; and their thumbnails."""
        found = {place: file for place, file in enumerate(self._run(examine, images)) if file}
        if missing := len(images) - len(found):
            notice(f"images left out, as their files are gone or have changed since they were indexed: {missing:,}")
        places: dict[object, int] = {}
        for place in sorted(found, key=lambda place: found[place].rank()):
            places.setdefault((found[place].inode, found[place].stamp.size, found[place].source.page), place)
        return [found[place] for place in places.values()], [images[place].thumbnail for place in places.values()]

    def _look_alikes(self, files: Sequence[File], stored: Mapping[int, NDArray[np.uint8]]) -> Shortlists:
        thumbnails = {number: thumbnail for number, thumbnail in stored.items() if thumbnail.any()}
        lacking = [number for number in stored if number not in thumbnails]
        thumbnails |= self._describe(files, lacking, strict.thumbnail_of)
        vectors = {number: strict.vector(files[number], thumbnail) for number, thumbnail in thumbnails.items()}
        shortlists: Shortlists = {}
        for family in _families(vectors, lambda number: strict.radius(files[number]), CROWD):
            if any(len(near) == CROWD and min(files[number].size) > TINY for number, near in family.items()):
                shortlists |= self._within_crowd(files, list(family))
            else:
                shortlists |= {number: near[:TRIES] for number, near in family.items()}
        return shortlists

    def _within_crowd(self, files: Sequence[File], numbers: list[int]) -> Shortlists:
        """The best file ends every list, as the crowd may be all its copies."""
        levels = partial(crowds.levels, crowds.common_size([files[number] for number in numbers]))
        readable = (pair for number in numbers for pair in self._describe(files, [number], levels).items())
        best, reference = next(readable, (None, None))
        if best is None or reference is None:
            return {}
        found = _families(self._describe(files, numbers, partial(crowds.vector, reference)), lambda _: math.inf, TRIES)
        return {number: [*near, best] for family in found for number, near in family.items() if near}

    def _link_loosely(self, files: Sequence[File], numbers: Sequence[int]) -> dict[int, Link]:
        from lshsk.duplicates import loose

        found = _families(self._describe(files, numbers, loose.vector), lambda _: loose.MAX_VECTOR_GAP, TRIES)
        return self._link(files, {number: near for family in found for number, near in family.items()}, loose.compare)

    def _link(self, files: Sequence[File], shortlists: Shortlists, compare: Comparer) -> dict[int, Link]:
        """Each copy's link to its keeper. No chain of small steps joins two files: every copy meets the keeper."""
        links = self._match(files, shortlists, compare)
        chained = {number: [_follow(links, number)[0]] for number, link in links.items() if link.keeper in links}
        return {n: link for n, link in links.items() if n not in chained} | self._match(files, chained, compare)

    def _without_rivals(self, files: Sequence[File], links: dict[int, Link], kind: Kind) -> dict[int, Link]:
        """If a keeper's copies of one kind differ, it cannot tell them apart, and they all leave its group."""
        firsts: dict[object, int] = {}
        peers = {}
        for number, link in sorted(links.items(), key=lambda pair: (pair[1].keeper, pair[0])):
            if shared := kind(files[number], files[link.keeper]):
                peers[number] = firsts.setdefault((link.keeper, shared), number)
        questions = {number: [first] for number, first in peers.items() if number != first}
        agreeing = self._match(files, questions, strict.compare)
        disputed = {peers[number] for number in questions if number not in agreeing}
        staying = {number: link for number, link in links.items() if peers.get(number) not in disputed}
        return staying | {number: link for number, link in agreeing.items() if link.keeper in disputed}

    def _match(self, files: Sequence[File], shortlists: Shortlists, compare: Comparer) -> dict[int, Link]:
        questions = (Question(n, {m: files[m] for m in (n, *near)}, near) for n, near in shortlists.items() if near)
        answers = self._run(partial(match, compare, self.tolerance), list(in_chunks(questions)))
        return sure_links({number: fits for answer in answers if answer for number, fits in answer.items()})

    def _describe(
        self, files: Sequence[File], numbers: Sequence[int], describe: Callable[[Contents], Any]
    ) -> dict[int, NDArray[Any]]:
        described = self._run(partial(_read_and, describe), [files[number] for number in numbers])
        return {number: value for number, value in zip(numbers, described, strict=True) if value is not None}

    def _run(self, work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """None for an item that cannot be read, which then joins no group."""
        for done, outcome in enumerate(run_batch(items, work, self.jobs), 1):
            for message in outcome.notices:
                notice(message)
            if isinstance(outcome.error, LshskError | OSError | MemoryError):
                notice(f"{getattr(outcome.item, 'source', 'some images')}: left out: {explain(outcome.error)}")
            elif outcome.error:
                raise outcome.error
            yield outcome.value
            self.watcher.progress(done, len(items))


def _size(copy: File, keeper: File) -> object:
    return copy.size != keeper.size and copy.size


def _beats_keeper(copy: File, keeper: File) -> bool:
    return copy.format.fidelity > keeper.format.fidelity


def _read_and(describe: Callable[[Contents], Any], file: File) -> Any:
    contents = contents_of(file)
    return describe(contents) if contents.frames else None


def _same_bytes(files: Sequence[File]) -> dict[int, Link]:
    firsts: dict[object, int] = {}
    keepers = (firsts.setdefault((f.stamp.size, f.stamp.digest, f.source.page), n) for n, f in enumerate(files))
    return {number: Link(keeper, EQUAL) for number, keeper in enumerate(keepers) if keeper != number}


def _follow(links: Mapping[int, Link], number: int) -> Link:
    """To the end of a file's links, with the first difference on the way that is one, and all the changes."""
    found, changes = EQUAL, EQUAL.changes
    while number in links:
        number, step = links[number]
        found, changes = found if found.size else step, changes or step.changes
    return Link(number, Difference(found.size, None, changes) if changes else found)


def _families(
    vectors: Mapping[int, NDArray[np.int16]], radius: Callable[[int], float], count: int
) -> Iterator[Shortlists]:
    """Each file's better look-alikes, a connected family at a time."""
    numbers = sorted(vectors)
    if len(numbers) < 2:
        return
    radii = np.array(list(map(radius, numbers)))
    nearest = nearest_earlier(np.array([vectors[number] for number in numbers]), radii, count)
    labels, lists = families(nearest), nearest.tolist()
    for _, rows in groupby(labels.argsort(kind="stable").tolist(), labels.__getitem__):
        yield {numbers[row]: [numbers[near] for near in lists[row] if near != NONE] for row in rows}
