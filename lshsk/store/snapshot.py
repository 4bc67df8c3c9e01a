"""What a reader sees: the segments of one index, or of several shards, as they were when it opened them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from os import fsencode

import numpy as np
from numpy.typing import NDArray

from lshsk.search.library import Outlines, Table
from lshsk.store.segment import Segment, Stored, digest_of


class Snapshot:
    """A search.library.Library. Images are numbered through the segments, slot by slot."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self._firsts = np.cumsum([0, *(segment.slot_count for segment in segments)])

    def __len__(self) -> int:
        return sum(map(len, self.segments))

    def tables(self) -> Sequence[Table]:
        return self._tables

    @cached_property
    def _tables(self) -> list[Table]:
        return [segment.table(first) for segment, first in zip(self.segments, self._firsts.tolist(), strict=False)]

    @contextmanager
    def checked(self) -> Iterator[None]:
        """Around a search. If it has read a damaged posting, DamagedError replaces whatever came of that."""
        try:
            yield
        finally:
            for segment in self.segments:
                segment.check_postings_seen()

    def outlines(self, images: NDArray[np.int64]) -> Outlines:
        owners = self._firsts.searchsorted(images, "right") - 1
        slots = images - self._firsts[owners]
        parts: list[Outlines] = [
            self.segments[owner].outlines(slots[owners == owner]) for owner in sorted(set(owners.tolist()))
        ]
        if len(parts) == 1:
            return parts[0]
        singles = [part.one(i) for part in parts for i in range(len(part.sizes))]
        return Outlines.join([singles[i] for i in owners.argsort(kind="stable").argsort()])

    def sizes(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        return self._sizes[:, 0], self._sizes[:, 1:]

    @cached_property
    def _sizes(self) -> NDArray[np.int64]:
        rows = [np.empty((0, 3), np.int64)]
        for segment, first in zip(self.segments, self._firsts.tolist(), strict=False):
            images = segment.live_images()
            rows.append(np.column_stack([first + segment.live_slots(), images["width"], images["height"]]))
        return np.concatenate(rows)

    def identify(self, image: int) -> tuple[str, int]:
        """An image's name and page."""
        owner = int(self._firsts.searchsorted(image, "right")) - 1
        segment, slot = self.segments[owner], int(image - self._firsts[owner])
        return segment.name_of(slot), segment.stored(slot).page

    def images(self) -> list[tuple[str, int, int]]:
        """Every image's name, page and number, sorted."""
        listed = []
        for segment, first in zip(self.segments, self._firsts.tolist(), strict=False):
            pages = segment.columns["images"].read()["page"].tolist()
            listed += [(name, pages[slot], first + slot) for slot, name in segment.names()]
        return sorted(listed)


def find(segments: Iterable[Segment], name: str) -> list[Stored]:
    """Every page stored under a name."""
    key = np.uint64(digest_of(fsencode(name)))
    return [stored for segment in segments for stored in segment.find(name, key)]
